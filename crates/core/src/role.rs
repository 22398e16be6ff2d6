use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// What a sensor measures on a vapour-compression machine. A column named after a role has that role.
#[derive(
    Clone,
    Copy,
    Debug,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    SuctionTemp,
    DischargeTemp,
    SuctionPressure,
    DischargePressure,
    EvaporatingTemp,
    CondensingTemp,
    LiquidLineTemp,
    Subcooling,
    SuctionSuperheat,
    DischargeSuperheat,
    ChwEnteringTemp,
    ChwLeavingTemp,
    CwEnteringTemp,
    CwLeavingTemp,
    ChwFlow,
    CwFlow,
    EvapApproach,
    CondApproach,
    OutdoorTemp,
    ReturnAirTemp,
    SupplyAirTemp,
    Power,
    RunStatus,
    Mode,
    CompressorSpeed,
    EevPosition,
    OilSumpTemp,
    OilFeedTemp,
}

impl Role {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn quantity(self) -> Quantity {
        use Role::*;
        match self {
            SuctionTemp | DischargeTemp | EvaporatingTemp | CondensingTemp | LiquidLineTemp | ChwEnteringTemp
            | ChwLeavingTemp | CwEnteringTemp | CwLeavingTemp | OutdoorTemp | ReturnAirTemp | SupplyAirTemp
            | OilSumpTemp | OilFeedTemp => Quantity::Temperature,
            Subcooling | SuctionSuperheat | DischargeSuperheat | EvapApproach | CondApproach => {
                Quantity::TemperatureDifference
            }
            SuctionPressure | DischargePressure => Quantity::Pressure,
            ChwFlow | CwFlow => Quantity::Flow,
            Power => Quantity::Power,
            RunStatus | Mode | CompressorSpeed | EevPosition => Quantity::Unitless,
        }
    }
}

/// A physical quantity, which has one unit everywhere inside the product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
pub enum Quantity {
    Temperature,
    TemperatureDifference,
    Pressure,
    Flow,
    Power,
    /// A code, or a reading on the machine's own scale.
    Unitless,
}

impl Quantity {
    /// The unit used inside the product. Pressures are absolute.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Temperature => "°C",
            Self::TemperatureDifference => "K",
            Self::Pressure => "kPa",
            Self::Flow => "L/s",
            Self::Power => "kW",
            Self::Unitless => "",
        }
    }
}
