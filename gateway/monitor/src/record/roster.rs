//! Cuts groups into cohorts: the siblings that are judged, stored and sharded together.

use std::collections::BTreeMap;

use super::stored::{Cohort, Member, Roster};

/// More siblings than this tell no more of what is normal, and a cohort has to fit in memory with its history.
pub(crate) const COHORT_UNITS: usize = 128;
/// Units that come later join older ones up to this many, rather than start with no siblings.
const FULL_COHORT_UNITS: usize = 160;

impl Roster {
    /// Makes `units`, which are in order of name, members of `group`. Those that are members already stay put.
    pub(crate) fn enrol<'a>(&mut self, group: &str, units: impl IntoIterator<Item = &'a str>) {
        let is_new = |unit: &&str| self.members.get(*unit).is_none_or(|member| member.group != group);
        let newcomers: Vec<_> = units.into_iter().filter(is_new).collect();
        let mut sizes = BTreeMap::<u32, usize>::new();
        for member in self.members.values().filter(|member| member.group == group) {
            *sizes.entry(member.cohort).or_default() += 1;
        }
        let room: usize = sizes.values().map(|&size| FULL_COHORT_UNITS.saturating_sub(size)).sum();
        let used = self.members.values().flat_map(|member| member.former_cohorts.iter().chain([&member.cohort]));
        let (unused, count) = (used.max().map_or(0, |last| last + 1), newcomers.len());
        for (position, unit) in newcomers.into_iter().enumerate() {
            let cohort = match sizes.iter_mut().min_by_key(|(_, size)| **size).filter(|_| count <= room) {
                Some((&smallest, size)) => {
                    *size += 1;
                    smallest
                }
                None => unused + (position * count.div_ceil(COHORT_UNITS) / count) as u32,
            };
            let earlier = self.members.remove(unit).map(|it| [it.former_cohorts, vec![it.cohort]].concat());
            let (group, former_cohorts) = (group.to_owned(), earlier.unwrap_or_default());
            self.members.insert(unit.to_owned(), Member { cohort, group, former_cohorts, is_hidden: false });
        }
    }

    /// The members of each cohort, hidden ones too, in order of name.
    pub(crate) fn cohorts(&self) -> BTreeMap<u32, Vec<&str>> {
        let mut cohorts = BTreeMap::<_, Vec<_>>::new();
        self.members.iter().for_each(|(unit, member)| cohorts.entry(member.cohort).or_default().push(&**unit));
        cohorts
    }

    /// Puts back what `cohort` says of its members, after the roster itself was lost.
    pub(super) fn recover(&mut self, id: u32, cohort: &Cohort) {
        for (unit, record) in &cohort.units {
            let former_cohorts = vec![id; record.moves as usize];
            if self.members.get(unit).is_none_or(|known| known.former_cohorts.len() < former_cohorts.len()) {
                let member = Member { cohort: id, group: cohort.group.clone(), former_cohorts, is_hidden: false };
                self.members.insert(unit.clone(), member);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn enrol(roster: &mut Roster, group: &str, numbers: std::ops::Range<usize>) -> Vec<usize> {
        let names: Vec<_> = numbers.map(|number| format!("{number:04}")).collect();
        roster.enrol(group, names.iter().map(String::as_str));
        roster.cohorts().values().map(Vec::len).collect()
    }

    #[test]
    fn cohorts_are_even_and_nobody_moves_unless_their_group_changes() {
        let mut roster = Roster::default();
        assert_eq!(enrol(&mut roster, "a", 0..130), [65, 65]);
        let before = roster.clone();
        assert_eq!(enrol(&mut roster, "a", 0..133), [67, 66]);
        assert_eq!(enrol(&mut roster, "a", 0..433), [67, 66, 100, 100, 100]);
        assert!(before.members.iter().all(|(unit, member)| roster.members[unit] == *member));
        assert_eq!(enrol(&mut roster, "b", 0..2), [65, 66, 100, 100, 100, 2]);
        assert_eq!(roster.members["0001"].former_cohorts, [0]);
    }
}
