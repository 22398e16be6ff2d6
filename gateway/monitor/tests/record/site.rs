//! A fleet whose files are objects in its own store.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::ObjectStoreExt;
use subcool_core::{DAY, HOUR, MINUTE, Millis, Result};
use subcool_export::{Format, encode};
use subcool_hvac::EquipmentKind;
use subcool_monitor::{Fleet, Manifest, Place, Record, RunOptions, all_incidents, conclude};
use subcool_proto::{Event, FleetOutcome, Incident, UnitOutcome};
use subcool_runtime::Channel;
use subcool_simulator::{Defect, Fault, START, Unit};
use subcool_store::{Key, Store};
use subcool_table::Table;

pub(crate) const MANIFEST: &str = r#"
name = "site"

[[group]]
name = "chillers"
data = "data/{unit}/*"
"#;

pub(crate) const DAYS: i64 = 36;
pub(crate) const ONSET: i64 = 16;
/// The day on which [`REPAIRED`] is sound again.
pub(crate) const REPAIR: i64 = 25;
pub(crate) const ROWS_A_DAY: u64 = 96;

pub(crate) static HEALTHY: LazyLock<Table> = LazyLock::new(|| chiller(0, Vec::new()));
pub(crate) static LEAKING: LazyLock<Table> = LazyLock::new(|| chiller(0, vec![leak()]));
pub(crate) static REPAIRED: LazyLock<Table> =
    LazyLock::new(|| Table::concat(&[days(&LEAKING, 0..REPAIR), days(&HEALTHY, REPAIR..DAYS)]).unwrap());

pub(crate) fn chiller(seed: u64, faults: Vec<Fault>) -> Table {
    let unit = Unit { length: DAYS * DAY, interval: 15 * MINUTE, faults, ..Unit::new(EquipmentKind::Chiller, seed) };
    unit.simulate().unwrap()
}

fn leak() -> Fault {
    Fault::new(Defect::Charge(0.7), day(ONSET))
}

pub(crate) fn day(number: i64) -> Millis {
    START + number * DAY
}

pub(crate) fn days(readings: &Table, days: Range<i64>) -> Table {
    between(readings, day(days.start)..day(days.end))
}

pub(crate) fn between(readings: &Table, period: Range<Millis>) -> Table {
    let position = |time| readings.time().unwrap().partition_point(|&row| row < time);
    readings.slice(position(period.start)..position(period.end))
}

pub(crate) struct Site {
    pub store: Store,
    pub manifest: String,
    /// The wall clock, which each run moves on by an hour.
    pub now: Millis,
}

impl Site {
    pub(crate) fn new() -> Self {
        Self { store: Store::in_memory(), manifest: MANIFEST.into(), now: day(DAYS) }
    }

    /// A site whose unit `ch` has had an incident open for some days, and whose files are gone.
    pub(crate) async fn with_a_leak() -> (Self, Incident) {
        let mut site = Self::new();
        site.deliver("ch", &LEAKING, 2..REPAIR).await;
        let [leak] = &incidents(&site.run().await)[..] else { panic!("the leak is not the one incident") };
        assert_eq!((&*leak.fault, leak.end_time), ("refrigerant_leak", None));
        site.delete("data").await;
        (site, leak.clone())
    }

    pub(crate) async fn deliver(&self, unit: &str, readings: &Table, period: Range<i64>) {
        self.write(&format!("data/{unit}/{}-{}.parquet", period.start, period.end), &days(readings, period)).await;
    }

    pub(crate) async fn write(&self, path: &str, rows: &Table) {
        self.write_bytes(path, encode(Format::of(path.as_ref()).unwrap(), rows).unwrap()).await;
    }

    pub(crate) async fn write_bytes(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.store.write_file(Key::parse(path).unwrap(), bytes.into()).await.unwrap();
    }

    pub(crate) async fn delete(&self, folder: &str) {
        for key in self.objects(folder).await.keys() {
            self.store.objects().delete(key).await.unwrap();
        }
    }

    pub(crate) async fn objects(&self, folder: &str) -> BTreeMap<Key, Bytes> {
        let mut objects = BTreeMap::new();
        for key in self.store.list(&folder.into()).await.unwrap() {
            let bytes = self.store.objects().get(&key).await.unwrap().bytes().await.unwrap();
            objects.insert(key, bytes);
        }
        objects
    }

    /// No unit here needs the gateway, so it has no service.
    pub(crate) async fn open(&mut self, options: RunOptions) -> Result<Fleet> {
        self.now += HOUR;
        let (manifest, place) = (Manifest::parse(&self.manifest)?, Place::Within(self.store.clone()));
        let options = RunOptions { now: Some(self.now), ..options };
        Fleet::open(&manifest, &place, &Channel::in_memory(Default::default()), &self.store, &options).await
    }

    pub(crate) async fn finish(&self, fleet: &Fleet) -> FleetOutcome {
        conclude(&Manifest::parse(&self.manifest).unwrap(), "", fleet.run().try_collect().await.unwrap())
    }

    pub(crate) async fn run_with(&mut self, options: RunOptions) -> FleetOutcome {
        let fleet = self.open(options).await.unwrap();
        self.finish(&fleet).await
    }

    pub(crate) async fn run(&mut self) -> FleetOutcome {
        self.run_with(RunOptions::default()).await
    }

    pub(crate) async fn run_fresh(&mut self) -> FleetOutcome {
        self.run_with(RunOptions { fresh: true, ..Default::default() }).await
    }

    pub(crate) fn record(&self) -> Record {
        Record::new(&self.store, "site").unwrap()
    }

    pub(crate) async fn standing(&self) -> FleetOutcome {
        self.record().outcome(self.now).await.unwrap()
    }

    pub(crate) async fn events(&self, cursor: &str) -> Vec<Event> {
        self.record().events(cursor).await.unwrap().try_collect().await.unwrap()
    }

    pub(crate) async fn event_kinds(&self) -> Vec<String> {
        let kinds = self.events("").await.into_iter().map(|event| event.kind);
        // How a finding's name and severity settle is the detector's business.
        kinds.filter(|kind| kind != "renamed" && kind != "escalated").collect()
    }
}

pub(crate) fn incidents(outcome: &FleetOutcome) -> Vec<Incident> {
    all_incidents(&outcome.units).cloned().collect()
}

pub(crate) fn unit<'a>(outcome: &'a FleetOutcome, name: &str) -> &'a UnitOutcome {
    outcome.units.iter().find(|unit| unit.unit == name).unwrap()
}

/// What is given once, and whether it is open.
pub(crate) fn identity(incident: &Incident) -> (String, i64, bool) {
    (incident.id.clone(), incident.start_time.unwrap().seconds, incident.end_time.is_none())
}

#[track_caller]
pub(crate) fn assert_only(outcome: &FleetOutcome, incident: &Incident) {
    assert_eq!(incidents(outcome).iter().map(identity).collect::<Vec<_>>(), [identity(incident)]);
}
