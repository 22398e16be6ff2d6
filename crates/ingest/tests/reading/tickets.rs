//! Label files, as people type them.

use subcool_core::{DAY, HOUR, Millis, Result};
use subcool_ingest::{InputFile, ReadOptions, TicketLabels, Tickets};
use subcool_table::{Column, Table};

/// 2026-07-01T00:00Z.
const JULY: Millis = 20_635 * DAY;

/// Labels the `units`, which each have a row at noon on every day of July.
fn label(tickets: &str, units: &[&str], options: &ReadOptions, margin: Option<Millis>) -> Result<TicketLabels> {
    let table = Table::new(vec![Column::time((0..31).map(|day| JULY + day * DAY + 12 * HOUR).collect::<Vec<_>>())])?;
    let tables: Vec<_> = units.iter().map(|unit| (*unit, &table)).collect();
    Tickets::read(&InputFile::in_memory("tickets.csv", tickets.to_owned()), options)?.label(&tables, "normal", margin)
}

/// For each unit, the first letter of each day's label, or a dot.
fn letters(labels: &TicketLabels) -> Vec<String> {
    let letter = |label: Option<&str>| label.and_then(|label| label.to_lowercase().chars().next()).unwrap_or('.');
    labels.labels.iter().map(|labels| labels.iter().map(letter).collect()).collect()
}

fn days(tickets: &str) -> Vec<String> {
    letters(&label(tickets, &["rtu-07", "site/rtu-8/log"], &ReadOptions::default(), None).unwrap())
}

#[test]
fn the_same_tickets_give_the_same_labels_however_they_are_typed() {
    let expected = ["nnnnnnn.......llllll.nnnnnnnnnn", "nnnnnnnnnnnnnn.............ffff"];
    for tickets in [
        "unit,from,to,fault\nrtu-07,2026-07-15,2026-07-20,leak\nrtu-8,2026-07-28,,fouling\n",
        "Closed tickets\n\nEquipment;Date opened;Date closed;Fault type;Cost\nRTU 7;15.07.2026;20.07.2026;Leak;1,5\n\n\
         RTU8;28.07.2026;open;Fouling;2\nTotal;;;;3,5\n",
        "fault,unit,start,end\r\nleak, ｒｔｕ７ ,7/15/26,7/20/26\r\n\"fouling\",rtu-8,\"Jul 28, 2026\",-\r\n",
        "unit,from,to,fault\nrtu-07,46218,46223,leak\nrtu-8,46231,,fouling\n",
        "unit,from,to,fault\nrtu-07,2026-07-15T00:00Z,2026-07-21T00:00Z,leak\nrtu-8,2026-07-28 00:00,2027-01-01 00:00,fouling\n",
    ] {
        assert_eq!(days(tickets), expected, "{tickets}");
    }
}

#[test]
fn rows_of_unclear_tickets_are_neither_healthy_nor_faulty() {
    let tickets = "unit,from,to,fault\nrtu-07,2026-07-01,2026-07-04,leak\nrtu-07,2026-07-03,2026-07-06,fouling\n\
                   rtu-8,2026-07-01,2026-07-02,unknown\nrtu-8,2026-07-20,2026-07-22,No fault found\nrtu-9,2026-07-01,,leak\n";
    assert_eq!(days(tickets), ["ll..ff.nnnnnnnnnnnnnnnnnnnnnnnn", "...nnnnnnnnnnnnnnnnnnnnnnnnnnnn"]);
    let notes = label(tickets, &["rtu-07", "rtu-8", "rtu-10"], &ReadOptions::default(), None).unwrap().notes.join("\n");
    assert!(
        notes.contains("no readings (1): `rtu-9`") && notes.contains("healthy throughout (1): `rtu-10`"),
        "{notes}"
    );
}

#[test]
fn only_confirmed_incidents_name_a_fault() {
    let incidents = "id,unit,start,end,fault,state,confirmed_fault,repaired\n\
                     a,rtu-07,2026-07-01T00:00:00Z,2026-07-12T00:00:00Z,overcharge,fixed,leak,2026-07-05T00:00:00Z\n\
                     b,rtu-8,2026-07-01T00:00:00Z,2026-07-03T00:00:00Z,fouling,cleared,,\n\
                     c,rtu-8,2026-07-20T00:00:00Z,2026-07-25T00:00:00Z,fouling,dismissed,,\n";
    assert_eq!(days(incidents), ["llll.nnnnnnnnnnnnnnnnnnnnnnnnnn", "...nnnnnnnnnnnnnnnnnnnnnnnnnnnn"]);
}

#[test]
fn the_zone_the_order_of_dates_and_the_margin_can_be_given() {
    let options = ReadOptions {
        timezone: Some("Pacific/Auckland".parse().unwrap()),
        date_order: Some("dmy".parse().unwrap()),
        ..ReadOptions::default()
    };
    // Noon in UTC is the next midnight there.
    let labels = label("from,to,fault\n05/07/2026,06/07/2026,leak\n", &["chiller"], &options, Some(2 * DAY)).unwrap();
    assert_eq!(letters(&labels), ["n..ll..nnnnnnnnnnnnnnnnnnnnnnnn"]);
}

#[test]
fn a_refusal_names_the_line_and_the_cause() {
    let (header, good) = ("unit,from,to,fault\n", "rtu-7,2026-07-15,2026-07-20,leak\n");
    for (tickets, cause) in [
        (format!("{header}{good}rtu-8,2026-07-32,,leak\n"), "line 3: `2026-07-32` is not a date"),
        (format!("{header}{good}rtu-8,last week,,leak\n"), "line 3: `last week` is not a date"),
        (format!("{header}{good}rtu-8,2026-07-20,2026-07-15,leak\n"), "line 3: it ends at `2026-07-15`, before"),
        (format!("{header}{good},2026-07-15,2026-07-20,leak\n"), "line 3 names no unit"),
        (format!("{header}rtu-7,05/07/2026,06/07/2026,leak\n"), "--date-order"),
        (format!("{header}ahu-1,2026-07-15,2026-07-20,leak\n"), "the tickets name `ahu-1`, and the readings `rtu-7`"),
        (format!("{header}rtu-7,2025-07-15,2025-07-20,leak\n"), "no reading lies within a ticket"),
        (format!("unit,from,to,remark\n{good}"), "`fault` is not among"),
        ("from,to,fault\n2026-07-15,2026-07-20,leak\n".to_owned(), "a column `unit` is needed"),
    ] {
        let message = label(&tickets, &["rtu-7", "rtu-8"], &ReadOptions::default(), None).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("tickets.csv"), "{message}");
    }
}
