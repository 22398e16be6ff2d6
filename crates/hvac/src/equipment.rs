use strum::{Display, EnumString, VariantArray};

use crate::{Refrigerant, Role};

/// What is known about the machine that a table's readings came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Equipment {
    pub kind: Option<EquipmentKind>,
    pub refrigerant: Option<Refrigerant>,
    pub metering: Option<Metering>,
}

#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, Hash, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum EquipmentKind {
    /// A direct-expansion air conditioner: split, packaged or rooftop.
    Dx,
    /// A variable refrigerant flow system.
    Vrf,
    /// A machine that cools or heats water: a chiller, or an air-to-water heat pump.
    Chiller,
}

impl EquipmentKind {
    /// The kind that a machine's roles point to, if they point to any.
    pub fn of_roles(roles: impl IntoIterator<Item = Role>) -> Option<Self> {
        use Role::*;
        let roles: Vec<_> = roles.into_iter().collect();
        let any = |wanted: &[Role]| roles.iter().any(|role| wanted.contains(role));
        let water = [ChwEnteringTemp, ChwLeavingTemp, ChwFlow, CwEnteringTemp, CwLeavingTemp, CwFlow, EvapApproach];
        let air_or_gas =
            [ReturnAirTemp, SupplyAirTemp, SuctionTemp, SuctionPressure, EvaporatingTemp, SuctionSuperheat];
        if any(&water) || any(&[HwEnteringTemp, HwLeavingTemp, HwFlow]) {
            Some(Self::Chiller)
        } else if any(&[CompressorSpeed]) && any(&[EevPosition]) {
            Some(Self::Vrf)
        } else {
            let high_side = [DischargeTemp, DischargePressure, CondensingTemp, LiquidLineTemp, Subcooling];
            (any(&air_or_gas) || any(&high_side)).then_some(Self::Dx)
        }
    }
}

/// What lets the liquid into the evaporator. The same fault shows differently under each.
#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, Hash, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Metering {
    /// A thermostatic or electronic expansion valve, which holds the superheat.
    #[strum(to_string = "valve", serialize = "txv", serialize = "eev")]
    Valve,
    /// A fixed orifice or a capillary tube.
    #[strum(to_string = "orifice", serialize = "fixed_orifice", serialize = "capillary")]
    Orifice,
}
