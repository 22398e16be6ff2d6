//! What is posted for an event. Names and notes are users' text, so no format takes them as markup.

use reqwest::Url;
use serde_json::{Value, json};
use subcool_incidents::{cloud_event, event_headline, is_open};
use subcool_proto::Event;

const TEAMS_HOSTS: [&str; 3] = [".webhook.office.com", ".logic.azure.com", ".api.powerplatform.com"];

/// The most that Slack takes in one section.
const SLACK_LETTERS: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    CloudEvent,
    Slack,
    Teams,
}

impl Format {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "cloudevents" => Some(Self::CloudEvent),
            "slack" => Some(Self::Slack),
            "teams" => Some(Self::Teams),
            _ => None,
        }
    }

    pub(super) fn of_host(url: &Url) -> Self {
        match url.host_str().unwrap_or_default() {
            "hooks.slack.com" => Self::Slack,
            host if TEAMS_HOSTS.iter().any(|ending| host.ends_with(ending)) => Self::Teams,
            _ => Self::CloudEvent,
        }
    }

    pub(super) fn content_type(self) -> &'static str {
        if self == Self::CloudEvent { "application/cloudevents+json" } else { "application/json" }
    }

    pub(super) fn message(self, event: &Event) -> Value {
        match self {
            Self::CloudEvent => cloud_event(event),
            Self::Slack => {
                let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                let section = |line: String| {
                    let text: String = line.chars().take(SLACK_LETTERS).collect();
                    json!({ "type": "section", "text": { "type": "plain_text", "text": text } })
                };
                json!({ "text": escape(&event_headline(event)), "blocks": lines(event).map(section).collect::<Value>() })
            }
            Self::Teams => {
                let block = |(place, line): (usize, String)| {
                    let weight = if place == 0 { "Bolder" } else { "Default" };
                    json!({ "type": "RichTextBlock", "inlines": [{ "type": "TextRun", "text": line, "weight": weight }] })
                };
                let body: Value = lines(event).enumerate().map(block).collect();
                let card = json!({ "type": "AdaptiveCard", "version": "1.2", "body": body });
                json!({
                    "type": "message",
                    "attachments": [{ "contentType": "application/vnd.microsoft.card.adaptive", "content": card }],
                })
            }
        }
    }
}

fn lines(event: &Event) -> impl Iterator<Item = String> {
    let labelled = |label: &str, text: &str| if text.is_empty() { String::new() } else { format!("{label}{text}") };
    let advice = event.incident.as_ref().filter(|it| is_open(it) && event.by.is_empty()).map(|it| &*it.check_first);
    let footer =
        [labelled("Fleet ", &event.fleet), labelled(", incident ", &event.incident_id), labelled(", by ", &event.by)];
    let (advice, note) = (labelled("Check first: ", advice.unwrap_or_default()), labelled("Note: ", &event.note));
    [event_headline(event), event.text.clone(), advice, note, footer.concat()]
        .into_iter()
        .filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::super::Webhook;
    use super::*;

    #[test]
    fn the_format_follows_from_the_host_unless_it_is_named() {
        for (url, format) in [
            ("https://hooks.slack.com/services/T/B/a+b", Format::Slack),
            ("https://prod-1.westus.logic.azure.com/workflows/x", Format::Teams),
            ("teams+http://localhost/x", Format::Teams),
            ("https://tickets.example/a+b", Format::CloudEvent),
        ] {
            let webhook: Webhook = url.parse().unwrap();
            assert_eq!(webhook.format, format, "{url}");
            assert_eq!(format!("{webhook:?}").matches('/').count(), 2);
        }
        assert!(["file:///x", "slack+x", ""].iter().all(|url| url.parse::<Webhook>().is_err()));
    }

    #[test]
    fn a_units_name_cannot_call_a_whole_channel() {
        let event = Event { unit: "<!channel>".into(), kind: "silent".into(), ..Default::default() };
        let message = Format::Slack.message(&event);
        assert_eq!(message["text"], "&lt;!channel&gt;: silent");
        assert_eq!(message["blocks"][0]["text"], json!({ "type": "plain_text", "text": "<!channel>: silent" }));
    }
}
