use rand::RngExt;
use subcool_hvac::{EquipmentKind, Metering, Refrigerant, Saturation};

use crate::random::Seed;
use crate::variant::Machine;

/// One circuit at its rating point. Each is drawn around typical values for its kind.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Design {
    pub metering: Metering,
    pub fluid: &'static Saturation,
    /// Cooling, in kW.
    pub capacity: f64,
    /// The room air, or the leaving chilled water, that the controls aim for.
    pub setpoint: f64,
    pub evaporator: Exchanger,
    pub condenser: Exchanger,
    pub superheat: f64,
    /// Subcooling as a share of the most that the entering air or water could give.
    pub subcooler_effectiveness: f64,
    /// The share of the condenser's surface that lies under liquid.
    pub flooded_share: f64,
    /// The share of the charge that lies there, and that a leak takes first.
    pub liquid_reserve: f64,
    /// Isentropic.
    pub efficiency: f64,
    /// Fans, pumps and controls on the same meter as the compressor, as a share of its rated power.
    pub auxiliary_share: f64,
}

/// A heat exchanger at the rating point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exchanger {
    /// The temperature at which the refrigerant boils or condenses.
    pub saturation: f64,
    /// How far the entering air or water is from `saturation`, in K.
    pub difference: f64,
    /// The share of `difference` by which the air or water changes.
    pub effectiveness: f64,
}

impl Design {
    pub(crate) fn draw(machine: Machine, refrigerant: Refrigerant, seed: Seed) -> Self {
        let mut rng = seed.rng();
        let mut about = |typical: f64, spread: f64| typical + spread * rng.random_range(-1.0..1.0);
        let (fluid, metering) = (Saturation::of(refrigerant), machine.metering());
        let exchanger = |saturation: f64, entering: f64, effectiveness| Exchanger {
            saturation,
            difference: (saturation - entering).abs(),
            effectiveness,
        };
        match machine.kind {
            EquipmentKind::Dx | EquipmentKind::Vrf => {
                let split = machine.kind == EquipmentKind::Dx;
                Self {
                    metering,
                    fluid,
                    capacity: if split { about(20.0, 15.0) } else { about(45.0, 20.0) },
                    setpoint: about(24.0, 1.0),
                    evaporator: exchanger(about(8.0, 1.5), 26.0, about(0.72, 0.04)),
                    condenser: exchanger(about(48.0, 2.0), 35.0, about(0.6, 0.05)),
                    superheat: about(6.0, 1.5),
                    subcooler_effectiveness: about(0.47, 0.08),
                    flooded_share: about(0.12, 0.02),
                    liquid_reserve: if split { about(0.22, 0.03) } else { about(0.27, 0.03) },
                    efficiency: about(0.68, 0.03),
                    auxiliary_share: about(0.12, 0.03),
                }
            }
            EquipmentKind::Chiller if !machine.is_water_cooled() => Self {
                metering,
                fluid,
                capacity: if machine.only_heats() { about(11.0, 4.0) } else { about(250.0, 120.0) },
                setpoint: about(7.0, 0.7),
                evaporator: exchanger(about(3.0, 0.6), 12.2, about(0.58, 0.03)),
                condenser: exchanger(about(49.0, 1.5), 35.0, about(0.62, 0.04)),
                superheat: about(5.0, 1.0),
                subcooler_effectiveness: about(0.42, 0.06),
                flooded_share: about(0.12, 0.02),
                liquid_reserve: about(0.27, 0.03),
                efficiency: about(0.72, 0.03),
                auxiliary_share: if machine.only_heats() { about(0.03, 0.01) } else { about(0.09, 0.02) },
            },
            EquipmentKind::Chiller => Self {
                metering,
                fluid,
                capacity: about(700.0, 400.0),
                setpoint: about(7.0, 0.7),
                evaporator: exchanger(about(4.2, 0.4), 12.2, about(0.69, 0.03)),
                condenser: exchanger(about(37.7, 0.5), 29.4, about(0.66, 0.03)),
                superheat: about(1.8, 0.6),
                subcooler_effectiveness: about(0.45, 0.08),
                flooded_share: about(0.17, 0.02),
                liquid_reserve: about(0.33, 0.04),
                efficiency: about(0.74, 0.03),
                auxiliary_share: about(0.02, 0.01),
            },
        }
    }

    /// One copy of the design, as far from it as manufacture and commissioning leave a machine.
    pub(crate) fn as_built(mut self, seed: Seed) -> Self {
        let mut rng = seed.rng();
        let mut within = |tolerance: f64| tolerance * rng.random_range(-1.0..1.0);
        for (exchanger, outwards) in [(&mut self.evaporator, -1.0), (&mut self.condenser, 1.0)] {
            let wider = exchanger.difference * within(0.025);
            exchanger.saturation += outwards * wider;
            exchanger.difference += wider;
            exchanger.effectiveness *= 1.0 + within(0.02);
        }
        self.setpoint += within(0.7);
        self.superheat *= 1.0 + within(0.12);
        self.subcooler_effectiveness *= 1.0 + within(0.05);
        self.efficiency *= 1.0 + within(0.015);
        self
    }
}
