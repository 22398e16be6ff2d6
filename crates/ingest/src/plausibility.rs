//! What a unit's readings say about mistakes in their mapping.

use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_hvac::Role::{self, *};
use subcool_hvac::{Circuit, EQUALISED, Point, Quantity, Saturation};
use subcool_table::Table;

use crate::report::SensorReport;

/// A mistake shows in nearly every row, so a few are enough.
const SAMPLE_ROWS: usize = 100;
const FEWEST_ROWS: usize = 3;
const NEARLY_ALL: f64 = 0.9;

/// Pairs whose first is the higher while a unit cools, and by how much they must be reversed to seem swapped.
const ORDERED: [(Role, Role, f64); 5] = [
    (ChwEnteringTemp, ChwLeavingTemp, 0.5),
    (CwLeavingTemp, CwEnteringTemp, 0.5),
    (DischargePressure, SuctionPressure, 100.0),
    (CondensingTemp, EvaporatingTemp, 5.0),
    (DischargeTemp, SuctionTemp, 15.0),
];

/// No running unit stays above these, however faulty.
const CEILINGS: [(Role, f64); 4] =
    [(SuctionSuperheat, 45.0), (Subcooling, 45.0), (SuctionPressure, 10_000.0), (DischargePressure, 20_000.0)];

/// A temperature that is mostly above these is not in °C.
const CELSIUS_CEILINGS: [(Role, f64); 9] = [
    (SuctionTemp, 40.0),
    (EvaporatingTemp, 30.0),
    (CondensingTemp, 70.0),
    (DischargeTemp, 135.0),
    (ChwLeavingTemp, 35.0),
    (ChwEnteringTemp, 40.0),
    (CwEnteringTemp, 55.0),
    (ReturnAirTemp, 50.0),
    (OutdoorTemp, 55.0),
];

/// No refrigerant condenses below this, in °C, while its compressor works.
const COLDEST_CONDENSING: f64 = -5.0;
/// Water that leaves warmer than this, in °C, and warmer than it came, is being heated.
const WARM_WATER: f64 = 25.0;
/// Air that leaves this much warmer than it came, in K, is being heated.
const WARMED_AIR: f64 = 5.0;

/// Refuses a table in the product's names whose readings cannot be in its units, or whose sensors seem swapped.
pub fn check_readings(table: &Table) -> Result<()> {
    let report = |(point, _): (Point, _)| {
        let name = point.to_string();
        SensorReport { header: name.clone(), name, point: Some(point), ..SensorReport::default() }
    };
    let Doubts { wrong_units, implausible, .. } = doubts(table, &table.points().map(report).collect_vec());
    if wrong_units.is_empty() && implausible.is_empty() {
        return Ok(());
    }
    let doubts = wrong_units.iter().chain(&implausible).join(";\n");
    Err(Error::invalid(format!("mapping error: {doubts}\nSend °C, K, kPa absolute, L/s and kW.")).on_field("rows"))
}

#[derive(Default)]
pub(crate) struct Doubts {
    pub wrong_units: Vec<String>,
    /// A sensor or a machine that fails can give these too.
    pub implausible: Vec<String>,
    /// Whether the unit ran enough for a mistake to show.
    pub has_run: bool,
}

pub(crate) fn doubts(table: &Table, sensors: &[SensorReport]) -> Doubts {
    let points =
        sensors.iter().filter_map(|it| Some((it.point?, it, &table.numbers(&it.name).ok()?[..]))).collect_vec();
    let circuits = points.iter().filter_map(|(point, ..)| point.circuit).sorted_unstable().dedup().collect_vec();
    let fluid = table.equipment().refrigerant.map(Saturation::of);
    let mut doubts = Doubts::default();
    for circuit in circuits.iter().copied().map(Some).chain(circuits.is_empty().then_some(None)) {
        // An odd step is less likely to keep pace with a unit's cycles.
        let rows = (0..table.rows()).step_by((table.rows() / SAMPLE_ROWS) | 1).collect();
        let sample = Sample { points: &points, circuit, rows }.while_cooling();
        doubts.has_run |= sample.rows.len() >= FEWEST_ROWS;
        doubts.wrong_units.extend(sample.not_celsius());
        doubts.implausible.extend(sample.swapped().chain(sample.too_high()));
        doubts.implausible.extend(fluid.and_then(|fluid| sample.not_kilopascals(fluid)));
    }
    let is_temperature = |sensor: &&SensorReport| sensor.role().map(Role::quantity) == Some(Quantity::Temperature);
    if sensors.iter().filter(is_temperature).any(|sensor| sensor.source_unit == "°F") {
        let is_thermal =
            |role: Role| matches!(role.quantity(), Quantity::Temperature | Quantity::TemperatureDifference);
        let unstated = sensors.iter().filter(|it| it.unit_is_assumed && it.role().is_some_and(is_thermal));
        doubts.wrong_units.extend(unstated.map(may_be_fahrenheit));
    }
    if !doubts.wrong_units.is_empty() {
        let flows =
            sensors.iter().filter(|it| it.unit_is_assumed && it.role().map(Role::quantity) == Some(Quantity::Flow));
        doubts.wrong_units.extend(flows.map(|flow| format!("{} has no unit, and may then be in gpm", flow.title())));
    }
    for list in [&mut doubts.wrong_units, &mut doubts.implausible] {
        *list = list.drain(..).unique().collect();
    }
    doubts
}

fn may_be_fahrenheit(sensor: &SensorReport) -> String {
    format!("{} has no unit and may be in °F; give its unit in a profile", sensor.title())
}

/// Some rows of one circuit, and of what it shares with the others.
struct Sample<'a> {
    points: &'a [(Point, &'a SensorReport, &'a [f64])],
    circuit: Option<Circuit>,
    rows: Vec<usize>,
}

impl<'a> Sample<'a> {
    fn find(&self, role: Role) -> Option<(&'a SensorReport, &'a [f64])> {
        let on = |circuit| self.points.iter().find(|(point, ..)| *point == Point { circuit, role });
        on(self.circuit).or_else(|| on(None)).map(|&(_, sensor, readings)| (sensor, readings))
    }

    /// Keeps the rows in which nothing says that the unit is stopped or not cooling.
    fn while_cooling(mut self) -> Self {
        for role in [RunStatus, CompressorsRunning, CompressorSpeed] {
            self.drop_where([role], |[running]| running <= 0.0);
        }
        if let Some((_, power)) = self.find(Power) {
            let known = self.rows.iter().map(|&row| power[row]).filter(|it| !it.is_nan());
            let known = known.sorted_unstable_by(f64::total_cmp).collect_vec();
            let high = known.get(known.len() * 9 / 10).copied().unwrap_or(0.0);
            self.drop_where([Power], |[power]| power <= 0.3 * high);
        }
        let cool = subcool_hvac::Mode::Cool;
        self.drop_where([Mode], |[code]| subcool_hvac::Mode::of_code(code).is_some_and(|mode| mode != cool));
        self.drop_where([SuctionPressure, DischargePressure], |[low, high]| (0.9..EQUALISED).contains(&(high / low)));
        for pair in [[ChwEnteringTemp, ChwLeavingTemp], [HwEnteringTemp, HwLeavingTemp]] {
            self.drop_where(pair, |[entering, leaving]| leaving > entering.max(WARM_WATER));
        }
        self.drop_where([ReturnAirTemp, SupplyAirTemp], |[entering, leaving]| leaving > entering + WARMED_AIR);
        self
    }

    fn drop_where<const N: usize>(&mut self, roles: [Role; N], holds: impl Fn([f64; N]) -> bool) {
        let columns = roles.map(|role| self.find(role).map_or(&[][..], |(_, readings)| readings));
        if columns.iter().all(|readings| !readings.is_empty()) {
            self.rows.retain(|&row| !holds(columns.map(|readings| readings[row])));
        }
    }

    /// Whether `value` is above `limit` in `share` of the rows.
    fn is_above(&self, share: f64, limit: f64, value: impl Fn(usize) -> f64) -> bool {
        let known = self.rows.iter().map(|&row| value(row)).filter(|value| !value.is_nan());
        let (count, above) = known.fold((0, 0), |(count, above), value| (count + 1, above + u32::from(value > limit)));
        count >= FEWEST_ROWS && f64::from(above) >= share * count as f64
    }

    fn swapped(&self) -> impl Iterator<Item = String> {
        ORDERED.into_iter().filter_map(|(high, low, margin)| {
            let ((high, highs), (low, lows)) = self.find(high).zip(self.find(low))?;
            self.is_above(NEARLY_ALL, margin, |row| lows[row] - highs[row]).then(|| {
                format!("{} is below {} whenever the unit runs, so they seem swapped", high.title(), low.title())
            })
        })
    }

    fn too_high(&self) -> impl Iterator<Item = String> {
        CEILINGS.into_iter().filter_map(|(role, ceiling)| {
            let ((sensor, readings), unit) = (self.find(role)?, role.quantity().unit());
            self.is_above(NEARLY_ALL, ceiling, |row| readings[row])
                .then(|| format!("{} stays above {ceiling} {unit}, so its column or unit seems wrong", sensor.title()))
        })
    }

    /// Where °C is stated or implied by the name, one hot sensor may have failed, so most of them must be hot.
    fn not_celsius(&self) -> Vec<String> {
        let heat = |(role, limit)| self.find(role).map(|(it, temps)| (it, self.is_above(0.5, limit, |row| temps[row])));
        let sensors = CELSIUS_CEILINGS.into_iter().filter_map(heat).collect_vec();
        let hot = sensors.iter().filter(|(_, is_hot)| *is_hot).map(|(sensor, _)| *sensor).collect_vec();
        if hot.iter().any(|sensor| sensor.unit_is_assumed) {
            return hot.into_iter().filter(|sensor| sensor.unit_is_assumed).map(may_be_fahrenheit).collect();
        }
        let doubt = || format!("{} are too high for °C, and may be in °F", hot.iter().map(|it| it.title()).join(", "));
        Vec::from_iter((hot.len() > 1 && 2 * hot.len() > sensors.len()).then(doubt))
    }

    fn not_kilopascals(&self, fluid: &Saturation) -> Option<String> {
        let ((sensor, discharge), _) = self.find(DischargePressure).zip(self.find(SuctionPressure))?;
        let lowest = fluid.bubble_pressure(COLDEST_CONDENSING);
        self.is_above(NEARLY_ALL, 0.0, |row| lowest - discharge[row]).then(|| {
            format!(
                "{} stays below {lowest:.0} kPa while the unit runs, too low for its refrigerant; it may be in psi or bar",
                sensor.title()
            )
        })
    }
}
