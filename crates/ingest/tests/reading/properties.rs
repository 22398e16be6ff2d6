use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use subcool_ingest::Profile;

use crate::formats::every_format;
use crate::support::*;

/// Pieces that lead deep into the reader, where random bytes stop at the door.
const PIECES: &[&str] = &[
    ",",
    ",",
    ",",
    ";",
    "\t",
    "\n",
    "\n",
    "\r",
    "\"",
    " ",
    "time",
    "Date",
    "unit",
    "point",
    "value",
    "status",
    "power",
    "Suction Temp",
    "(°F)",
    "[",
    "psi",
    "2026-11-01 01:30",
    "2026-07-13T00:00Z",
    "3/4/26",
    "13.07.2026",
    "12:30",
    "PM",
    "CST",
    "+99",
    "1",
    "0",
    "-9999",
    "1,234",
    "1e308",
    "9999999999999999999999",
    ".",
    "On",
    "{fault}",
    "温度",
    "Total",
];

const PROFILES: [&str; 4] = [
    "",
    "read.timezone = 'America/Chicago'",
    "read.interval = '1s'",
    "read = { date_order = 'dmy', hold_limit = '1h' }",
];

/// Reading ends, and gives either a refusal or tables that keep their promises.
fn check(profile: &str, bytes: &[u8]) -> Result<(), TestCaseError> {
    match reader(profile).read(&[file("unit.csv", bytes)]) {
        Err(error) => prop_assert!(error.is_bad_input(), "{error:?}"),
        Ok(readings) => {
            let tables = readings.series.iter().map(|series| series.table.clone()).collect_vec();
            prop_assert!(!tables.is_empty() && readings.in_input_order(&tables).is_ok());
            for table in tables {
                prop_assert!(table.rows() > 0 && table.time().is_none_or(|times| times.is_sorted_by(|a, b| a < b)));
                prop_assert!(table.sensors().flat_map(|(_, readings)| readings).all(|reading| !reading.is_infinite()));
            }
        }
    }
    Ok(())
}

fn table_of_pieces() -> impl Strategy<Value = String> {
    let cell = || prop::collection::vec(select(&PIECES[9..]), 1..3).prop_map(|pieces| pieces.join(" "));
    let row = (select(&PIECES[21..25]), prop::collection::vec(cell(), 3))
        .prop_map(|(time, cells)| format!("{time};{}", cells.join(";")));
    let header =
        prop::collection::vec(select(&PIECES[11..18]), 3).prop_map(|names| format!("time;{}", names.join(";")));
    (header, prop::collection::vec(row, 0..8)).prop_map(|(header, rows)| format!("{header}\n{}", rows.join("\n")))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_bytes_make_the_reader_panic(bytes: Vec<u8>) {
        check("", &bytes)?;
    }

    #[test]
    fn no_text_makes_the_reader_panic(profile in select(&PROFILES[..]), pieces in prop::collection::vec(select(PIECES), 0..80)) {
        check(profile, pieces.concat().as_bytes())?;
    }

    #[test]
    fn no_table_makes_the_reader_panic(profile in select(&PROFILES[..]), table in table_of_pieces()) {
        check(profile, table.as_bytes())?;
    }

    #[test]
    fn no_damage_makes_the_reader_panic((_, mut bytes) in select(every_format()), changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        check("", &bytes)?;
    }

    #[test]
    fn no_text_makes_a_profile_panic(header in "\\PC{0,12}", unit in "\\PC{0,6}") {
        let read = Profile::from_toml(&format!("columns.'{header}'.unit = '{unit}'"));
        prop_assert!(read.err().is_none_or(|error| error.is_bad_input()));
    }

    #[test]
    fn numbers_survive_any_dialect(
        rows in prop::collection::vec((-120.0..9000.0_f64, -1.0..1.0_f64), 1..30),
        (separator, mark) in select(&[(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")][..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
    ) {
        let csv = every_minute("x,y", rows.iter().map(|(x, y)| format!("{x},{y:e}")));
        let series = read("", csv.replace(',', separator).replace('.', mark).replace('\n', line_end));
        let found = series.table.numbers("x")?.iter().copied().zip(series.table.numbers("y")?.iter().copied());
        prop_assert_eq!(found.collect_vec(), rows);
    }
}
