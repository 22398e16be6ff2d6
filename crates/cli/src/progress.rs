use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use subcool_core::Progress;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// A bar on standard error, if that is a terminal. It clears itself when the last clone is dropped.
pub(crate) fn progress_bar() -> Progress {
    let (started, bar) = (Instant::now(), OnceLock::new());
    Progress::new(move |stage, done, total| {
        if started.elapsed() < PATIENCE {
            return;
        }
        let bar = bar.get_or_init(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}");
            ProgressBar::new(total)
                .with_style(style.expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_message(stage.to_owned());
        bar.set_length(total);
        bar.set_position(done);
    })
}
