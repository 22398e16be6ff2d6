use subcool_core::{Error, Millis, Result};
use subcool_hvac::{Circuit, EquipmentKind, Point, Role};

/// What is wrong with a machine, and how badly once the fault has fully developed.
///
/// A heat pump's outdoor coil counts as its condenser in either mode, and the indoor one as its evaporator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    /// The refrigerant charge as a share of the right one, from 0.5 to 1.5.
    Charge(f64),
    /// The share of the condenser's conductance that is lost, up to 0.7. Dirt also blocks some of the flow.
    CondenserFouling(f64),
    /// The pressure of trapped air as a share of the design condensing pressure, up to 0.3.
    NonCondensables(f64),
    /// The surplus as a share of the right oil charge, up to 1.
    ExcessOil(f64),
    /// The share of the condenser's water or air flow that is lost, up to 0.7.
    LowCondenserFlow(f64),
    /// The share of the evaporator's water or air flow that is lost, up to 0.7.
    LowEvaporatorFlow(f64),
    /// The share of the compressed gas that leaks back to the suction side, up to 0.5.
    CompressorWear(f64),
    /// The share of the liquid line's passage that is blocked, up to 0.7. A valve makes up for about the first 0.25.
    LiquidLineRestriction(f64),
    /// A hunting expansion valve, up to 2. At 1 the refrigerant flow swings by about 15%.
    Fluctuation(f64),
    /// The sensor repeats the reading that it had at the onset.
    FrozenSensor(Role),
    /// The sensor reads too high by this much, in its own unit.
    DriftingSensor(Role, f64),
    /// The sensor reads this many times the truth. At 0 it is dead.
    RescaledSensor(Role, f64),
}

impl Defect {
    /// The built-in fault name that a right diagnosis gives. Fluctuation has none of its own.
    pub fn name(self, kind: EquipmentKind) -> &'static str {
        let water_cooled = kind == EquipmentKind::Chiller;
        match self {
            Self::Charge(charge) if charge < 1.0 => "refrigerant_leak",
            Self::Charge(_) => "refrigerant_overcharge",
            Self::LowCondenserFlow(_) if water_cooled => "low_condenser_flow",
            Self::CondenserFouling(_) | Self::LowCondenserFlow(_) => "condenser_fouling",
            Self::NonCondensables(_) => "non_condensables",
            Self::ExcessOil(_) => "excess_oil",
            Self::LowEvaporatorFlow(_) if water_cooled => "low_evaporator_flow",
            Self::LowEvaporatorFlow(_) => "low_evaporator_airflow",
            Self::CompressorWear(_) => "compressor_wear",
            Self::LiquidLineRestriction(_) => "liquid_line_restriction",
            Self::Fluctuation(_) => "unknown",
            Self::FrozenSensor(_) | Self::DriftingSensor(..) | Self::RescaledSensor(..) => "sensor_fault",
        }
    }

    /// The sensor that has failed, if the machine itself is sound.
    pub fn sensor(self) -> Option<Role> {
        match self {
            Self::FrozenSensor(role) | Self::DriftingSensor(role, _) | Self::RescaledSensor(role, _) => Some(role),
            _ => None,
        }
    }

    /// The defect and its severity in plain words.
    pub fn describe(self) -> String {
        let percent = |share: f64| format!("{:.0}%", share * 100.0);
        match self {
            Self::Charge(charge) => format!("charge at {}", percent(charge)),
            Self::CondenserFouling(lost) => format!("condenser conductance down {}", percent(lost)),
            Self::NonCondensables(air) => format!("trapped air adds {} to the head pressure", percent(air)),
            Self::ExcessOil(surplus) => format!("{} too much oil", percent(surplus)),
            Self::LowCondenserFlow(lost) => format!("condenser flow down {}", percent(lost)),
            Self::LowEvaporatorFlow(lost) => format!("evaporator flow down {}", percent(lost)),
            Self::CompressorWear(leak) => format!("{} of the compressed gas leaks back", percent(leak)),
            Self::LiquidLineRestriction(blocked) => format!("{} of the liquid line is blocked", percent(blocked)),
            Self::Fluctuation(hunting) => format!("a hunting valve swings the flow by {}", percent(SWING * hunting)),
            Self::FrozenSensor(role) => format!("{role} is frozen"),
            Self::DriftingSensor(role, error) => format!("{role} is off by {error:+.1} {}", role.quantity().unit()),
            Self::RescaledSensor(role, factor) => format!("{role} reads {} of the truth", percent(factor)),
        }
    }

    fn is_covered(self) -> bool {
        match self {
            Self::Charge(charge) => (0.5..=1.5).contains(&charge),
            Self::CondenserFouling(lost)
            | Self::LowCondenserFlow(lost)
            | Self::LowEvaporatorFlow(lost)
            | Self::LiquidLineRestriction(lost) => (0.0..=0.7).contains(&lost),
            Self::NonCondensables(air) => (0.0..=0.3).contains(&air),
            Self::ExcessOil(surplus) => (0.0..=1.0).contains(&surplus),
            Self::CompressorWear(leak) => (0.0..=0.5).contains(&leak),
            Self::Fluctuation(hunting) => (0.0..=2.0).contains(&hunting),
            Self::FrozenSensor(_) => true,
            Self::DriftingSensor(_, error) | Self::RescaledSensor(_, error) => error.is_finite(),
        }
    }
}

/// How far the refrigerant flow swings at a fluctuation of 1.
pub(crate) const SWING: f64 = 0.15;

/// A defect's course over time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    pub defect: Defect,
    pub onset: Millis,
    /// How long the defect takes to grow evenly from nothing to its full severity.
    pub ramp: Millis,
    pub repair: Option<Millis>,
    /// `None` for all of the machine's circuits.
    pub circuit: Option<Circuit>,
}

impl Fault {
    /// A fault that appears at once and stays. With an `onset` before the log starts, the unit is born with it.
    pub fn new(defect: Defect, onset: Millis) -> Self {
        Self { defect, onset, ramp: 0, repair: None, circuit: None }
    }

    #[must_use]
    pub fn over(self, ramp: Millis) -> Self {
        Self { ramp, ..self }
    }

    #[must_use]
    pub fn repaired_at(self, repair: Millis) -> Self {
        Self { repair: Some(repair), ..self }
    }

    pub(crate) fn reaches(&self, circuit: Option<Circuit>) -> bool {
        self.circuit.is_none() || self.circuit == circuit
    }

    /// Refuses a severity that the model does not cover, and a sensor or circuit that is not among the `fitted` points.
    pub(crate) fn check(&self, fitted: &[Point]) -> Result<()> {
        let is_struck =
            |it: &Point| self.reaches(it.circuit) && self.defect.sensor().is_none_or(|role| role == it.role);
        // The circuits share the building's water.
        let is_shared = matches!(self.defect, Defect::LowEvaporatorFlow(_)) && self.circuit.is_some();
        if self.defect.is_covered() && fitted.iter().any(is_struck) && !is_shared {
            return Ok(());
        }
        let place = self.circuit.map(|it| format!(" on circuit {}", it.letter())).unwrap_or_default();
        Err(Error::invalid(format!("this unit cannot simulate: {}{place}", self.defect.describe())))
    }

    /// How far the fault has developed, from 0 to 1, while it is present.
    pub(crate) fn progress(&self, time: Millis) -> Option<f64> {
        let present = time >= self.onset && self.repair.is_none_or(|repair| time < repair);
        let age = time.saturating_sub(self.onset);
        present.then(|| if age >= self.ramp { 1.0 } else { age as f64 / self.ramp as f64 })
    }
}

/// The machine's physical state at one instant, on the scales of [`Defect`]. The default is a machine as new.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Health {
    /// Negative after a leak.
    pub surplus_charge: f64,
    pub fouling: f64,
    pub trapped_air: f64,
    pub surplus_oil: f64,
    pub condenser_flow_lost: f64,
    pub evaporator_flow_lost: f64,
    pub back_leak: f64,
    pub restriction: f64,
    pub hunting: f64,
}

impl Health {
    /// Of two faults that act on one property, the later in `faults` counts.
    pub(crate) fn at(time: Millis, faults: &[Fault], circuit: Option<Circuit>) -> Self {
        let mut health = Self::default();
        for fault in faults.iter().filter(|fault| fault.reaches(circuit)) {
            let Some(progress) = fault.progress(time) else { continue };
            let (property, severity) = match fault.defect {
                Defect::Charge(charge) => (&mut health.surplus_charge, charge - 1.0),
                Defect::CondenserFouling(lost) => (&mut health.fouling, lost),
                Defect::NonCondensables(air) => (&mut health.trapped_air, air),
                Defect::ExcessOil(surplus) => (&mut health.surplus_oil, surplus),
                Defect::LowCondenserFlow(lost) => (&mut health.condenser_flow_lost, lost),
                Defect::LowEvaporatorFlow(lost) => (&mut health.evaporator_flow_lost, lost),
                Defect::CompressorWear(leak) => (&mut health.back_leak, leak),
                Defect::LiquidLineRestriction(blocked) => (&mut health.restriction, blocked),
                Defect::Fluctuation(hunting) => (&mut health.hunting, hunting),
                Defect::FrozenSensor(_) | Defect::DriftingSensor(..) | Defect::RescaledSensor(..) => continue,
            };
            *property = progress * severity;
        }
        health
    }
}
