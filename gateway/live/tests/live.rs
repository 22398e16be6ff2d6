#![cfg(test)]

use itertools::Itertools;
use subcool_core::{DAY, MINUTE, Millis};
use subcool_ingest::{InputFile, Profile, ReadOptions, Reader};
use subcool_live::{Archive, Days, Inbox, LiveGroup, Precision, Pushed, Receipt};
use subcool_store::{Key, Name, Store};
use subcool_table::{Column, Table};

/// 2026-07-13.
const START: Millis = 20_647 * DAY;

struct Site {
    store: Store,
    inbox: Inbox,
    reader: Reader,
    /// What the monitor keeps between runs.
    known: Vec<u64>,
    progress: Vec<u8>,
}

impl Site {
    fn new(lines: &str) -> Self {
        let (store, reader) = (Store::in_memory(), Reader::default());
        let group = LiveGroup { name: "rtus".into(), lines: toml::from_str(lines).unwrap(), reader: reader.clone() };
        Self { inbox: Inbox::open(&store, "f", vec![group]).unwrap(), store, reader, known: vec![], progress: vec![] }
    }

    async fn push(&self, lines: impl Into<String>) -> Receipt {
        self.inbox.write_lines(lines.into().into(), false, Precision::Milliseconds).await.unwrap()
    }

    async fn run(&mut self, unit: &str) -> Pushed {
        let fleet = Name::new("fleet", "f").unwrap();
        let archive = Archive::open(&self.store, &fleet, "rtus", self.reader.clone(), &self.known).await.unwrap();
        let pushed = archive.read(unit, Days::New(&self.progress)).await.unwrap();
        (self.known, self.progress) = (archive.taken().sorted().collect(), pushed.progress.clone());
        pushed
    }
}

fn columns(table: &Table) -> Vec<(String, String)> {
    table.sensors().map(|(column, values)| (column.name.clone(), values.iter().join(" "))).sorted().collect()
}

fn expected(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(name, values)| (name.to_string(), values.to_string())).collect()
}

#[tokio::test]
async fn repeats_disorder_and_lateness_give_the_table_of_a_file() {
    // Three days of power, and a mode that is logged on change.
    let rows = (0..3 * 144)
        .map(|row| (START + row * 10 * MINUTE, row, [(0, "Cool"), (200, "Heat")].into_iter().find(|it| it.0 == row)));
    let line = |(time, row, mode): (_, _, Option<(_, &str)>)| {
        let mode = mode.map(|(_, mode)| format!(",mode=\"{mode}\"")).unwrap_or_default();
        format!("rtus,unit=a Power\\ (W)={row}i{mode} {time}\nrtus,unit=b power=1 {time}\n")
    };
    let csv = rows.clone().map(|(time, row, mode)| format!("{time},{row},{}\n", mode.map_or("", |it| it.1))).join("");
    let file = InputFile::in_memory("a.csv", format!("time,Power (W),mode\n{csv}"));
    let from_file = Reader::default().read_unit("a", &[file]).unwrap().table;

    let writes = rows.map(line).chunks(9).into_iter().map(String::from_iter).collect_vec();
    for stride in [1, 7, 47] {
        let (mut site, mut days) = (Site::new(""), std::collections::BTreeMap::new());
        for index in (0..writes.len()).map(|index| index * stride % writes.len()) {
            site.push(writes[index].repeat(2)).await;
            let table = site.run("a").await.table;
            for (day, rows) in &(0..table.rows()).chunk_by(|&row| table.time().unwrap()[row] / DAY) {
                days.insert(day, table.take(&rows.collect_vec()));
            }
        }
        let all = subcool_ingest::stack(&days.into_values().collect_vec()).unwrap();
        assert_eq!((all.time(), columns(&all)), (from_file.time(), columns(&from_file)), "{stride}");
        assert_eq!(site.run("a").await.table.rows(), 0);
    }
}

#[tokio::test]
async fn a_bad_line_is_named_and_the_others_are_kept() {
    let mut site = Site::new("");
    let lines = [
        format!("rtus,unit=a power=1 {START}\r"),
        "# a comment".to_owned(),
        format!("rtus,unit=a mode=\"open {START}"),
        format!("pumps,unit=a power=2 {START}"),
        format!("rtus power=3 {START}"),
        "rtus,unit=a power=4 1783900800".to_owned(),
        format!("rtus,unit=a power=5 {}", START + MINUTE),
    ];
    let Receipt { readings, refused, problems } = site.push(lines.join("\n")).await;
    assert_eq!((readings, refused), (2, 4));
    for (problem, (line, word)) in problems.iter().zip([(3, ""), (4, "`pumps`"), (5, "`unit`"), (6, "precision")]) {
        assert!(problem.starts_with(&format!("line {line}: ")) && problem.contains(word), "{problem}");
    }
    assert_eq!(columns(&site.run("a").await.table), expected(&[("power", "1 5")]));
}

#[tokio::test]
async fn tags_may_name_the_unit_the_point_and_its_measure() {
    let rules = "measurement = '*'\nunit_tag = ['site', 'name']\npoint_tag = 'entity_id'\nmeasure_tag = '_measurement'";
    let mut site = Site::new(rules);
    let lines = [
        ("°F", "heat_pump_suction_temperature", "value=50,friendly_name_str=\"Suction\""),
        ("binary_sensor.compressor_running", "compressor_running", "state=\"on\",value=1"),
        ("state", "heat_pump_mode", "state=\"heat\""),
    ];
    let line = |(measure, id, fields)| format!("{measure},site=home,name=hp,entity_id={id} {fields} {START}\n");
    assert_eq!(site.push(lines.map(line).concat()).await.refused, 0);
    let table = site.run("home-hp").await.table;
    assert_eq!(columns(&table), expected(&[("mode", "102"), ("run_status", "1"), ("suction_temp", "10")]));
}

#[tokio::test]
async fn a_table_is_taken_as_a_file_would_be() {
    let mut site = Site::new("");
    let time = Column::time(vec![START, START + MINUTE, subcool_table::NO_TIME]);
    let table = Table::new(vec![
        time,
        Column::numbers("OAT (°F)", vec![50.0, f64::NAN, 60.0]),
        Column::numbers("suction_pressure", vec![900.0, 910.0, 920.0]),
    ]);
    let rows = table.unwrap().to_ipc();
    assert!(site.inbox.write_table("", "", rows.clone()).await.unwrap_err().to_string().contains("`unit`"));
    let receipt = site.inbox.write_table("rtus", "a", rows).await.unwrap();
    assert_eq!((receipt.readings, receipt.refused), (3, 1));
    let table = site.run("a").await.table;
    assert_eq!(columns(&table), expected(&[("outdoor_temp", "10 NaN"), ("suction_pressure", "900 910")]));
}

#[tokio::test]
async fn readings_that_cannot_be_read_wait_for_a_better_profile() {
    let mut site = Site::new("");
    site.push(format!("rtus,unit=a suction_pressure_bar=8 {START}")).await;
    assert!(site.run("a").await.failure.unwrap().to_string().contains("gauge or absolute"));
    site.reader = Reader::new(Profile::from_toml("pressure = 'absolute'").unwrap(), ReadOptions::default());
    assert_eq!(columns(&site.run("a").await.table), expected(&[("suction_pressure", "800")]));
}

#[tokio::test]
async fn a_damaged_object_is_named_and_the_others_are_read() {
    let mut site = Site::new("");
    site.push(format!("rtus,unit=a power=1 {START}")).await;
    let key = Key::from("fleets/f/live/rtus/2026-07-13/1-1-1.parquet");
    site.store.write_file(key, b"not Parquet".to_vec()).await.unwrap();
    let Pushed { table, failure, .. } = site.run("a").await;
    assert!(table.rows() == 1 && failure.unwrap().to_string().contains("1-1-1.parquet"));
}

#[tokio::test]
async fn writes_that_arrive_together_share_objects() {
    let site = Site::new("");
    let writes = (0..200).map(|row| site.push(format!("rtus,unit=a power=1 {}", START + row * MINUTE)));
    futures::future::join_all(writes).await;
    let objects = site.store.list(&"fleets".into()).await.unwrap();
    let readings =
        objects.iter().map(|key| key.filename().unwrap().split('-').nth(1).unwrap().parse::<usize>().unwrap());
    assert_eq!(readings.sum::<usize>(), 200);
    assert!(objects.len() < 200);
}
