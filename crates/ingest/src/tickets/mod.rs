//! Service tickets as labels: which unit had which fault, from when to when.

mod cutting;

use itertools::Itertools;
use subcool_core::{DAY, Error, Millis, Result};
use subcool_table::NO_TIME;

pub use self::cutting::TicketLabels;
use crate::files::InputFile;
use crate::format::Source;
use crate::grid::Grid;
use crate::layout::Layout;
use crate::limits;
use crate::options::ReadOptions;
use crate::profile::Profile;
use crate::rules::Rules;
use crate::spelling::{Stamp, VOCABULARY, phrase};
use crate::time::Clock;

/// What each column may be called, the likeliest first.
const FROM: [&str; 9] = ["from", "start", "onset", "since", "begin", "opened", "reported", "开始时间", "开始"];
const TO: [&str; 9] = ["to", "end", "until", "repaired", "fixed", "resolved", "closed", "结束时间", "结束"];
const FAULT: [&str; 8] = [CONFIRMED, "fault", "label", "diagnosis", "root cause", "cause", "problem", "故障"];
/// In a list of incidents, the only name that a person vouches for.
const CONFIRMED: &str = "confirmed fault";
/// Words that may stand beside those names, as in `Date opened` or `Fault type`.
const FILLER: [&str; 7] = ["date", "time", "at", "on", "utc", "type", "name"];
/// What people write for the end of a ticket that has none.
const STILL_OPEN: [&str; 8] = ["", "open", "still open", "ongoing", "now", "n a", "null", "none"];

/// A file of tickets.
#[derive(Clone, Debug, PartialEq)]
pub struct Tickets {
    file: String,
    tickets: Vec<Ticket>,
}

#[derive(Clone, Debug, PartialEq)]
struct Ticket {
    /// Empty if the file names no units.
    unit: String,
    /// It ends before `Millis::MAX` only if it is closed.
    period: std::ops::Range<Millis>,
    /// `None` where something was wrong, but nobody has said what.
    fault: Option<String>,
}

/// The cells of one row that matter.
struct Row {
    line: usize,
    unit: String,
    ends: [String; 2],
    fault: String,
}

impl Tickets {
    /// Reads the columns unit, from, to and fault, or a list of incidents. Dates are read as `options` say.
    ///
    /// A last day with no time counts whole, and a ticket with no end is still open.
    pub fn read(file: &InputFile, options: &ReadOptions) -> Result<Self> {
        let read = || {
            let rules = Rules::new(Profile::default(), ReadOptions { is_all_text: true, ..ReadOptions::default() });
            let mut source = Source::open(file, &rules)?;
            let columns = Columns::find(&source.layout)?;
            let mut rows = Vec::new();
            while let Some(grid) = source.next_block()? {
                rows.extend((0..grid.rows).filter_map(|row| columns.row(&grid, row)));
                limits::check(rows.len(), limits::TICKETS, "tickets")?;
            }
            let periods = periods(&rows, Clock::new(source.layout.header(columns.from), options))?;
            let ticket = |(Row { line, unit, fault, .. }, period)| {
                if unit.is_empty() && columns.unit.is_some() {
                    return Err(Error::invalid(format!("line {line} names no unit")));
                }
                Ok(Ticket { unit, period, fault: Some(fault).filter(|it| !["", "unknown"].contains(&&*phrase(it))) })
            };
            let tickets: Vec<Ticket> = rows.into_iter().zip(periods).map(ticket).try_collect()?;
            if tickets.iter().all(|ticket| ticket.fault.is_none()) {
                let column = source.layout.header(columns.fault);
                return Err(Error::invalid(format!("no row names a fault under `{column}`")));
            }
            Ok(Self { file: file.name.clone(), tickets })
        };
        read().map_err(|error| error.about(&file.name))
    }
}

struct Columns {
    unit: Option<usize>,
    from: usize,
    to: usize,
    fault: usize,
    /// Of a list of incidents: `state`, and when the repair was made.
    incident: Option<(usize, usize)>,
}

impl Columns {
    fn find(layout: &Layout) -> Result<Self> {
        let phrases = || layout.meanings.iter().map(|meaning| &meaning.phrase);
        let bare = phrases().map(|it| it.split(' ').filter(|word| !FILLER.contains(word)).join(" ")).collect_vec();
        let called = |names: &[&str]| names.iter().find_map(|name| bare.iter().position(|it| it == name));
        let required = |names: &[&str], name: &str| {
            called(names).ok_or_else(|| {
                let found = layout.meanings.iter().take(30).map(|it| format!("`{}`", it.header)).join(", ");
                Error::invalid(format!(
                    "labels need the columns unit, from, to and fault; `{name}` is not among {found}"
                ))
            })
        };
        Ok(Self {
            unit: VOCABULARY.headers.unit.iter().find_map(|name| phrases().position(|it| it == name)),
            from: required(&FROM, "from")?,
            to: required(&TO, "to")?,
            fault: required(&FAULT, "fault")?,
            incident: called(&[CONFIRMED]).and(called(&["state"]).zip(called(&["repaired"]))),
        })
    }

    /// `None` for a dismissed incident, and for a line of remarks or totals, which has neither a date nor a fault.
    fn row(&self, grid: &Grid, row: usize) -> Option<Row> {
        let cell = |column: usize| grid.columns[column].words.get(row).unwrap_or_default().to_owned();
        let (mut ends, fault) = ([cell(self.from), cell(self.to)], cell(self.fault));
        if let Some((state, repaired)) = self.incident {
            if cell(state) == "dismissed" {
                return None;
            }
            // An incident stays open for days after its repair, until that is verified.
            if !cell(repaired).is_empty() && ["fixed", "verifying"].contains(&&*cell(state)) {
                ends[1] = cell(repaired);
            }
        }
        let has_date = ends.iter().any(|end| matches!(Stamp::parse(end.as_bytes()), Stamp::Calendar { .. }));
        let unit = self.unit.map(cell).unwrap_or_default();
        let is_ticket = has_date || (!fault.is_empty() && (!unit.is_empty() || !ends[0].is_empty()));
        is_ticket.then(|| Row { line: grid.line(row), unit, ends, fault })
    }
}

/// Both columns are read as one, since either may show the order of day and month.
fn periods(rows: &[Row], mut clock: Clock) -> Result<Vec<std::ops::Range<Millis>>> {
    let mut grid = Grid::new(0);
    for (row, end) in rows.iter().flat_map(|row| row.ends.iter().map(move |end| (row, end))) {
        grid.stamps.push(Stamp::parse(end.as_bytes()));
        grid.end_row(row.line);
    }
    let times = clock.instants(&grid, |cell| (cell as u32, 0))?;
    let period = |(index, Row { line, ends, .. }): (usize, &Row)| {
        let (from, to, is_open) = (times[2 * index], times[2 * index + 1], STILL_OPEN.contains(&&*phrase(&ends[1])));
        if let Some(end) = [from == NO_TIME, to == NO_TIME && !is_open].iter().position(|&is_bad| is_bad) {
            let problem = if ends[end].is_empty() {
                "the start is empty".to_owned()
            } else {
                format!("`{:.60}` is not a date", ends[end])
            };
            return Err(Error::invalid(format!("line {line}: {problem}")));
        }
        let is_whole_day = match grid.stamps[2 * index + 1] {
            Stamp::Calendar { millis, .. } => millis == 0 && !ends[1].contains(':'),
            // A spreadsheet's day number, or digits such as 20260713.
            Stamp::Number(number) => number.fract() == 0.0 && number < 1e8,
            _ => false,
        };
        let to = if is_open { Millis::MAX } else { to + DAY * Millis::from(is_whole_day || to == from) };
        if to <= from {
            return Err(Error::invalid(format!(
                "line {line}: it ends at `{}`, before it starts at `{}`",
                ends[1], ends[0]
            )));
        }
        Ok(from..to)
    };
    rows.iter().enumerate().map(period).collect()
}
