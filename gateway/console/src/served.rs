//! What the served pages ask for. It knows nothing of HTTP.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, RwLock};

use bytes::Bytes;
use futures::TryStreamExt;
use itertools::Itertools;
use serde::Serialize;
use strum::VariantArray;
use subcool_core::{DAY, Error, ErrorKind, MINUTE, Millis, Result, SENSOR_FAULT, now};
use subcool_hvac::EquipmentKind;
use subcool_incidents::UnitSystem;
use subcool_monitor::{Fleet, Record};
use subcool_patterns::{Condenser, select_for};
use subcool_proto::{Event, FleetOutcome, FleetSummary, UnitOutcome};
use subcool_table::Table;
use tokio::sync::Mutex;

use crate::archive::Archive;
use crate::charts::{Layer, Resolution, Thinner, with_derived_points};
use crate::fleet::{FleetPage, LISTED_EVENTS, Unit};
use crate::page;

/// Shelves end and units fall silent by the clock alone, so even an unchanged record is read again after this long.
const SNAPSHOT_LIFE: Millis = 5 * MINUTE;
/// Periods up to this long are drawn from the files, and longer ones from the stored hours.
const READINGS_UP_TO: Millis = 8 * DAY;
const LONGEST_DETAIL: Millis = 62 * DAY;
/// Two days of minutes are drawn one by one.
const DETAIL_SPANS: usize = 3000;

/// One fleet's console.
#[derive(Debug)]
pub struct Console {
    record: Record,
    units: UnitSystem,
    manifest: String,
    files: RwLock<Option<Arc<Fleet>>>,
    latest: Mutex<Option<Arc<Snapshot>>>,
}

/// The fleet as it stood at one moment.
#[derive(Debug)]
pub struct Snapshot {
    pub outcome: FleetOutcome,
    /// The data of the fleet's page, as JSON, and a number that changes when it does.
    pub json: Bytes,
    pub version: u64,
    pub revision: u64,
    made: Millis,
    events: VecDeque<Event>,
    days: Vec<Millis>,
}

/// A short period of a unit, more finely than by the day.
#[derive(Debug, Serialize)]
pub struct Detail {
    layer: Option<Layer>,
    /// Why these are not real readings, where they should be.
    note: Option<String>,
}

impl Console {
    /// `manifest` is the path that the operator gave, for the commands that the pages offer.
    pub fn new(record: Record, units: UnitSystem, manifest: &str) -> Self {
        Self { record, units, manifest: manifest.to_owned(), files: RwLock::default(), latest: Mutex::default() }
    }

    /// The one page, which holds nothing of any fleet and asks for it all.
    pub fn page() -> Result<String> {
        page::render("console.html", serde_json::json!({ "name": "Console", "headline": "" }), page::FLEET_SCRIPT, ())
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Says where real readings are to be found from now on.
    pub fn set_files(&self, fleet: Arc<Fleet>) {
        *self.files.write().expect("no holder panics") = Some(fleet);
    }

    fn files(&self) -> Option<Arc<Fleet>> {
        self.files.read().expect("no holder panics").clone()
    }

    /// The fleet as it stands. One that has never been run has no units.
    pub async fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let (revision, now) = (self.record.revision().await?, now());
        let mut latest = self.latest.lock().await;
        if let Some(known) = latest.as_ref().filter(|it| it.revision == revision && now - it.made < SNAPSHOT_LIFE) {
            return Ok(Arc::clone(known));
        }
        let mut events = latest.as_ref().map(|it| it.events.clone()).unwrap_or_default();
        let mut outcome = match self.record.outcome(now).await {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let summary = FleetSummary { fleet: self.record.fleet().to_owned(), ..FleetSummary::default() };
                FleetOutcome { summary: Some(summary), units: Vec::new() }
            }
            outcome => {
                self.add_new_events(&mut events).await?;
                outcome?
            }
        };
        outcome.units.iter_mut().flat_map(|unit| &mut unit.findings).for_each(|it| self.units.convert_findings(it));
        let page = FleetPage::new(&outcome, events.iter(), Some(&self.manifest));
        let json = Bytes::from(serde_json::to_vec(&page).map_err(Error::internal)?);
        let mut hasher = DefaultHasher::new();
        (revision, &json).hash(&mut hasher);
        let snapshot =
            Snapshot { outcome, json, version: hasher.finish(), revision, made: now, events, days: page.days };
        Ok(Arc::clone(latest.insert(Arc::new(snapshot))))
    }

    async fn add_new_events(&self, events: &mut VecDeque<Event>) -> Result<()> {
        let cursor = match events.back() {
            Some(last) => last.id.clone(),
            None => self.record.cursor_before_last(LISTED_EVENTS).await?,
        };
        let mut newer = Box::pin(self.record.events(&cursor).await?);
        while let Some(event) = newer.try_next().await? {
            events.extend((!event.historic).then_some(Event { incident: None, ..event }));
            events.drain(..events.len().saturating_sub(LISTED_EVENTS));
        }
        Ok(())
    }

    /// One unit with all its incidents, its timeline and its whole history by day.
    pub async fn unit(&self, name: &str) -> Result<impl Serialize + use<>> {
        let (snapshot, files) = (self.snapshot().await?, self.files());
        let outcome = snapshot.unit(name)?;
        let archive = Archive::new(&self.record, files, Resolution::SERVED, self.units).await?;
        let (timeline, history) = archive.unit(outcome, snapshot.made).await?;
        let mut unit = Unit::new(outcome, &snapshot.days, usize::MAX);
        unit.fill_in(outcome, &timeline, history);
        Ok(unit)
    }

    pub async fn detail(&self, unit: &str, period: Range<Millis>) -> Result<Detail> {
        let length = period.end.checked_sub(period.start).filter(|length| (1..=LONGEST_DETAIL).contains(length));
        let refuse = || Error::invalid(format!("`to` must be after `from`, by at most {} days", LONGEST_DETAIL / DAY));
        let (mut layer, note) = match length.ok_or_else(refuse)? {
            ..=READINGS_UP_TO => match self.readings(unit, period.clone()).await {
                Ok(readings) => (readings, None),
                Err(error) => (self.hours(unit, period).await?, Some(format!("these are hourly means: {error}"))),
            },
            _ => (self.hours(unit, period).await?, None),
        };
        let snapshot = self.snapshot().await?;
        let findings = snapshot.outcome.units.iter().find(|it| it.unit == unit).and_then(|it| it.findings.as_ref());
        layer.convert(self.units, findings.and_then(|findings| findings.atmosphere_kpa));
        Ok(Detail { layer: Some(layer).filter(|layer| !layer.is_empty()), note })
    }

    async fn hours(&self, unit: &str, period: Range<Millis>) -> Result<Layer> {
        Layer::of_hours(&self.record.days(unit, period).await?)
    }

    async fn readings(&self, unit: &str, period: Range<Millis>) -> Result<Layer> {
        let files = self.files().ok_or_else(|| Error::precondition("the fleet's files have not been found yet"))?;
        let readings = files.readings(unit, period).await?;
        if readings.rows() == 0 {
            return Err(Error::not_found("no file holds readings of this period"));
        }
        let mut rows = Thinner::new(DETAIL_SPANS);
        rows.push(&with_derived_points(readings.select(|column| column.as_texts().is_none()))?, &Table::default());
        Ok(rows.layer())
    }
}

impl Snapshot {
    fn unit(&self, name: &str) -> Result<&UnitOutcome> {
        let found = self.outcome.units.iter().find(|unit| unit.unit == name);
        found.ok_or_else(|| Error::not_found(format!("the fleet has no unit `{name:.80}`")))
    }
}

/// The names to offer for a true fault.
pub fn known_faults() -> Vec<&'static str> {
    let machines = EquipmentKind::VARIANTS.iter().cartesian_product([Condenser::Water, Condenser::Air]);
    let patterns = machines.flat_map(|(&kind, condenser)| select_for(&[], Some(kind), condenser));
    patterns.map(|pattern| pattern.fault.as_str()).chain([SENSOR_FAULT]).sorted().dedup().collect()
}
