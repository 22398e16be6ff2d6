use crate::support::*;

const CHICAGO: &str = "read.timezone = 'America/Chicago'";

#[track_caller]
fn instant(profile: &str, header: &str, cell: &str) -> String {
    let csv = format!("{header}\tpower\n{cell}\t1\n");
    let readings = reader(profile).read(&[file("unit.csv", csv)]).unwrap_or_else(|error| panic!("{cell}: {error}"));
    times(&readings.series[0]).concat()
}

#[test]
fn usual_spellings_of_a_local_time() {
    for cell in [
        "2026-07-13 15:04",
        "2026-07-13T15:04:00",
        "2026/7/13 15:04:00.000",
        "2026.07.13 15.04.00",
        "20260713T150400",
        "20260713150400",
        "202607131504",
        "7/13/2026 3:04 PM",
        "7/13/26 3:04:00 p.m.",
        "7/13/2026, 3:04:00\u{202f}PM",
        "13/07/2026 15:04",
        "13.07.2026 15:04",
        "13-Jul-26 3:04:00 PM",
        "13 July 2026 15:04",
        "Jul 13, 2026 3:04pm",
        "Monday, July 13th, 2026 at 3:04 PM",
        "Mon Jul 13 15:04:00 CDT 2026",
        "15:04 13/07/2026",
        "2026年7月13日 15:04",
        "2026/7/13 下午3:04",
        "46216.6277778",
    ] {
        assert_eq!(instant(CHICAGO, "Timestamp", cell), "2026-07-13T20:04:00Z", "{cell}");
    }
}

#[test]
fn a_stated_zone_counts_before_the_setting() {
    for cell in [
        "2026-07-13T20:04:00Z",
        "2026-07-13 20:04:00+00:00",
        "2026-07-14T01:34:00+05:30",
        "2026-07-13 16:04:00 -0400",
        "2026-07-13 22:04:00+02",
        "2026-07-13T16:04:00-04:00 New_York",
        "2026-07-13T22:04:00+02:00[Europe/Berlin]",
        "2026-07-13 20:04 UTC",
        "2026-07-14 04:04 GMT+8",
        "2026-07-13 16:04 EDT",
        "2026-07-13 14:04 CST",
        "1783973040",
        "1783973040000",
        "1783973040000000000",
    ] {
        assert_eq!(instant(CHICAGO, "time", cell), "2026-07-13T20:04:00Z", "{cell}");
    }
    assert_eq!(instant(CHICAGO, "Date Time, GMT-04:00", "2026/07/13 16:04"), "2026-07-13T20:04:00Z");
    assert_eq!(instant(CHICAGO, "Time (UTC)", "2026/07/13 20:04"), "2026-07-13T20:04:00Z");
}

#[test]
fn midnight_noon_and_fractions() {
    for (cell, expected) in [
        ("7/13/2026 12:30 AM", "2026-07-13T00:30:00Z"),
        ("7/13/2026 12:30 PM", "2026-07-13T12:30:00Z"),
        ("2026-07-13 24:00", "2026-07-14T00:00:00Z"),
        ("2026-07-13", "2026-07-13T00:00:00Z"),
        ("2026-07-13 00:00:01,25", "2026-07-13T00:00:01.250Z"),
        ("2026-07-13 00:00:01.123456789012", "2026-07-13T00:00:01.123Z"),
        ("01/01/2026 00:00", "2026-01-01T00:00:00Z"),
    ] {
        assert_eq!(instant("", "time", cell), expected);
    }
}

#[test]
fn an_abbreviation_with_several_meanings_is_never_guessed() {
    let csv = "time,power\n2026-01-13 08:00 CST,1\n";
    assert_refused("", csv, &["CST", "--timezone"]);
    assert_refused("read.timezone = 'Europe/Berlin'", csv, &["CST", "Europe/Berlin"]);
    assert_eq!(times(&read(CHICAGO, csv)), ["2026-01-13T14:00:00Z"]);
    assert_eq!(times(&read("read.timezone = 'Asia/Shanghai'", csv)), ["2026-01-13T00:00:00Z"]);
}

#[test]
fn times_with_no_zone_are_said_to_be_taken_as_utc() {
    assert_mentions(&read("", "time,power\n2026-07-13 08:00,1\n").report.warnings().concat(), &["UTC", "--timezone"]);
    assert!(read("", every_minute("power", [1])).report.warnings().is_empty());
}

#[test]
fn the_whole_column_decides_the_order_of_day_and_month() {
    let table = |dates: &[&str]| dates.iter().fold("time,power\n".to_owned(), |csv, date| csv + date + " 00:00,1\n");
    assert_eq!(times(&read("", table(&["03/04/2026", "13/04/2026"])))[0], "2026-04-03T00:00:00Z");
    assert_eq!(times(&read("", table(&["03/04/2026", "03/13/2026"])))[0], "2026-03-04T00:00:00Z");
    assert_eq!(times(&read("", table(&["26/07/13", "26/07/14"])))[0], "2026-07-13T00:00:00Z");
    assert_eq!(times(&read("", table(&["13.07.26", "14.07.26"])))[0], "2026-07-13T00:00:00Z");
    assert_refused("", table(&["13/07/26"]), &["--date-order dmy or ymd"]);
    assert_refused("", table(&["13/04/2026", "14/04/2026", "04/15/2026"]), &["mix", "line 4"]);
    assert_refused("read.date_order = 'mdy'", table(&["13/04/2026"]), &["--date-order", "line 2"]);
}

#[test]
fn date_and_time_may_be_two_columns() {
    for csv in [
        "Date,Time,power\n7/13/2026,3:04:00 PM,1\n",
        "Time,power,Date\n15:04,1,2026-07-13 00:00:00\n",
        "Date,Time,power\n20260713,15:04,1\n",
    ] {
        let series = read("", csv);
        assert_eq!(
            (times(&series).concat().as_str(), names(&series.table)),
            ("2026-07-13T15:04:00Z", vec!["time", "power"])
        );
    }
    assert_refused("", "Time,power\n15:04,1\n15:05,1\n", &["no date", "--interval"]);
}

#[test]
fn elapsed_time_needs_its_unit_or_the_interval() {
    let rows = ",power\n0,1\n10,2\n20,3\n";
    assert_refused("", format!("Time{rows}"), &["--interval"]);
    assert_eq!(times(&read("read.interval = '10s'", format!("Time{rows}")))[2], "2000-01-01T00:00:20Z");
    assert_eq!(times(&read("", format!("Time (min){rows}")))[2], "2000-01-01T00:20:00Z");
}

#[test]
fn a_time_that_the_clocks_skipped_is_garbled() {
    let series = read(CHICAGO, "time,power\n2026-03-08 01:30,1\n2026-03-08 02:30,2\n2026-03-08 03:30,3\n");
    assert_eq!((series.table.rows(), series.report.garbled_lines), (2, vec![3]));
}

#[test]
fn another_zones_abbreviation_never_counts_in_silence() {
    assert_mentions(
        &read(CHICAGO, "time,power\n2026-07-13 08:00 EDT,1\n").report.warnings().concat(),
        &["EDT", "--timezone"],
    );
    assert_refused(
        "read.timezone = 'Australia/Brisbane'",
        "time,power\n2026-07-13 08:00 EST,1\n",
        &["EST", "Etc/GMT-10"],
    );
}

#[test]
fn a_zone_converts_both_ways() {
    let zone: subcool_ingest::Zone = "America/Chicago".parse().unwrap();
    let at = |text: &str| chrono::DateTime::parse_from_rfc3339(&format!("{text}:00Z")).unwrap().timestamp_millis();
    assert_eq!(zone.wall(at("2026-07-13T20:00")), at("2026-07-13T15:00"));
    assert_eq!(zone.instant(at("2026-11-01T01:30")), at("2026-11-01T06:30"));
    assert_eq!(zone.instant(at("2026-03-08T02:30")), at("2026-03-08T08:30"));
}
