//! Judges a cohort's days together, from the latest checkpoint that nothing has changed before.

use std::collections::BTreeMap;

use itertools::Itertools;
use subcool_condition::{Notes, Ruling, Settings, Watch};
use subcool_core::{DAY, ErrorKind, Millis, Result, day_after, day_of};
use subcool_proto::DetectOptions;

use super::update::Update;
use crate::record::packs::{PackWriter, Packs, Part};
use crate::record::stored::{Checkpoint, Cohort, Era, StoredNotes, UnitRecord};
use crate::watch::{self, Track, each_day};

/// A unit whose export is no further behind its siblings' than this is expected to catch up.
const USUAL_LAG: Millis = 2 * DAY;

/// Checkpoints are also kept at the last two multiples of each of these, so that late rows cost what they are late.
const LANDMARK_SPACINGS: [Millis; 2] = [7 * DAY, 28 * DAY];

/// The watch as it stood before a day.
pub(super) struct Rewound {
    watch: Watch,
    pub next_day: Millis,
}

impl Cohort {
    /// Changed settings hold from the day after the last one that has been judged.
    pub(super) fn take_settings(&mut self, options: &DetectOptions, last_row: Option<Millis>, is_fresh: bool) {
        let (false_incidents_per_year, patterns) = (options.false_incidents_per_year, options.patterns.clone());
        let first_day = last_row.filter(|_| !is_fresh && !self.eras.is_empty()).map_or(Millis::MIN, day_after);
        let is_same = |era: &Era| era.false_incidents_per_year == false_incidents_per_year && era.patterns == patterns;
        if is_fresh || !self.eras.last().is_some_and(is_same) {
            self.eras.retain(|era| era.first_day < first_day);
            self.eras.push(Era { first_day, false_incidents_per_year, patterns });
        }
    }

    /// Drops the checkpoints after `day`, and those that cannot be used. They are only a cache.
    pub(super) async fn rewind(&mut self, day: Millis, packs: &Packs) -> Result<Rewound> {
        self.checkpoints.retain(|checkpoint| checkpoint.next_day <= day);
        while let Some(&Checkpoint { next_day, watch }) = self.checkpoints.last() {
            match packs.read(watch).await.map(|bytes| Watch::from_bytes(&bytes)) {
                Ok(Some(watch)) => return Ok(Rewound { watch, next_day }),
                Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
                _ => self.checkpoints.pop(),
            };
        }
        Ok(Rewound { watch: Watch::default(), next_day: Millis::MIN })
    }

    /// Gives the watched units their verdicts, remarks and findings. Their entries must be loaded from `next_day` on.
    pub(super) fn judge(
        &mut self,
        Rewound { mut watch, next_day }: Rewound,
        updates: &mut BTreeMap<String, Update>,
        pack: &mut PackWriter,
    ) -> Result<()> {
        let mut watched = updates.iter_mut().filter(|(_, update)| is_watched(&update.record)).collect_vec();
        let Some(resume_day) = resume_day(watched.iter().map(|(_, update)| &update.record)) else { return Ok(()) };
        let floor = |spacing: Millis| resume_day - resume_day.rem_euclid(spacing);
        let mut kept = LANDMARK_SPACINGS.into_iter().flat_map(|it| [floor(it), floor(it) - it]).collect_vec();
        kept.extend(self.checkpoints.iter().map(|it| it.next_day).rfind(|&day| day < resume_day));
        kept.extend([resume_day, next_day.max(resume_day)]);
        self.checkpoints.retain(|checkpoint| kept.contains(&checkpoint.next_day));
        let first_day = watched.iter().filter_map(|(_, update)| update.record.intake.first_row).min();
        let due = kept.into_iter().filter(|&day| day > next_day && Some(day) > first_day);
        let mut due = due.sorted().dedup().peekable();
        let mut save_before = |day: Millis, watch: &Watch| {
            let mut saved = None;
            while let Some(next_day) = due.next_if(|&due| due <= day) {
                let watch = *saved.get_or_insert_with(|| pack.add(Part::new(watch.to_bytes())));
                self.checkpoints.push(Checkpoint { next_day, watch });
            }
        };

        let settings = |era: &Era| Ok((era.first_day, Settings::new(era.false_incidents_per_year, &era.patterns)?));
        let eras = self.eras.iter().map(settings).collect::<Result<Vec<_>>>()?;
        let mut tracks = Vec::new();
        for (unit, update) in &mut watched {
            tracks.push(Track { unit, notes: notes(&update.record.notes), entries: &mut update.entries });
        }
        each_day(&mut tracks, |day, units, _| {
            save_before(day, &watch);
            let (_, settings) = eras.iter().rfind(|(first_day, _)| *first_day <= day).unwrap_or(&eras[0]);
            Ok(watch.advance(units, settings))
        })?;
        save_before(Millis::MAX, &watch);

        for (unit, update) in watched.into_iter().filter(|(_, update)| update.record.series.is_none()) {
            let stored = update.record.history.first().map(|stretch| stretch.first_day);
            let since = stored.into_iter().chain(update.new_days.first().copied()).min().unwrap_or(Millis::MAX);
            update.findings =
                Some((watch::incidents(&watch, unit), if update.has_left_series { Millis::MIN } else { since }));
            update.record.remarks = watch.remarks(unit);
        }
        Ok(())
    }
}

pub(super) fn is_watched(record: &UnitRecord) -> bool {
    record.is_watched && record.damage.is_empty()
}

/// The first day that the next run is likely to bring rows for.
fn resume_day<'a>(records: impl Iterator<Item = &'a UnitRecord>) -> Option<Millis> {
    let expected = |record: &UnitRecord| {
        let last_row = record.intake.last_row?;
        let is_partial = record.intake.partial_days.iter().any(|day| day.start == day_of(last_row));
        Some(if is_partial { day_of(last_row) } else { day_after(last_row) })
    };
    let expected = records.filter_map(expected).sorted().collect_vec();
    // The median, so that one unit whose clock is ahead does not make every night a late one.
    let usual = *expected.get(expected.len() / 2)?;
    expected.into_iter().find(|&day| day >= usual - USUAL_LAG)
}

fn notes(stored: &StoredNotes) -> Notes {
    let rulings = stored.rulings.iter().cloned();
    Notes {
        healthy: stored.healthy.iter().map(|period| period.start..period.end).collect(),
        services: stored.services.clone(),
        rulings: rulings
            .map(|it| Ruling {
                time: it.time,
                circuit: it.circuit,
                point: it.point,
                fault: it.fault,
                confirmed: it.confirmed,
            })
            .collect(),
    }
}
