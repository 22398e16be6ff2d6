//! A unit's days. Each run adds a stretch of them, and short stretches are joined now and then.

use std::ops::Range;

use futures::future;
use prost::Message;
use subcool_condition::{Day, Verdict};
use subcool_core::{DAY, Error, Millis, Result};

use super::packs::{PackWriter, Packs, Part};
use super::stored::{Entries, Entry, RecentDay, Stretch, UnitRecord};

/// How many of a unit's latest days with readings an outcome gives.
pub(crate) const RECENT_DAYS: usize = 35;

/// Stretches shorter than this are joined once there are this many in a row, so a year takes about twenty reads.
const SHORT: Millis = 28 * DAY;
const SHORT_IN_A_ROW: usize = 8;

/// One day of a unit's history.
#[derive(Clone, Debug)]
pub struct JudgedDay {
    pub day: Day,
    /// It has no levels if a frozen baseline judged the day.
    pub verdict: Verdict,
}

impl Entry {
    pub(crate) fn decode_day(&self) -> Result<Day> {
        Day::decode(self.day.clone()).map_err(Error::damaged)
    }

    pub(crate) fn decode_verdict(&self) -> Result<Verdict> {
        Verdict::decode(self.verdict.clone()).map_err(Error::damaged)
    }
}

impl UnitRecord {
    /// The entries of the days that `period` touches, rising.
    pub(crate) async fn entries(&self, packs: &Packs, period: Range<Millis>) -> Result<Vec<Entry>> {
        let touches = |first: Millis, last: Millis| first < period.end && period.start < last + DAY;
        let read = |stretch: Stretch| async move {
            let mut entries = Entries::decode(packs.read(stretch.entries).await?).map_err(Error::damaged)?.entries;
            entries
                .retain(|it| (stretch.first_day..=stretch.last_day).contains(&it.start) && touches(it.start, it.start));
            Ok::<_, Error>(entries)
        };
        let stretches = self.history.iter().copied().filter(|it| touches(it.first_day, it.last_day));
        let reads: Vec<_> = stretches.map(read).collect();
        Ok(future::try_join_all(reads).await?.into_iter().flatten().collect())
    }

    /// Makes `entries` the history from the first of their days on.
    pub(crate) fn rewrite_history(&mut self, entries: Vec<Entry>, pack: &mut PackWriter) -> Result<()> {
        let Some((first_day, last_day)) = entries.first().zip(entries.last()).map(|(a, b)| (a.start, b.start)) else {
            return Ok(());
        };
        self.recent_days.retain(|day| day.start < first_day);
        for entry in &entries[entries.len().saturating_sub(RECENT_DAYS)..] {
            let seconds = entry.decode_verdict()?.seconds;
            self.recent_days.push(RecentDay { start: entry.start, rows: entry.rows, seconds });
        }
        self.recent_days.drain(..self.recent_days.len().saturating_sub(RECENT_DAYS));

        self.history.retain(|stretch| stretch.first_day < first_day);
        self.history.iter_mut().for_each(|stretch| stretch.last_day = stretch.last_day.min(first_day - DAY));
        let entries = pack.add(Part::new(Entries { entries }.encode_to_vec()));
        self.history.push(Stretch { first_day, last_day, entries });
        Ok(())
    }

    pub(crate) fn is_fragmented(&self) -> bool {
        self.short_stretches().len() >= SHORT_IN_A_ROW
    }

    /// The short stretches that the history ends in.
    pub(crate) fn short_stretches(&self) -> &[Stretch] {
        let long = self.history.iter().rposition(|stretch| stretch.last_day - stretch.first_day >= SHORT);
        &self.history[long.map_or(0, |long| long + 1)..]
    }
}
