//! Signatures, as Standard Webhooks specifies them.

use std::str::FromStr;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use subcool_core::Error;

/// The specification's shortest key.
const FEWEST_BYTES: usize = 24;

/// A key that the receivers know too. Its `Debug` form does not show it.
#[derive(Clone, Debug)]
pub struct Secret(hmac::Key);

impl FromStr for Secret {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let key = BASE64_STANDARD.decode(text.trim().trim_start_matches("whsec_")).unwrap_or_default();
        if key.len() < FEWEST_BYTES {
            return Err(Error::invalid(format!(
                "a webhook secret is whsec_ and then at least {FEWEST_BYTES} random bytes in base64, such as \
                 `openssl rand -base64 32` prints"
            )));
        }
        Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, &key)))
    }
}

impl Secret {
    pub(super) fn sign(&self, id: &str, seconds: i64, body: &str) -> String {
        format!("v1,{}", BASE64_STANDARD.encode(hmac::sign(&self.0, format!("{id}.{seconds}.{body}").as_bytes())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_of_the_reference_libraries_gets_their_signature() {
        let secret: Secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw".parse().unwrap();
        let signature = secret.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, r#"{"test": 2432232314}"#);
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
        assert!("whsec_c2hvcnQ=".parse::<Secret>().is_err());
    }
}
