use rand::RngExt;
use subcool_hvac::Saturation;
use subcool_hvac::{EquipmentKind, Refrigerant};

use crate::random::Seed;

/// One machine at its rating point. Each is drawn around typical values for its kind.
#[derive(Debug)]
pub(crate) struct Design {
    pub kind: EquipmentKind,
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
    pub(crate) fn draw(kind: EquipmentKind, refrigerant: Refrigerant, seed: Seed) -> Self {
        let mut rng = seed.rng();
        let mut about = |typical: f64, spread: f64| typical + spread * rng.random_range(-1.0..1.0);
        let fluid = Saturation::of(refrigerant);
        let exchanger = |saturation: f64, entering: f64, effectiveness| Exchanger {
            saturation,
            difference: (saturation - entering).abs(),
            effectiveness,
        };
        match kind {
            EquipmentKind::Dx | EquipmentKind::Vrf => {
                let split = kind == EquipmentKind::Dx;
                Self {
                    kind,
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
            EquipmentKind::Chiller => Self {
                kind,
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
}
