//! Large files, a part at a time. A small budget stands in for a large file.

use itertools::Itertools;
use subcool_ingest::{Readings, Zone, stack};
use subcool_table::Table;

use crate::support::*;

/// Enough for several blocks of text.
const ROWS: usize = 40_000;
const PADDING: &str = "                                                                ";

/// Checks that the chunks add up to the whole, and counts them.
#[track_caller]
fn count_chunks(profile: &str, csv: &str) -> usize {
    let restored = |readings: &Readings| {
        readings.in_input_order(&readings.series.iter().map(|series| series.table.clone()).collect_vec()).unwrap()
    };
    let chunks = reader(profile).chunks(vec![file("unit.csv", csv)]).with_cell_budget(1000);
    let parts = chunks.map(|chunk| restored(&chunk.unwrap())).collect_vec();
    assert!(parts.iter().map(names).all_equal());
    let sorted = |table: Table| {
        Table::new(table.columns().iter().cloned().sorted_by_key(|it| it.name.clone()).collect()).unwrap()
    };
    assert!(
        sorted(stack(&parts).unwrap()) == sorted(restored(&read_all(profile, csv))),
        "the chunks differ from the whole"
    );
    parts.len()
}

#[test]
fn a_file_in_time_order_comes_in_chunks_that_add_up() {
    let cells = |row: usize| {
        let late = if row > ROWS - 100 { "5" } else { "" };
        format!(
            "{row},{},{late}{PADDING}",
            ["On", "Off"].get(row % 5000 / 700).filter(|_| (row % 5000).is_multiple_of(700)).unwrap_or(&"")
        )
    };
    let csv = every_minute("x,Run Status,late", (0..ROWS).map(cells));
    assert!(count_chunks("", &csv) > 2);
    assert!(count_chunks("read.interval = '10s'", &csv) > 2);
}

#[test]
fn units_that_share_a_file_come_in_chunks() {
    let row = |row: usize| format!("{},u{},{row}{PADDING}\n", minute(row / 7), row % 7);
    assert!(count_chunks("", &format!("time,unit,x\n{}", (0..ROWS).map(row).join(""))) > 2);
}

#[test]
fn a_long_table_in_time_order_comes_in_chunks() {
    let row = |row: usize| format!("{},point {},{row}{PADDING}\n", minute(row / 7), row % 7);
    assert!(count_chunks("", &format!("time,point,value\n{}", (0..ROWS).map(row).join(""))) > 2);
}

#[test]
fn a_repeated_hour_is_not_cut() {
    // Four rows a second, from 00:30 on the night that the clocks go back.
    let zone: Zone = "America/New_York".parse().unwrap();
    let local = |row: usize| zone.format(1_793_507_400_000 + row as i64 * 250, "%F %T%.3f");
    let body = (0..2 * ROWS).map(|row| format!("{},{row}{PADDING}\n", local(row))).join("");
    assert!(count_chunks("read.timezone = 'America/New_York'", &format!("time,x\n{body}")) > 2);
}

#[test]
fn a_file_out_of_order_is_read_whole() {
    let body = (0..ROWS).rev().map(|row| format!("{},{row}{PADDING}\n", minute(row))).join("");
    assert_eq!(count_chunks("", &format!("time,x\n{body}")), 1);
}

#[test]
fn lines_are_counted_across_blocks() {
    let csv = every_minute("x,remark", (0..ROWS).map(|row| format!("{row},\"two\nlines{PADDING}\""))) + "??,1,\n";
    let series = read("", csv);
    assert_eq!((series.table.rows(), series.report.garbled_lines), (ROWS, vec![2 * ROWS + 2]));
}
