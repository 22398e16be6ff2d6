//! Tells a running compressor from a stopped one, by a vote among the signs of it.

use subcool_core::State;
use subcool_hvac::{Circuit, EQUALISED, Mode, Part, Point, Role, RunSign};
use subcool_proto::{GateMemory, InstrumentState, MeasuredSensor, RunRule};

use crate::instruments::Doubts;
use crate::readings::Readings;
use crate::statistics::quantile;
use crate::tuning::{COLLAPSE, COMPRESSOR_POWER, IDLE_POWER, LEAST_LIFT, NEXT_TO_NOTHING, NO_POWER};
use crate::vote::{Running, bit};

/// The points that say outright whether a compressor runs.
const WITNESSES: [(Role, RunSign); 6] = [
    (Role::RunStatus, RunSign::Status),
    (Role::CompressorsRunning, RunSign::Status),
    (Role::CompressorSpeed, RunSign::Speed),
    (Role::Load, RunSign::Load),
    (Role::LoadPercent, RunSign::Load),
    (Role::Power, RunSign::Power),
];

/// The votes so far in each row. NaN where no sign has spoken.
struct Tally(Vec<f32>);

impl Tally {
    fn cast(&mut self, sign: RunSign, says_running: impl Iterator<Item = Option<bool>>) {
        let votes = [false, true].map(|says| f32::from(sign.votes(says)));
        self.add(says_running.map(|says| says.map_or(f32::NAN, |says| votes[usize::from(says)])));
    }

    fn add(&mut self, votes: impl Iterator<Item = f32>) {
        for (tally, votes) in self.0.iter_mut().zip(votes) {
            let sum = *tally + votes;
            *tally = if sum.is_nan() { tally.max(votes) } else { sum };
        }
    }
}

/// The readings of the whole machine, or those of one circuit.
#[derive(Clone, Copy)]
struct Signs<'a> {
    readings: &'a Readings,
    measured: &'a [MeasuredSensor],
    circuit: Option<Circuit>,
}

impl<'a> Signs<'a> {
    fn name(self, role: Role) -> String {
        Point { circuit: self.circuit, role }.to_string()
    }

    fn get(self, role: Role) -> Option<&'a [f64]> {
        self.readings.get(&self.name(role)).map(AsRef::as_ref)
    }

    /// The readings, and the level up to which they say that nothing runs.
    fn with_floor(self, role: Role) -> Option<(&'a [f64], f64)> {
        let (values, name) = (self.get(role)?, self.name(role));
        let usual_high = self.measured.iter().find(|sensor| sensor.name == name)?.usual_high;
        let counts = matches!(role, Role::RunStatus | Role::CompressorsRunning);
        Some((values, if counts { 0.5 } else { NEXT_TO_NOTHING * usual_high.max(0.0) }))
    }

    /// Without the machine's own power, whose levels are learnt.
    fn witnesses(self) -> impl Iterator<Item = (Role, RunSign)> {
        WITNESSES.into_iter().filter(move |&(role, _)| role != Role::Power || self.circuit.is_some())
    }

    fn pressure_ratios(self) -> Option<impl Iterator<Item = f64>> {
        Some(
            self.get(Role::DischargePressure)?
                .iter()
                .zip(self.get(Role::SuctionPressure)?)
                .map(|(high, low)| high / low),
        )
    }

    /// The votes on whether heat is being moved. `last_ratio` is the pressure ratio of the row before, if rows follow.
    fn work(self, min_ratio: f64, mut last_ratio: Option<&mut f64>) -> Tally {
        let mut tally = Tally(vec![f32::NAN; self.readings.rows]);
        if let Some(ratios) = self.pressure_ratios() {
            let has_lift = |ratio: f64| {
                let before = last_ratio.as_mut().map_or(0.0, |last| std::mem::replace(*last, ratio.max(0.0)));
                above(ratio, min_ratio).map(|has_lift| has_lift && ratio - 1.0 >= (1.0 - COLLAPSE) * (before - 1.0))
            };
            tally.cast(RunSign::Lift, ratios.map(has_lift));
        } else if let Some((high, low)) = self.get(Role::CondensingTemp).zip(self.get(Role::EvaporatingTemp)) {
            tally.cast(RunSign::Lift, high.iter().zip(low).map(|(high, low)| above(high - low, LEAST_LIFT)));
        }
        for (warm, cold, flow, least) in RunSign::EXCHANGERS {
            let (temps, flow) = (self.get(warm).zip(self.get(cold)), flow.and_then(|flow| self.with_floor(flow)));
            let moves_heat = |row: usize| match flow {
                Some((flow, floor)) if flow[row] <= floor => Some(false),
                _ => temps.and_then(|(warm, cold)| above((warm[row] - cold[row]).abs(), least)),
            };
            if temps.is_some() || flow.is_some() {
                tally.cast(RunSign::HeatMoved, (0..self.readings.rows).map(moves_heat));
            }
        }
        tally
    }

    fn add_commands(self, tally: &mut Tally) {
        for (role, sign) in self.witnesses() {
            if let Some((values, floor)) = self.with_floor(role) {
                tally.cast(sign, values.iter().map(|&value| above(value, floor)));
            }
        }
        if let Some(modes) = self.get(Role::Mode) {
            let rests = |&code: &f64| Mode::of_code(code).is_some_and(Mode::is_at_rest).then_some(false);
            tally.cast(RunSign::Status, modes.iter().map(rests));
        }
    }

    /// The meters that must read something while the compressor `runs`, and the rows in which they do not.
    fn dead(self, peak_power: Option<f64>, runs: impl Fn(usize) -> bool, doubts: &mut Doubts) {
        // A machine that both cools and heats water may have a pump that rests for a season.
        let has_two_loops = self.get(Role::ChwFlow).and(self.get(Role::HwFlow)).is_some();
        let flows = [Role::CwFlow, Role::ChwFlow, Role::HwFlow].into_iter().take(if has_two_loops { 1 } else { 3 });
        let floors = self.witnesses().map(|(role, _)| role).chain(flows).map(|role| (role, self.with_floor(role)));
        let power = self.get(Role::Power).zip(peak_power.map(|peak| NEXT_TO_NOTHING * peak));
        for (role, meter) in floors.chain([(Role::Power, power)]) {
            let Some((values, floor)) = meter else { continue };
            let rows = (0..values.len()).filter(|&row| values[row] <= floor && runs(row));
            doubts.add(&self.name(role), rows.map(|row| (row, InstrumentState::Dead)));
        }
    }
}

fn above(value: f64, level: f64) -> Option<bool> {
    (!value.is_nan()).then_some(value > level)
}

/// The votes of all but the machine's power: those on heat alone, all of them, and each circuit's.
fn poll(machine: Signs, rule: &RunRule, last_ratio: Option<&mut f64>) -> (Vec<f32>, Tally, Vec<(Circuit, Tally)>) {
    let mut tally = machine.work(rule.min_pressure_ratio, last_ratio);
    let work = tally.0.clone();
    machine.add_commands(&mut tally);
    let poll_circuit = |circuit| {
        let signs = Signs { circuit: Some(circuit), ..machine };
        let mut tally = signs.work(EQUALISED, None);
        signs.add_commands(&mut tally);
        (circuit, tally)
    };
    let circuits: Vec<_> = machine.readings.circuits().into_iter().map(poll_circuit).collect();
    if !circuits.is_empty() {
        // One running circuit is enough.
        tally.add((0..work.len()).map(|row| circuits.iter().fold(f32::NAN, |best, (_, own)| best.max(own.0[row]))));
    }
    (work, tally, circuits)
}

/// Learns the levels from the unit itself, since 3 kW is idling for one machine and full load for another.
pub(crate) fn learn(readings: &Readings, measured: &[MeasuredSensor]) -> RunRule {
    let machine = Signs { readings, measured, circuit: None };
    let mut rule = RunRule { min_pressure_ratio: EQUALISED, ..RunRule::default() };
    let (_, Tally(others), _) = poll(machine, &rule, None);
    let has_others = others.iter().any(|votes| !votes.is_nan());
    // Two commands that disagree leave it to the power.
    let tie = f32::from(RunSign::Status.votes(true) + RunSign::Speed.votes(false));
    let power = machine.get(Role::Power).unwrap_or_default().iter().zip(&others);
    let peak = quantile(power.filter(|(_, votes)| votes.is_nan() || **votes >= tie).map(|(power, _)| *power), 0.995);
    // A meter that reads nothing while all else says that the unit runs is not connected.
    rule.peak_power = peak.filter(|&peak| peak > NO_POWER || !has_others);
    rule.has_signals = has_others || rule.peak_power.is_some();

    if rule.peak_power.is_none() && machine.witnesses().all(|(role, _)| machine.get(role).is_none()) {
        // Pressures take minutes to equalise, so alone they must be well on the way to their running ratio.
        let ratios = machine.pressure_ratios().into_iter().flatten().filter(|&ratio| ratio > EQUALISED);
        rule.min_pressure_ratio = quantile(ratios, 0.5).map_or(EQUALISED, |usual| EQUALISED.max(0.6 + 0.4 * usual));
    }
    rule
}

/// Holds the vote. The meters that it shows to be dead go into `doubts`, and a stopped circuit's responses are emptied.
pub(crate) fn vote(
    readings: &mut Readings,
    measured: &[MeasuredSensor],
    rule: &RunRule,
    memory: Option<&mut GateMemory>,
    doubts: &mut Doubts,
) -> Running {
    let machine = Signs { readings, measured, circuit: None };
    // Power shows a stop at once. Without it, the first sign is that the pressures fall together.
    let last_ratio = memory.filter(|_| rule.peak_power.is_none()).map(|memory| &mut memory.pressure_ratio);
    let (work, mut tally, by_circuit) = poll(machine, rule, last_ratio);
    if let Some((power, peak)) = machine.get(Role::Power).zip(rule.peak_power) {
        // Between the two shares, fans and pumps alone could draw it.
        let least = |work: f32| NO_POWER.max(peak * if work < 0.0 { COMPRESSOR_POWER } else { IDLE_POWER });
        tally.cast(RunSign::Power, power.iter().zip(work).map(|(&power, work)| above(power, least(work))));
    }
    let state = |&votes: &f32| match votes {
        _ if votes.is_nan() && rule.has_signals => State::BadData,
        ..=0.0 => State::Off,
        _ => State::Normal,
    };
    let states: Vec<_> = tally.0.iter().map(state).collect();
    machine.dead(rule.peak_power, |row| states[row] == State::Normal, doubts);

    let (mut circuits, mut resting) = (vec![0; readings.rows], Vec::new());
    for (circuit, Tally(own)) in &by_circuit {
        let runs = |row: usize| states[row] == State::Normal && (own[row].is_nan() || own[row] > 0.0);
        Signs { circuit: Some(*circuit), ..machine }.dead(None, runs, doubts);
        circuits.iter_mut().enumerate().for_each(|(row, set)| *set |= u8::from(runs(row)) * bit(*circuit));
        let rows: Vec<_> = (0..readings.rows).filter(|&row| !runs(row)).collect();
        let is_response = |point: &Point| point.circuit == Some(*circuit) && point.role.part() == Part::Response;
        resting.push((readings.points().map(|(point, _)| point).filter(is_response).collect::<Vec<_>>(), rows));
    }
    for (points, rows) in resting {
        points.iter().for_each(|point| readings.empty(&point.to_string(), rows.iter().copied()));
    }
    Running { states, circuits }
}
