//! A column of stamps as instants.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use subcool_core::{DAY, Error, HOUR, MINUTE, Millis, Result, SECOND};
use subcool_table::NO_TIME;

use super::abbreviation::{self, Abbreviation};
use super::{order, repeated_hour};
use crate::grid::Grid;
use crate::options::{DateOrder, ReadOptions};
use crate::spelling::{Header, Stamp, Suffix, words};
use crate::zone::{Offsets, Zone};

/// 1980 to 2200, in epoch milliseconds.
const PLAUSIBLE: std::ops::Range<Millis> = 3652 * DAY..84_006 * DAY;
/// 1970-01-01 as an Excel day number.
const EXCEL_EPOCH: f64 = 25_569.0;

/// Reads one file's times. It remembers what earlier chunks have settled.
#[derive(Debug)]
pub(crate) struct Clock {
    header: String,
    header_suffix: Suffix,
    zone: Option<Zone>,
    order: Option<DateOrder>,
    /// What each zone abbreviation stands for.
    names: HashMap<[u8; 5], Option<Millis>>,
    /// What was taken for granted, for the user to check.
    pub assumptions: BTreeSet<String>,
    /// Whether a row lay in the hour that the end of daylight saving repeats.
    pub has_repeated_hour: bool,
    is_half_converted: bool,
}

/// How a column of numbers counts time.
#[derive(Clone, Copy, PartialEq)]
enum Counting {
    /// Since 1970, in steps of this many milliseconds.
    Epoch(f64),
    ExcelDays,
    /// As in 20260713081500, once multiplied by this.
    Digits(f64),
    /// Since the start of the log, in steps of this many milliseconds.
    Elapsed(f64),
}

impl Clock {
    /// Where rows with no date are placed.
    pub(crate) const ARBITRARY_START: Millis = 10_957 * DAY;

    pub(crate) fn new(header: &str, options: &ReadOptions) -> Self {
        Self {
            header: header.to_owned(),
            header_suffix: Suffix::in_header(header).unwrap_or(Suffix::None),
            zone: options.timezone.clone(),
            order: options.date_order,
            names: HashMap::new(),
            assumptions: BTreeSet::new(),
            has_repeated_hour: false,
            is_half_converted: false,
        }
    }

    /// Each row's instant, or `NO_TIME`. Rows with the same `source` are of one unit and point.
    pub(crate) fn instants(&mut self, grid: &Grid, source: impl Fn(usize) -> (u32, u32)) -> Result<Vec<Millis>> {
        if self.order.is_none() {
            self.order = order::decide(grid)?;
        }
        let (order, counting) = (self.order.unwrap_or(DateOrder::Mdy), self.counting(grid)?);
        if self.order.is_some() && order::is_half_converted(grid, order) {
            self.is_half_converted = true;
            self.assume("a spreadsheet had swapped day and month in the dates that it converted; they are put back");
        }
        let (mut times, mut repeated, mut lacks_zone) = (Vec::with_capacity(grid.rows), Vec::new(), false);
        // Both look-ups are slow, and change only from one day or one quarter of an hour to the next.
        let (mut day, mut quarter) = (None, None);
        for (row, &stamp) in grid.stamps.iter().enumerate() {
            let stamp = if let (Stamp::Number(number), Some(counting)) = (stamp, counting) {
                counting.stamp(number)
            } else {
                stamp
            };
            let (wall, suffix) = match stamp {
                Stamp::Calendar { date, millis, suffix } => {
                    let date = if self.is_half_converted { order::swapped(date) } else { date };
                    let midnight = cached(&mut day, date, || order::midnight(date, order));
                    (midnight.map(|midnight| midnight + Millis::from(millis)), suffix)
                }
                Stamp::Wall(wall) => (Some(wall).filter(|wall| PLAUSIBLE.contains(wall)), Suffix::None),
                _ => (None, Suffix::None),
            };
            let Some(wall) = wall else {
                times.push(if let Stamp::Instant(time) = stamp { time } else { NO_TIME });
                continue;
            };
            let offsets = match (self.stated_offset(suffix, wall)?, &self.zone) {
                (Some(offset), _) => Offsets::One(offset),
                (None, Some(zone)) => cached(&mut quarter, wall / (15 * MINUTE), || zone.offsets(wall)),
                (None, None) => {
                    lacks_zone = true;
                    Offsets::One(0)
                }
            };
            times.push(match offsets {
                Offsets::One(offset) => wall - offset,
                Offsets::Two(first, second) => {
                    repeated.push((row, wall, first - second));
                    wall - first
                }
                Offsets::Skipped(_) => NO_TIME,
            });
        }
        if lacks_zone {
            self.assume("the times name no zone and are taken as UTC; --timezone sets it");
        }
        self.has_repeated_hour |= !repeated.is_empty();
        repeated_hour::place(&mut times, repeated, source);
        times.iter_mut().filter(|time| !PLAUSIBLE.contains(time)).for_each(|time| *time = NO_TIME);
        Ok(times)
    }

    /// Whether `stamp` may lie in an hour that the end of daylight saving repeats.
    pub(crate) fn may_be_repeated(&self, stamp: Stamp) -> bool {
        let is_repeated = |wall| self.zone.as_ref().is_some_and(|zone| matches!(zone.offsets(wall), Offsets::Two(..)));
        match stamp {
            Stamp::Wall(wall) => is_repeated(wall),
            Stamp::Calendar { date, millis, suffix: Suffix::None } => [DateOrder::Mdy, DateOrder::Dmy, DateOrder::Ymd]
                .into_iter()
                .filter_map(|order| order::midnight(date, order))
                .any(|day| is_repeated(day + Millis::from(millis))),
            _ => false,
        }
    }

    fn assume(&mut self, what: &str) {
        self.assumptions.insert(what.to_owned());
    }

    fn stated_offset(&mut self, suffix: Suffix, wall: Millis) -> Result<Option<Millis>> {
        match if suffix == Suffix::None { self.header_suffix } else { suffix } {
            Suffix::None => Ok(None),
            Suffix::MinutesEast(minutes) => Ok(Some(Millis::from(minutes) * MINUTE)),
            Suffix::Name(name) => self.names.get(&name).copied().map_or_else(|| self.learn_name(name, wall), Ok),
        }
    }

    fn learn_name(&mut self, name: [u8; 5], wall: Millis) -> Result<Option<Millis>> {
        let text = String::from_utf8_lossy(&name);
        let text = text.trim_end_matches('\0');
        let offset = match abbreviation::look_up(text, self.zone.as_ref(), wall)? {
            Abbreviation::Offset(offset) => Some(offset),
            Abbreviation::OtherZone(offset) => {
                self.assume(&format!("the times say {text}, which counts before --timezone"));
                Some(offset)
            }
            Abbreviation::Unknown => None,
        };
        Ok(*self.names.entry(name).or_insert(offset))
    }

    fn counting(&mut self, grid: &Grid) -> Result<Option<Counting>> {
        let numbers =
            grid.stamps.iter().filter_map(|stamp| if let Stamp::Number(it) = stamp { Some(*it) } else { None });
        let mut numbers = numbers.collect_vec();
        // Among dates, a number is garbled.
        if numbers.is_empty()
            || 2 * numbers.len() <= grid.stamps.iter().filter(|stamp| **stamp != Stamp::Unreadable).count()
        {
            return Ok(None);
        }
        numbers.sort_unstable_by(f64::total_cmp);
        let (low, middle) = (numbers[numbers.len() / 10], numbers[numbers.len() / 2]);
        // Smaller and larger numbers are more likely counts than days or dates from 1990 to 2099.
        let fits = |counting: &Counting| {
            [low, middle].into_iter().all(|number| match counting.stamp(number) {
                Stamp::Instant(time) => PLAUSIBLE.contains(&time),
                Stamp::Wall(wall) => (7305 * DAY..47_482 * DAY).contains(&wall),
                Stamp::Calendar { date, .. } => {
                    (1990..2100).contains(&date.parts[0]) && order::midnight(date, DateOrder::Ymd).is_some()
                }
                _ => false,
            })
        };
        let digits = [1.0, 1e2, 1e6].map(Counting::Digits);
        let epochs = [1e3, 1.0, 1e-3, 1e-6].map(Counting::Epoch);
        let elapsed = self.stated_step().map(Counting::Elapsed);
        let counting =
            digits.into_iter().chain(epochs).find(fits).or(elapsed).or(Some(Counting::ExcelDays).filter(fits));
        if matches!(counting, Some(Counting::Elapsed(_))) {
            self.assume("the times count from the start of the log, which is placed at 2000-01-01");
        }
        counting.map(Some).ok_or_else(|| {
            let repeats = if numbers.iter().dedup().count() < numbers.len() { ", and some of them repeat" } else { "" };
            Error::invalid(format!(
                "`{}` holds numbers that are not dates{repeats}; if the rows are evenly spaced, give --interval \
                 (--timezone does not help here), or else state the unit in the header, as in `Time (s)`",
                self.header
            ))
        })
    }

    /// The step of elapsed time, from a header such as `Time (min)`.
    fn stated_step(&self) -> Option<f64> {
        let header = Header::parse(&self.header);
        let step = match words(header.remarks.last().copied().unwrap_or(&header.name)).last()?.as_str() {
            "ms" => 1,
            "s" | "sec" | "seconds" => SECOND,
            "min" | "minutes" => MINUTE,
            "h" | "hr" | "hours" => HOUR,
            _ => return None,
        };
        Some(step as f64)
    }
}

impl Counting {
    fn stamp(self, number: f64) -> Stamp {
        match self {
            Self::Epoch(step) => Stamp::Instant((number * step).round() as Millis),
            Self::Elapsed(step) => {
                Stamp::Instant(Clock::ARBITRARY_START.saturating_add((number * step).round() as Millis))
            }
            // Day numbers are written with few decimals, so they are good to the second at best.
            Self::ExcelDays => Stamp::Wall((((number - EXCEL_EPOCH) * 86_400.0).round() * 1e3) as Millis),
            Self::Digits(factor) => {
                let digits = (number * factor) as u64;
                Stamp::parse(format!("{}T{:06}", digits / 1_000_000, digits % 1_000_000).as_bytes())
            }
        }
    }
}

fn cached<K: PartialEq, V: Copy>(last: &mut Option<(K, V)>, key: K, compute: impl FnOnce() -> V) -> V {
    match last {
        Some((known, value)) if *known == key => *value,
        _ => last.insert((key, compute())).1,
    }
}
