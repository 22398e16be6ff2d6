//! Several machines side by side in one table.

use itertools::Itertools;
use subcool_hvac::{Part, Role};

use crate::frame::Frame;
use crate::meaning::{Claim, Meaning};
use crate::options::ReadOptions;
use crate::spelling::Machine;

/// The machines that the headers name, if several have the same points. Otherwise the frames are of one machine.
pub(crate) fn side_by_side(frames: &[Frame], options: &ReadOptions) -> Vec<Machine> {
    let meanings = || frames.iter().flat_map(|frame| &frame.sensors).map(|(meaning, _)| &**meaning);
    if meanings().filter_map(|meaning| Some(&meaning.machine.as_ref()?.key)).all_equal() {
        return Vec::new();
    }
    let points = meanings().filter(|it| it.point.is_some() && it.is_wanted(options)).unique_by(|it| &it.header);
    let (mut named, others): (Vec<_>, Vec<_>) = points.partition(|meaning| meaning.machine.is_some());
    // A profile that maps one machine's columns picks that machine.
    if named.iter().any(|meaning| meaning.claim == Claim::Profile) {
        named.retain(|meaning| meaning.claim == Claim::Profile);
    }
    let owners = named.iter().filter_map(|meaning| Some((meaning.role()?, meaning.machine.as_ref()?))).collect_vec();
    let by_role = owners.iter().map(|(role, machine)| (*role, &machine.key)).unique().counts_by(|(role, _)| role);
    let machines = owners.iter().filter(|(role, _)| by_role[role] > 1).map(|(_, machine)| *machine);
    let machines = machines.unique_by(|machine| &machine.key).cloned().collect_vec();
    // Where most points name no machine, the numbered ones are parts of one.
    let unowned = others.iter().filter(|meaning| !is_shared(meaning)).count();
    if unowned * machines.len() > owners.len() { Vec::new() } else { machines }
}

/// The weather and the plant's water are every machine's, but a total of power or load is none's.
fn is_shared(meaning: &Meaning) -> bool {
    meaning.role().is_none_or(|role| role.part() == Part::Condition && !matches!(role, Role::Load | Role::LoadPercent))
}

/// The columns of `machine`, which is one of `all`, and those that it shares with them.
pub(crate) fn frames_of(machine: &Machine, all: &[Machine], frames: &[Frame]) -> Vec<Frame> {
    let belongs_to =
        |meaning: &Meaning, machine: &Machine| meaning.machine.as_ref().is_some_and(|it| it.key == machine.key);
    let meanings = frames.iter().flat_map(|frame| &frame.sensors).map(|(meaning, _)| &**meaning);
    let own_points = meanings.filter(|it| belongs_to(it, machine)).filter_map(|meaning| meaning.point).collect_vec();
    let mut unowned = Vec::new();
    let mut keep = |meaning: &Meaning| match all.iter().find(|machine| belongs_to(meaning, machine)) {
        Some(owner) => owner.key == machine.key,
        None if is_shared(meaning) => meaning.point.is_none_or(|point| !own_points.contains(&point)),
        None => {
            unowned.push((meaning.header.clone(), "it does not say which machine it is of".to_owned()));
            false
        }
    };
    let mut own = frames.iter().filter_map(|frame| frame.with_sensors(&mut keep)).collect_vec();
    own[0].report.unused.extend(unowned);
    own
}
