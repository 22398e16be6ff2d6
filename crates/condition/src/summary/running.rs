//! Takes the vote on which circuits run, and sets aside a sign that the others outvote for long.

use subcool_core::{HOUR, State};
use subcool_hvac::{Circuit, EQUALISED, Mode, Point, Role, RunSign};

use super::Row;
use super::columns::Columns;

/// Below this share of the day's peak, only heaters, pumps and controls draw power.
const IDLE_POWER: f64 = 0.1;
/// Below this share of the day's peak, a speed, load or flow is a meter's offset.
const NOTHING: f64 = 0.02;
/// Saturation temperatures this close, in K, have equalised.
const NO_LIFT: f64 = 4.0;
/// Pressures and temperatures linger for minutes after a stop, but not for this long.
const OUTVOTED_FOR: f32 = HOUR as f32;

/// What one sign adds to each row's tally; 0 where it has no reading.
struct Ballot {
    votes: Vec<i8>,
    /// The column, for a sign that is one reading.
    point: Option<Point>,
}

/// `margins` are above 0 where the sign says that it runs.
fn cast(sign: RunSign, point: Option<Point>, margins: impl Iterator<Item = f64>) -> Ballot {
    let (yes, no) = (sign.votes(true), sign.votes(false));
    Ballot { votes: margins.map(|margin| i8::from(margin > 0.0) * yes + i8::from(margin <= 0.0) * no).collect(), point }
}

/// Sets each row's `circuits`, and its state to `Off` or `BadData` unless one runs.
pub(super) fn vote(columns: &mut Columns, rows: &mut [Row]) {
    let circuits = columns.circuits();
    let mut has_say = vec![false; rows.len()];
    for (bit, &circuit) in circuits.iter().enumerate() {
        let ballots = ballots(columns, circuit);
        let mut tally = vec![0_i8; rows.len()];
        for ballot in &ballots {
            tally.iter_mut().zip(&ballot.votes).for_each(|(tally, votes)| *tally += votes);
            has_say.iter_mut().zip(&ballot.votes).for_each(|(has_say, &votes)| *has_say |= votes != 0);
        }
        // A log with no sign at all is taken to hold running rows only.
        if ballots.is_empty() {
            (tally, has_say) = (vec![1; rows.len()], vec![true; rows.len()]);
        }
        for (point, votes) in ballots.iter().filter_map(|it| Some((it.point?, &it.votes))) {
            overrule(columns, point, votes, &mut tally, rows);
        }
        let bit = circuit.map_or(bit as u8, |circuit| circuit.letter() as u8 - b'a');
        rows.iter_mut().zip(tally).for_each(|(row, tally)| row.circuits |= u8::from(tally > 0) << bit);
    }
    // The machine's own signs can stop every circuit, but cannot say which one runs.
    let stops = if circuits == [None] { Vec::new() } else { ballots(columns, None) };
    let modes = columns.any(Role::Mode);
    for (index, (row, has_say)) in rows.iter_mut().zip(has_say).enumerate() {
        let rests = modes.and_then(|modes| Mode::of_code(modes[index])).is_some_and(Mode::is_at_rest);
        if rests || stops.iter().map(|ballot| ballot.votes[index]).sum::<i8>() < RunSign::Power.votes(false) {
            row.circuits = 0;
        }
        if row.circuits == 0 {
            row.state = if has_say || rests { State::Off } else { State::BadData };
        }
    }
    for flow in [Role::ChwFlow, Role::CwFlow, Role::HwFlow] {
        set_dry_meter_aside(columns, flow, rows);
    }
}

fn ballots(columns: &Columns, circuit: Option<Circuit>) -> Vec<Ballot> {
    let get = |role| columns.get(Point { circuit, role });
    let readings = [
        (RunSign::Status, [Role::RunStatus, Role::CompressorsRunning], 0.0),
        (RunSign::Speed, [Role::CompressorSpeed; 2], NOTHING),
        (RunSign::Power, [Role::Power; 2], IDLE_POWER),
        (RunSign::Load, [Role::LoadPercent, Role::Load], NOTHING),
    ];
    let mut ballots = Vec::new();
    for (sign, roles, share) in readings {
        let Some((role, values)) = roles.into_iter().find_map(|role| Some((role, get(role)?))) else { continue };
        let least = (share * peak(values)).max(if sign == RunSign::Status { 0.5 } else { 1e-3 });
        ballots.push(cast(sign, Some(Point { circuit, role }), values.iter().map(|value| value - least)));
    }
    if let Some((high, low)) = get(Role::DischargePressure).zip(get(Role::SuctionPressure)) {
        // Pressures take minutes to equalise, so alone they must be well on the way to their running ratio.
        let ratios = || high.iter().zip(low).map(|(high, low)| high / low);
        let least = if ballots.is_empty() {
            EQUALISED.max(0.7 + 0.3 * ratios().fold(0.0, f64::max).min(4.0))
        } else {
            EQUALISED
        };
        ballots.push(cast(RunSign::Lift, None, ratios().map(|ratio| ratio - least)));
    } else if let Some((high, low)) = get(Role::CondensingTemp).zip(get(Role::EvaporatingTemp)) {
        ballots.push(cast(RunSign::Lift, None, high.iter().zip(low).map(|(high, low)| high - low - NO_LIFT)));
    }
    let exchanger = RunSign::EXCHANGERS
        .into_iter()
        .find_map(|(warm, cold, flow, least)| Some((get(warm)?, get(cold)?, flow.and_then(get), least)));
    if let Some((warm, cold, flow, least)) = exchanger {
        let trickle = flow.map_or(0.0, meter_offset);
        let margin = |row: usize| match flow {
            Some(flow) if flow[row] <= trickle => -1.0,
            _ => (warm[row] - cold[row]).abs() - least,
        };
        ballots.push(cast(RunSign::HeatMoved, None, (0..warm.len()).map(margin)));
    }
    ballots
}

/// A reading that says "stopped" is believed, unless it is outvoted for long before its first or after its last
/// word for "running". Then it is dead, and is emptied there.
fn overrule(columns: &mut Columns, point: Point, votes: &[i8], tally: &mut [i8], rows: &[Row]) {
    let is_outvoted = |row: usize| votes[row] < 0 && tally[row] > 0;
    let outvoted: Vec<_> = (0..rows.len()).filter(|&row| is_outvoted(row)).collect();
    if outvoted.is_empty() {
        return;
    }
    let alive = votes.iter().position(|&it| it > 0).zip(votes.iter().rposition(|&it| it > 0));
    // An inverter at its lowest speed may draw as little as a larger machine at rest, but not nothing.
    let values = columns.get(point).unwrap_or_default();
    let nothing = meter_offset(values);
    let may_be_dead =
        |row: &usize| values[*row] <= nothing && alive.is_none_or(|(first, last)| !(first..last).contains(row));
    let (dead, believed): (Vec<_>, Vec<_>) = outvoted.into_iter().partition(may_be_dead);
    let is_dead = dead.iter().map(|&row| rows[row].observed).sum::<f32>() >= OUTVOTED_FOR;
    believed.iter().chain(dead.iter().filter(|_| !is_dead)).for_each(|&row| tally[row] = 0);
    if is_dead {
        columns.set_dead(point, &dead, rows);
    }
}

/// No chiller runs for an hour with no water. A heat pump's other loop may well stand still.
fn set_dry_meter_aside(columns: &mut Columns, role: Role, rows: &[Row]) {
    let has_two_loops = columns.any(Role::ChwFlow).and(columns.any(Role::HwFlow)).is_some();
    let Some(flow) = columns.get(role.into()).filter(|_| !has_two_loops) else { return };
    let trickle = meter_offset(flow);
    let dry: Vec<_> = (0..rows.len()).filter(|&row| rows[row].circuits != 0 && flow[row] <= trickle).collect();
    if dry.iter().map(|&row| rows[row].observed).sum::<f32>() >= OUTVOTED_FOR {
        columns.set_dead(role.into(), &dry, rows);
    }
}

/// The reading up to which a meter shows nothing.
fn meter_offset(values: &[f64]) -> f64 {
    (NOTHING * peak(values)).max(1e-3)
}

/// The highest level that three readings in a row reach, so that one wild reading does not set it.
fn peak(values: &[f64]) -> f64 {
    let lesser = |a: f64, b: f64| if a < b { a } else { b };
    let mut peak = 0.0;
    for near in values.windows(3) {
        if near[1] > peak {
            peak = lesser(lesser(near[0], near[1]), near[2]).max(peak);
        }
    }
    peak
}
