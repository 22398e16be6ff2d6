//! Points that are worked out from others.

use crate::Role::*;
use crate::{Circuit, Point, Role, Saturation};

/// The heat that warms a litre of water by 1 K, in kJ.
pub const WATER_HEAT: f64 = 4.19;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Formula {
    Dew,
    Bubble,
    /// A temperature less the dew point at a pressure.
    AboveDew,
    Difference,
    /// The heat in a flow of water with a change of temperature.
    Heat,
    Ratio,
}

/// A point takes its first formula whose inputs are there, and a measured one is left alone.
///
/// A blend boils over a range. Superheat counts from its dew point, and subcooling from its bubble point.
const RECIPES: [(Role, Formula, [Role; 2]); 13] = [
    (EvaporatingTemp, Formula::Dew, [SuctionPressure; 2]),
    (CondensingTemp, Formula::Bubble, [DischargePressure; 2]),
    (SuctionSuperheat, Formula::Difference, [SuctionTemp, EvaporatingTemp]),
    (DischargeSuperheat, Formula::AboveDew, [DischargeTemp, DischargePressure]),
    (DischargeSuperheat, Formula::Difference, [DischargeTemp, CondensingTemp]),
    (Subcooling, Formula::Difference, [CondensingTemp, LiquidLineTemp]),
    (LiquidLineTemp, Formula::Difference, [CondensingTemp, Subcooling]),
    (EvapApproach, Formula::Difference, [ChwLeavingTemp, EvaporatingTemp]),
    (CondApproach, Formula::Difference, [CondensingTemp, CwLeavingTemp]),
    (ChwDeltaT, Formula::Difference, [ChwEnteringTemp, ChwLeavingTemp]),
    (CwDeltaT, Formula::Difference, [CwLeavingTemp, CwEnteringTemp]),
    (Load, Formula::Heat, [ChwFlow, ChwDeltaT]),
    (Cop, Formula::Ratio, [Load, Power]),
];

/// How one point follows from two others.
#[derive(Clone, Copy, Debug)]
pub struct Derivation {
    pub point: Point,
    pub inputs: [Point; 2],
    formula: Formula,
    fluid: Option<&'static Saturation>,
}

impl Derivation {
    /// All that follows from `measured`, each after its inputs. Without a `fluid`, nothing follows from a pressure.
    pub fn all(measured: &[Point], fluid: Option<&'static Saturation>) -> Vec<Self> {
        let mut circuits: Vec<Option<Circuit>> = measured.iter().map(|point| point.circuit).chain([None]).collect();
        circuits.sort_unstable();
        circuits.dedup();
        let (mut known, mut all) = (measured.to_vec(), Vec::new());
        for (circuit, (role, formula, inputs)) in circuits.into_iter().flat_map(|it| RECIPES.map(|recipe| (it, recipe)))
        {
            let find = |role| [Point { circuit, role }, role.into()].into_iter().find(|point| known.contains(point));
            let (point, [Some(first), Some(second)]) = (Point { circuit, role }, inputs.map(find)) else { continue };
            let lacks_fluid = fluid.is_none() && matches!(formula, Formula::Dew | Formula::Bubble | Formula::AboveDew);
            // What follows from shared points alone belongs to the machine, and one circuit's power is not the load's.
            let is_own =
                if role == Cop { first.circuit == circuit } else { first.circuit.or(second.circuit) == circuit };
            if is_own && !lacks_fluid && !known.contains(&point) {
                known.push(point);
                all.push(Self { point, inputs: [first, second], formula, fluid });
            }
        }
        all
    }

    /// NaN where an input is.
    #[inline]
    pub fn apply(&self, first: f64, second: f64) -> f64 {
        let with_fluid =
            |property: fn(&Saturation, f64) -> f64, kpa| self.fluid.map_or(f64::NAN, |it| property(it, kpa));
        match self.formula {
            Formula::Dew => with_fluid(Saturation::dew_temp, first),
            Formula::Bubble => with_fluid(Saturation::bubble_temp, first),
            Formula::AboveDew => first - with_fluid(Saturation::dew_temp, second),
            Formula::Difference => first - second,
            Formula::Heat => WATER_HEAT * first * second,
            Formula::Ratio if second > 1e-3 => first / second,
            Formula::Ratio => f64::NAN,
        }
    }
}
