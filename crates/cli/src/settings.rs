//! Options that every command takes.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use etcetera::BaseStrategy;
use strum::VariantNames;
use subcool_core::{Error, Result};
use subcool_runtime::{Channel, Context, Credentials, KeyPair, LogFormat, Pool, Resolver, TelemetrySettings, Tokens};
use subcool_store::Store;
use tracing::level_filters::LevelFilter;

use crate::wiring;

/// A token has no option of its own, because other users of a machine can read a command line.
pub(crate) const TOKEN_VARIABLE: &str = "SUBCOOL_TOKEN";

#[derive(Debug, Args)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Settings {
    /// Where models are kept: a path, or an s3://, gs:// or az:// URL [default: your data folder]
    #[arg(long, global = true, env = "SUBCOOL_STORE", value_name = "URL")]
    store: Option<String>,

    /// A running gateway, such as http://127.0.0.1:50051 [default: everything runs in this process]
    #[arg(long, global = true, env = "SUBCOOL_ENDPOINT", value_name = "URL")]
    endpoint: Option<String>,

    /// The seed of all randomness; the same seed gives the same result
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub seed: u64,

    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,

    #[command(flatten)]
    pub connection: Connection,

    #[command(flatten)]
    logs: Logs,

    /// Whether the command waits for a gateway that is down, as one that runs at night should.
    #[arg(skip)]
    pub is_patient: bool,
}

/// How this process calls another: a command its gateway, or a gateway its services.
#[derive(Debug, Args)]
#[command(next_help_heading = "Connection options", about = None, long_about = None)]
pub(crate) struct Connection {
    /// A file whose first line is the token to send; SUBCOOL_TOKEN may hold the token itself
    #[arg(long, global = true, hide_short_help = true, env = "SUBCOOL_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// Send the token without TLS even to another host
    #[arg(long, global = true, hide_short_help = true, env = "SUBCOOL_ALLOW_PLAINTEXT")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    allow_plaintext: bool,

    /// The authority that signed the server's certificate, as PEM [default: the system's]
    #[arg(long, global = true, hide_short_help = true, env = "SUBCOOL_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,

    /// This process's certificate, as PEM: a server's for TLS, or a client's for mutual TLS
    #[arg(long, global = true, hide_short_help = true, env = "SUBCOOL_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key, as PEM
    #[arg(long, global = true, hide_short_help = true, env = "SUBCOOL_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,

    /// Stop any one call that takes longer than this, such as 30s or 10m [default: no limit]
    #[arg(long, global = true, hide_short_help = true, env = "SUBCOOL_TIMEOUT", value_name = "DURATION")]
    #[arg(value_parser = humantime::parse_duration)]
    pub timeout: Option<Duration>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Log options")]
struct Logs {
    /// The least severe events to log on standard error [default: info for a server, otherwise warn]
    #[arg(long, global = true, hide_short_help = true, env = "SUBCOOL_LOG_LEVEL", value_name = "LEVEL")]
    #[arg(ignore_case = true, value_parser = one_of::<LevelFilter>(&["off", "error", "warn", "info", "debug"]))]
    log_level: Option<LevelFilter>,

    /// How log lines are written
    #[arg(long, global = true, hide_short_help = true, env = "SUBCOOL_LOG_FORMAT", value_name = "FORMAT")]
    #[arg(default_value_t = LogFormat::Text, value_parser = one_of::<LogFormat>(LogFormat::VARIANTS))]
    log_format: LogFormat,
}

impl Settings {
    pub(crate) fn store(&self) -> Result<Store> {
        if let Some(location) = &self.store {
            return Store::open(location);
        }
        let home = etcetera::base_strategy::choose_native_strategy()
            .map_err(|_| Error::invalid("there is no home folder to keep models in; give --store"))?;
        Store::open(&home.data_dir().join("subcool").to_string_lossy())
    }

    /// The gateway at `--endpoint`, or else one in this process.
    pub(crate) fn gateway(&self) -> Result<Channel> {
        self.gateway_over(|| self.store())
    }

    /// As [`gateway`](Self::gateway), but unless a model `is_named`, one in this process leaves the user's store alone.
    pub(crate) fn gateway_storing(&self, is_named: bool) -> Result<Channel> {
        self.gateway_over(|| if is_named { self.store() } else { Ok(Store::in_memory()) })
    }

    /// As [`gateway`](Self::gateway), but one in this process keeps its models in `store`.
    pub(crate) fn gateway_over(&self, store: impl FnOnce() -> Result<Store>) -> Result<Channel> {
        let channel = match &self.endpoint {
            Some(url) => self.connection.to(url)?,
            None => wiring::gateway_in_memory(&Context { store: store()?, pool: Pool::default() })?,
        };
        Ok(if self.is_patient { channel.patient() } else { channel }.with_timeout(self.connection.timeout))
    }

    /// The telemetry of the server called `server`, or else of a command.
    pub(crate) fn telemetry(&self, server: Option<String>) -> TelemetrySettings {
        let usual_level = if server.is_some() { LevelFilter::INFO } else { LevelFilter::WARN };
        TelemetrySettings {
            is_server: server.is_some(),
            service: server.unwrap_or_else(|| "subcool-cli".into()),
            log_level: self.logs.log_level.unwrap_or(usual_level),
            log_format: self.logs.log_format,
        }
    }
}

impl Connection {
    pub(crate) fn to(&self, url: &str) -> Result<Channel> {
        let credentials = Credentials {
            token: self.token()?,
            allow_plaintext: self.allow_plaintext,
            authority: self.tls_ca.clone(),
            identity: self.identity()?,
        };
        Channel::remote_with(url, &credentials, Resolver::system())
    }

    pub(crate) fn identity(&self) -> Result<Option<KeyPair>> {
        match (self.tls_cert.clone(), self.tls_key.clone()) {
            (Some(certificate), Some(key)) => Ok(Some(KeyPair { certificate, key })),
            (None, None) => Ok(None),
            _ => Err(Error::invalid("--tls-cert and --tls-key go together")),
        }
    }

    pub(crate) fn token(&self) -> Result<Option<Tokens>> {
        if let Some(file) = &self.token_file {
            return Tokens::in_file(file).map(Some);
        }
        let text = std::env::var(TOKEN_VARIABLE).ok().filter(|text| !text.is_empty());
        text.map(|text| Tokens::new(&text).map_err(|error| error.about(TOKEN_VARIABLE))).transpose()
    }
}

/// Parses an option that is one of `names`, which the help and a refusal both list.
pub(crate) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync + 'static> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

/// Parses a number for a request in which zero would stand for the default.
pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number| number > 0.0).ok_or("it must be a number above zero")
}
