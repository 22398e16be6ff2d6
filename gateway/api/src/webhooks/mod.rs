//! Posts a fleet's events to the receivers that the operator names, at least once and in order.
//!
//! Each receiver has a cursor in the record, so one that is down gets what it missed from a later delivery.

mod messages;
mod signing;

use std::fmt;
use std::pin::pin;
use std::str::FromStr;
use std::time::Duration;

use futures::{TryStreamExt, future};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Url, redirect};
use subcool_core::{Error, ErrorKind, Result, SECOND, now};
use subcool_monitor::Record;
use subcool_proto::Event;
use tokio::time::{Instant, sleep};

use self::messages::Format;
pub use self::signing::Secret;

/// A receiver that takes longer than this over one event counts as down.
const PATIENCE: Duration = Duration::from_secs(5);
/// What a slow receiver has not had after this long waits for the next delivery.
const LONGEST_DELIVERY: Duration = Duration::from_secs(30);
/// Slack takes one message a second, and answers 429 to more.
const PAUSE_WHEN_BUSY: Duration = Duration::from_secs(1);
/// A delivery that is killed sends at most this many events again.
const EVENTS_PER_SAVE: usize = 20;

/// Where events are posted. Its path is often a secret, so it shows only its host.
#[derive(Clone)]
pub struct Webhook {
    url: Url,
    format: Format,
}

#[derive(Clone, Debug, Default)]
pub struct Webhooks {
    pub receivers: Vec<Webhook>,
    pub secret: Option<Secret>,
}

impl FromStr for Webhook {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let prefixed = text.split_once('+').and_then(|(name, url)| Some((Format::named(name)?, url)));
        let url = Url::parse(prefixed.map_or(text, |(_, url)| url)).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host()).ok_or_else(|| {
            Error::invalid("a webhook is an http:// or https:// URL, with slack+ or teams+ before it for those formats")
        })?;
        Ok(Self { format: prefixed.map_or_else(|| Format::of_host(&url), |(format, _)| format), url })
    }
}

impl fmt::Debug for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url.origin().ascii_serialization())
    }
}

impl Webhooks {
    /// Call it before a run. A receiver that is new then gets that run's events, and none from before.
    pub async fn register(&self, record: &Record) -> Result<()> {
        future::try_join_all(self.receivers.iter().map(|it| record.cursor_of(it.url.as_str()))).await.map(drop)
    }

    /// Posts what each receiver has not had. Gives a sentence for each that is left waiting, which is no failure.
    pub async fn deliver(&self, record: &Record) -> Vec<String> {
        let deliveries = self.receivers.iter().map(|receiver| async move {
            let error = self.deliver_to(receiver, record).await.err()?;
            Some(format!("the webhook at {receiver:?} will get its events later: {error}"))
        });
        future::join_all(deliveries).await.into_iter().flatten().collect()
    }

    async fn deliver_to(&self, receiver: &Webhook, record: &Record) -> Result<()> {
        let client = Client::builder().timeout(PATIENCE).redirect(redirect::Policy::none()).build();
        let (client, name) = (client.map_err(Error::internal)?, receiver.url.as_str());
        let (mut cursor, deadline, mut unsaved) = (record.cursor_of(name).await?, Instant::now() + LONGEST_DELIVERY, 0);
        let mut events = pin!(record.events(&cursor).await?);
        let mut outcome = Ok(());
        while let Some(event) = events.try_next().await? {
            if !event.historic {
                outcome = self.post(&client, receiver, &event, deadline).await;
            }
            if outcome.is_err() {
                break;
            }
            (cursor, unsaved) = (event.id, unsaved + 1);
            if unsaved >= EVENTS_PER_SAVE && !event.historic {
                record.save_cursor(name, &cursor).await?;
                unsaved = 0;
            }
        }
        if unsaved > 0 {
            record.save_cursor(name, &cursor).await?;
        }
        outcome
    }

    async fn post(&self, client: &Client, receiver: &Webhook, event: &Event, deadline: Instant) -> Result<()> {
        let unavailable = |problem: String| Error::new(ErrorKind::Unavailable, problem);
        let body = receiver.format.message(event).to_string();
        while Instant::now() < deadline {
            let seconds = now() / SECOND;
            let mut request = (client.post(receiver.url.clone()).header(CONTENT_TYPE, receiver.format.content_type()))
                .header("webhook-id", &event.id)
                .header("webhook-timestamp", seconds);
            if let Some(secret) = &self.secret {
                request = request.header("webhook-signature", secret.sign(&event.id, seconds, &body));
            }
            match request.body(body.clone()).send().await.map(|response| response.status()) {
                Ok(status) if status.is_success() => return Ok(()),
                Ok(reqwest::StatusCode::TOO_MANY_REQUESTS) => sleep(PAUSE_WHEN_BUSY).await,
                Ok(status) => return Err(unavailable(format!("it answered {status}"))),
                Err(error) if error.is_timeout() => {
                    return Err(unavailable(format!("it did not answer in {PATIENCE:?}")));
                }
                Err(error) => {
                    return Err(unavailable(format!("it cannot be reached ({})", root_cause(&error.without_url()))));
                }
            }
        }
        Err(unavailable(format!("it did not take them all in {LONGEST_DELIVERY:?}")))
    }
}

fn root_cause<'a>(error: &'a (dyn std::error::Error + 'static)) -> &'a dyn std::error::Error {
    error.source().map_or(error, root_cause)
}
