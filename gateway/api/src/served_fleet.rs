//! A fleet that a server looks after: it runs it, posts its events, and keeps its console up to date.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures::TryStreamExt;
use subcool_console::Console;
use subcool_core::{Error, Result, now};
use subcool_incidents::UnitSystem;
use subcool_monitor::{Fleet, Manifest, Place, Record, RunOptions};
use subcool_proto::{Action, Event};
use subcool_runtime::{Channel, note_next_run};
use subcool_store::Store;
use tokio::sync::Notify;
use tokio::time::{MissedTickBehavior, interval, timeout};

use crate::Webhooks;

/// How often the server looks for what other processes have stored, and tries webhooks that were down.
const LOOK_EVERY: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub struct ServedFleet {
    /// The manifest's path or URL. It is read anew for each run.
    manifest: String,
    gateway: Channel,
    store: Store,
    webhooks: Webhooks,
    console: Console,
    has_news: Notify,
    runs: Mutex<Runs>,
}

/// How this server's own runs are going.
#[derive(Debug, Default)]
enum Runs {
    #[default]
    None,
    Sound,
    Failed(Error),
}

impl ServedFleet {
    /// `name` is the one that the manifest at `manifest` has now.
    pub async fn new(
        manifest: &str,
        name: &str,
        gateway: Channel,
        store: Store,
        webhooks: Webhooks,
        units: UnitSystem,
    ) -> Result<Self> {
        let record = Record::new(&store, name)?;
        webhooks.register(&record).await?;
        let (console, manifest) = (Console::new(record, units, manifest), manifest.to_owned());
        Ok(Self { manifest, gateway, store, webhooks, console, has_news: Notify::new(), runs: Mutex::default() })
    }

    pub(crate) fn name(&self) -> &str {
        self.console.record().fleet()
    }

    pub(crate) fn console(&self) -> &Console {
        &self.console
    }

    /// What the console's readers should know of how the fleet is being run.
    pub(crate) fn problem(&self, has_units: bool) -> Option<String> {
        match (&*self.runs(), has_units) {
            (Runs::Failed(error), _) => Some(format!("the last run failed, so this may be out of date: {error}")),
            (_, true) => None,
            (Runs::Sound, false) => Some("the first run is under way".to_owned()),
            (Runs::None, false) => Some(
                "this store has no run of the fleet yet; use `subcool fleet run`, or serve with `--every`".to_owned(),
            ),
        }
    }

    pub(crate) async fn act(&self, action: Action) -> Result<Event> {
        let event = self.console.record().act(action, now()).await?;
        self.has_news.notify_one();
        Ok(event)
    }

    /// Runs the fleet now and then `every` so often. It never ends, and may be dropped at any moment.
    pub async fn keep_running(&self, every: Duration) {
        let mut due = interval(every);
        due.set_missed_tick_behavior(MissedTickBehavior::Delay);
        *self.runs() = Runs::Sound;
        note_next_run(self.name(), every);
        loop {
            due.tick().await;
            let outcome = self.run().await;
            match &outcome {
                Ok(()) => note_next_run(self.name(), every),
                Err(error) => tracing::error!(fleet = self.name(), %error, "the run failed"),
            }
            *self.runs() = outcome.map_or_else(Runs::Failed, |()| Runs::Sound);
            self.has_news.notify_one();
        }
    }

    async fn run(&self) -> Result<()> {
        let fleet = self.open(&RunOptions::default()).await?;
        let count = async |(units, rows), unit: subcool_proto::UnitOutcome| Ok((units + 1, rows + unit.new_rows));
        let (units, new_rows) = fleet.run().try_fold((0_u64, 0), count).await?;
        tracing::info!(fleet = self.name(), units, new_rows, "the run has finished");
        Ok(())
    }

    /// Posts the fleet's events, whoever stored them. It never ends.
    pub async fn keep_posting(&self) {
        loop {
            for problem in self.webhooks.deliver(self.console.record()).await {
                tracing::warn!("{problem}");
            }
            timeout(LOOK_EVERY, self.has_news.notified()).await.ok();
        }
    }

    /// Reads what has been stored before a visitor asks for it, and finds the files that came with it. It never ends.
    pub async fn keep_console_ready(&self) {
        let (mut due, mut listed) = (interval(LOOK_EVERY), None);
        due.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            due.tick().await;
            match self.refresh(listed).await {
                Ok(revision) => listed = Some(revision),
                Err(error) => tracing::warn!(fleet = self.name(), %error, "the console may be out of date"),
            }
        }
    }

    async fn refresh(&self, listed: Option<u64>) -> Result<u64> {
        let revision = self.console.snapshot().await?.revision;
        if listed != Some(revision) {
            self.console.set_files(Arc::new(self.open(&RunOptions { dry: true, ..RunOptions::default() }).await?));
        }
        Ok(revision)
    }

    async fn open(&self, options: &RunOptions) -> Result<Fleet> {
        let manifest = Manifest::read(&self.manifest).await?;
        if manifest.name() != self.name() {
            let problem = format!("the fleet is now called `{}`; restart the server to serve it", manifest.name());
            return Err(Error::precondition(problem).about(&self.manifest));
        }
        let place = Place::of_manifest(&self.manifest)?;
        Fleet::open(&manifest, &place, &self.gateway, &self.store, options).await.map_err(|it| it.about(&self.manifest))
    }

    fn runs(&self) -> MutexGuard<'_, Runs> {
        self.runs.lock().expect("no holder panics")
    }
}
