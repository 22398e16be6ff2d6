//! Checks that need no model: of the instruments, and of the limits that any machine keeps to.

use serde::{Deserialize, Serialize};
use subcool_core::SENSOR_FAULT;
use subcool_hvac::{Circuit, Metering, Part, Point, Quantity, Role};

use crate::hours::Hours;
use crate::layout::{Layout, Sink};
use crate::tuning::{HOLD, THRESHOLD};
use crate::{Level, Trend};

/// A sensor is frozen once it has held a value for this many settled hours, and this many times its usual longest.
const FROZEN: (f64, f64) = (4.0, 5.0);
/// A reading must have swung by this many K, and this many times as far as usual, to be hunting.
const HUNTING: (f64, f64) = (0.5, 4.0);

/// What one check made of a day.
#[derive(Clone, Debug)]
pub(crate) struct Check {
    /// Tells it from the unit's other checks.
    pub name: String,
    /// From 1 up it has failed. Under `HOLD` it has passed.
    pub strength: f64,
    /// The hours that it rests on.
    pub hours: f64,
    pub failure: Failure,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Failure {
    pub fault: &'static str,
    pub circuit: Option<Circuit>,
    pub point: Option<Point>,
    pub confidence: f64,
    pub description: String,
    pub check_first: &'static str,
    pub sign: Option<String>,
    pub symptom: Option<Level>,
}

impl Check {
    pub(crate) fn of_instrument(
        test: &str,
        point: Point,
        strength: f64,
        hours: f64,
        sign: impl FnOnce() -> String,
    ) -> Self {
        let mut failure = Failure {
            fault: SENSOR_FAULT,
            circuit: point.circuit,
            point: Some(point),
            confidence: 0.95,
            ..Failure::default()
        };
        if strength >= HOLD {
            failure.description = format!("a failed reading of {}", point.words());
            failure.check_first =
                "Compare the point with a hand-held instrument, and check its wiring, input and scaling.";
            failure.sign = Some(sign());
        }
        Self { name: format!("{test} {point}"), strength, hours, failure }
    }
}

/// How one measured point usually moves.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Habits {
    days: u32,
    /// In settled hours: its usual longest hold, and its present one.
    usual_hold: f64,
    hold: f64,
    last_mean: f32,
    usual_swing: f64,
    swing_days: u32,
}

impl Habits {
    /// Checks that the point is neither dead nor frozen on a day with `settled` hours, and learns from it if so.
    pub(crate) fn check_alive(&mut self, point: Point, trend: &Trend, settled: f64) -> Option<Check> {
        let (held, dead) = (f64::from(trend.held) / 3600.0, f64::from(trend.dead) / 3600.0);
        let check = |strength, hours, sign: &str| {
            Some(Check::of_instrument("alive", point, strength, hours, || {
                format!("the reading of {} {sign}", point.words())
            }))
        };
        if dead > 0.0 {
            return check(2.0, dead, "cannot be true of a machine that runs");
        }
        let last = *trend.means.iter().rfind(|mean| !mean.is_nan())?;
        if point.role.part() == Part::Control || point.role.quantity() == Quantity::Unitless {
            return check(0.0, settled, "");
        }
        let goes_on = trend.means.iter().all(|&mean| mean == self.last_mean || mean.is_nan());
        (self.hold, self.last_mean) = (if goes_on { self.hold + held } else { held }, last);
        // Subcooling that has run out rests at 0, and says so truly.
        let is_on_floor = last == 0.0 && point.role.quantity() == Quantity::TemperatureDifference;
        if self.days >= 2 && !is_on_floor && self.hold >= FROZEN.0.max(FROZEN.1 * self.usual_hold) {
            return check(2.0, held, "has stopped changing");
        }
        // It rises at once and falls slowly: a reading that its controls hold is quiet for days on end.
        self.usual_hold = if self.days < 7 {
            self.usual_hold.max(self.hold)
        } else {
            (0.99 * self.usual_hold).max(self.hold.min(1.2 * self.usual_hold))
        };
        self.days += 1;
        check(0.0, settled, "").filter(|_| held < 0.5 * settled)
    }

    /// Checks that the suction temperature is as steady as it was, as it is not under a valve that hunts.
    pub(crate) fn check_steady(&mut self, point: Point, trend: &Trend, settled: f64) -> Option<Check> {
        let swing = Some(f64::from(trend.swing)).filter(|it| point.role == Role::SuctionTemp && !it.is_nan())?;
        let strength =
            if self.swing_days < 3 { 0.0 } else { 1.4 * swing / HUNTING.0.max(HUNTING.1 * self.usual_swing) };
        if strength < 1.0 {
            self.swing_days += 1;
            self.usual_swing += (swing - self.usual_swing) / f64::from(self.swing_days.min(30));
        }
        let failure = Failure {
            fault: subcool_core::UNKNOWN,
            circuit: point.circuit,
            check_first: "Watch the expansion valve for hunting, and check its sensor or bulb.",
            sign: Some(format!("there is more fluctuation than usual in {}", point.words())),
            ..Failure::default()
        };
        Some(Check { name: format!("steady {point}"), strength, hours: settled, failure })
    }
}

/// Vapour is never colder, nor liquid warmer, than its saturation temperature. `knows_fluid` says that this is no guess.
pub(crate) fn of_saturation(hours: &Hours, knows_fluid: bool) -> Vec<Check> {
    /// Each margin from saturation, its thermometer, and the K below 0 that the errors of two sensors can explain.
    /// Discharge gas is always well above it.
    const MARGINS: [(Role, Role, f64); 3] = [
        (Role::DischargeSuperheat, Role::DischargeTemp, 0.0),
        (Role::SuctionSuperheat, Role::SuctionTemp, 3.0),
        (Role::Subcooling, Role::LiquidLineTemp, 3.0),
    ];
    let check = |(circuit, (margin, thermometer, slack)): (Option<Circuit>, (Role, Role, f64))| {
        let measured = |role| hours.measured_points().find(|it| *it == Point { circuit, role });
        let point = measured(margin).or(measured(thermometer).filter(|_| knows_fluid))?;
        let (level, settled) = (hours.usual(circuit, margin)?, hours.running(circuit).map(|it| hours.weight(it)).sum());
        let sign = || format!("the {} reads below zero, which cannot be", Point { circuit, role: margin }.words());
        Some(Check::of_instrument("saturation", point, (1.0 - 0.2 * (level + slack)).min(1.5), settled, sign))
    };
    let circuits = crate::hours::circuits(hours.measured_points());
    circuits.into_iter().flat_map(|circuit| MARGINS.map(|margin| (circuit, margin))).filter_map(check).collect()
}

/// The limits that a cooling circuit keeps to whatever its make.
pub(crate) fn limits(
    hours: &Hours,
    circuit: Option<Circuit>,
    layout: &Layout,
    metering: Option<Metering>,
    settled: f64,
) -> Vec<Check> {
    let usual = |role| hours.usual(circuit, role);
    let (subcooling, superheat) = (usual(Role::Subcooling), usual(Role::SuctionSuperheat));
    let above_air =
        usual(Role::CondensingTemp).zip(usual(Role::OutdoorTemp).filter(|&it| it > 20.0)).map(|(head, air)| head - air);
    let has_lift =
        usual(Role::CondensingTemp).zip(usual(Role::EvaporatingTemp)).is_some_and(|(high, low)| high - low > 20.0);
    let mut checks = Vec::new();
    let mut check = |fault, role: Role, measured: Option<f64>, (sound, limit): (f64, f64), words: [&'static str; 2]| {
        let Some(measured) = measured else { return };
        let point = Point { circuit, role };
        let (measured, expected, deviation) =
            (measured as f32, sound as f32, ((limit - sound).abs() / THRESHOLD) as f32);
        let failure = Failure {
            fault,
            circuit,
            confidence: 0.75,
            description: words[0].to_owned(),
            check_first: words[1],
            symptom: Some(Level { sensor: point.to_string(), measured, expected, deviation }),
            ..Failure::default()
        };
        let strength = (f64::from(measured) - sound) / (limit - sound);
        checks.push(Check {
            name: format!("limit {fault} {point}"),
            strength: strength.min(1.5),
            hours: settled,
            failure,
        });
    };
    // A flooded chiller may have no subcooler, and behind an orifice subcooling comes and goes. So both need a starved
    // evaporator as well.
    let is_starved =
        superheat.is_some_and(|superheat| superheat > if metering == Some(Metering::Valve) { 12.0 } else { 20.0 });
    let needs_subcooling = layout.sink == Sink::Air && metering == Some(Metering::Valve);
    let short = subcooling.filter(|&it| has_lift && (is_starved || needs_subcooling || it > 2.5));
    check(
        "refrigerant_leak",
        Role::Subcooling,
        short,
        (4.0, 0.7),
        ["too little refrigerant", "Search for leaks, then weigh the charge."],
    );
    let fouled = ["a fouled condenser", "Inspect and clean the condenser, and check its fans or water treatment."];
    match layout.sink {
        // New tubes keep within 1 to 3 K of the leaving water, and a coil within 8 to 17 K of the air.
        Sink::Water => check("condenser_fouling", Role::CondApproach, usual(Role::CondApproach), (2.0, 7.0), fouled),
        Sink::Air => {
            let air = usual(Role::OutdoorTemp).unwrap_or(0.0);
            check(
                "condenser_fouling",
                Role::CondensingTemp,
                above_air.map(|it| air + it),
                (air + 14.0, air + 26.0),
                fouled,
            );
        }
    }
    checks
}

/// Sets aside the points that `checks` have failed, and says whether there was any.
pub(crate) fn set_failed_aside(hours: &mut Hours, checks: &[Check]) -> bool {
    let failed = checks.iter().filter(|check| check.strength >= 1.0).filter_map(|check| check.failure.point);
    failed.map(|point| hours.set_aside(point)).count() > 0
}
