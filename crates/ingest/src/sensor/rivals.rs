//! Leaves each point to one column.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use subcool_core::Millis;
use subcool_hvac::Point;
use subcool_table::NO_TIME;

use crate::frame::Frame;
use crate::grid::Cells;
use crate::meaning::{Claim, Meaning};
use crate::report::Report;
use crate::spelling::Header;

/// One sensor's cells in each frame that has it. It has at least one part.
pub(super) struct Column(pub Vec<Part>);

pub(super) struct Part {
    pub frame: usize,
    /// Files may differ in the unit.
    pub meaning: Arc<Meaning>,
    pub cells: Cells,
}

impl Column {
    pub(super) fn meaning(&self) -> &Meaning {
        &self.0[0].meaning
    }

    pub(super) fn set_point(&mut self, point: Option<Point>) {
        self.0.iter_mut().for_each(|part| Arc::make_mut(&mut part.meaning).point = point);
    }

    fn period(&self, frames: &[Frame]) -> Option<(Millis, Millis)> {
        let times = self.0.iter().flat_map(|part| frames[part.frame].times.iter().flatten().copied());
        times.filter(|&time| time != NO_TIME).minmax().into_option()
    }

    /// Whether two columns with one point are that sensor in two exports: under one name, or renamed between them.
    fn is_same_sensor(&self, other: &Self, frames: &[Frame]) -> bool {
        let files = |column: &Self| column.0.iter().map(|part| &frames[part.frame].file).collect_vec();
        let name = |column: &Self| Header::parse(&column.meaning().header).telling_name();
        let periods = self.period(frames).zip(other.period(frames));
        let others = files(other);
        files(self).iter().all(|file| !others.contains(file))
            && (name(self) == name(other) || periods.is_some_and(|(a, b)| a.1 <= b.0 || b.1 <= a.0))
    }
}

/// A machine with one circuit has plain names, whatever number its export gives that circuit.
///
/// `has_circuits` says whether several have been seen, now or in earlier files.
pub(super) fn settle_circuits(columns: &mut [Column], has_circuits: &mut bool) {
    *has_circuits |= !columns.iter().filter_map(|column| column.meaning().point?.circuit).all_equal();
    for column in columns.iter_mut().filter(|it| !*has_circuits && it.meaning().claim == Claim::Alias) {
        if let Some(point) = column.meaning().point.filter(|point| point.circuit.is_some()) {
            column.set_point(Some(point.role.into()));
        }
    }
}

/// Joins the exports of one sensor. Other columns with equal claims to a point all lose it: none is picked.
pub(super) fn settle_points(columns: &mut Vec<Column>, frames: &[Frame], report: &mut Report) {
    let points = columns.iter().filter_map(|column| column.meaning().point).sorted_unstable().collect_vec();
    for &point in points.iter().tuple_windows().filter(|(a, b)| a == b).map(|(point, _)| point).dedup() {
        let is_rival = |column: &Column| column.meaning().point == Some(point);
        let places = columns.iter().positions(is_rival).collect_vec();
        if places.iter().array_combinations().all(|[&a, &b]| columns[a].is_same_sensor(&columns[b], frames)) {
            for &place in places[1..].iter().rev() {
                let parts = columns.remove(place).0;
                columns[places[0]].0.extend(parts);
            }
            continue;
        }
        let mut rivals = columns.iter_mut().filter(|column| is_rival(column)).collect_vec();
        rivals.sort_by_key(|rival| Reverse(rival.meaning().claim));
        let best = rivals[0].meaning().claim;
        let is_tied = best == rivals[1].meaning().claim;
        let headers = rivals.iter().map(|rival| format!("`{}`", rival.meaning().header)).join(" and ");
        match (best, is_tied) {
            (Claim::Profile, true) => report.mapping_errors.push(format!("the profile gives {point} to {headers}")),
            (Claim::Profile, false) => {}
            (_, true) => report.notes.push(format!(
                "{headers} could each be {point}, so they are plain sensors; a profile can give one of them the role"
            )),
            (_, false) => {
                report.notes.push(format!("{headers} could each be {point}; the first is named so and has it"));
            }
        }
        rivals.into_iter().skip(usize::from(!is_tied)).for_each(|rival| rival.set_point(None));
    }
}
