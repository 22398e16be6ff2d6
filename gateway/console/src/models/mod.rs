//! The pages of classifiers, generators and maps.

mod classification;
mod generation;
mod map;
mod scatter;

pub use classification::{evaluation, selection, training};
pub use generation::augmentation;
pub use map::embedding;

use crate::document::Document;

const NAMED_INPUTS: usize = 3;

/// An empty page that names its input and today's date.
fn made_from(inputs: &[String]) -> Document {
    let (named, others) = inputs.split_at(inputs.len().min(NAMED_INPUTS));
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    let today = chrono::Utc::now().format("%-d %b %Y, %H:%M UTC");
    Document { source: format!("From {}{more}, on {today}", named.join(", ")), ..Document::default() }
}

#[cfg(test)]
mod tests {
    use subcool_proto::{ClassScore, EvaluateResponse, Evaluation};

    use super::*;

    #[test]
    fn names_stay_text_and_backticks_become_code() {
        let markup = "</script><!--<img src=x>";
        let classes = vec![ClassScore { label: markup.into(), confusion: vec![1], ..ClassScore::default() }];
        let scores = Evaluation { diagnoses: vec![markup.into()], classes, ..Evaluation::default() };
        let notes = vec![format!("see `{markup}`")];
        let response = EvaluateResponse { evaluation: Some(scores), notes, ..EvaluateResponse::default() };
        let html = evaluation(&response, None, &[markup.into()]).unwrap();
        assert!(["<img", "<!--", "</script>", "`"].iter().all(|it| !html.contains(it)));
        assert!(html.contains("See <code>&lt;"));
    }
}
