use subcool_hvac::{Circuit, EquipmentKind, Metering, Point, Refrigerant, Role};

/// How a machine differs from the plainest of its kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    /// Cools only, with one circuit and an expansion valve. A chiller is water-cooled, with steady flows.
    #[default]
    Plain,
    /// A DX unit with a fixed orifice, whose superheat follows the charge and the weather.
    FixedOrifice,
    /// A DX or VRF unit that also heats and defrosts. For a chiller, an air-to-water heat pump that only heats.
    HeatPump,
    /// A water-cooled chiller whose chilled water flow follows the load.
    VariableFlow,
    /// An air-cooled chiller with two circuits, each with four staged fans.
    AirCooled,
}

/// A kind in one of its variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Machine {
    pub name: &'static str,
    pub kind: EquipmentKind,
    pub variant: Variant,
    pub refrigerant: Refrigerant,
}

pub(crate) const MACHINES: [Machine; 9] = {
    use EquipmentKind::*;
    use Refrigerant::*;
    use Variant::*;
    const fn machine(name: &'static str, kind: EquipmentKind, variant: Variant, refrigerant: Refrigerant) -> Machine {
        Machine { name, kind, variant, refrigerant }
    }
    [
        machine("dx", Dx, Plain, R410A),
        machine("orifice-dx", Dx, FixedOrifice, R410A),
        machine("heat-pump", Dx, HeatPump, R454B),
        machine("vrf", Vrf, Plain, R32),
        machine("vrf-heat-pump", Vrf, HeatPump, R32),
        machine("chiller", Chiller, Plain, R134a),
        machine("variable-flow-chiller", Chiller, VariableFlow, R1233zdE),
        machine("air-cooled-chiller", Chiller, AirCooled, R513A),
        machine("air-to-water", Chiller, HeatPump, R290),
    ]
};

impl Machine {
    /// `None` if the kind has no such variant.
    pub(crate) fn of(kind: EquipmentKind, variant: Variant) -> Option<Self> {
        MACHINES.into_iter().find(|it| (it.kind, it.variant) == (kind, variant))
    }

    pub(crate) fn carries_water(self) -> bool {
        self.kind == EquipmentKind::Chiller
    }

    pub(crate) fn is_water_cooled(self) -> bool {
        self.carries_water() && matches!(self.variant, Variant::Plain | Variant::VariableFlow)
    }

    pub(crate) fn heats(self) -> bool {
        self.variant == Variant::HeatPump
    }

    pub(crate) fn only_heats(self) -> bool {
        self.carries_water() && self.heats()
    }

    pub(crate) fn metering(self) -> Metering {
        if self.variant == Variant::FixedOrifice { Metering::Orifice } else { Metering::Valve }
    }

    /// The one circuit of most machines has no letter.
    pub(crate) fn circuits(self) -> Vec<Option<Circuit>> {
        if self.variant == Variant::AirCooled { (0..2).map(Circuit::new).collect() } else { vec![None] }
    }

    /// What its controller logs. Superheat, subcooling and approaches are left for the reader to derive.
    pub(crate) fn points(self) -> Vec<Point> {
        use Role::*;
        const GAUGES: [Role; 5] = [SuctionTemp, DischargeTemp, SuctionPressure, DischargePressure, LiquidLineTemp];
        let (on_circuit, shared): (&[Role], &[Role]) = match (self.kind, self.variant) {
            (EquipmentKind::Dx, _) => (&[], &[OutdoorTemp, ReturnAirTemp, SupplyAirTemp]),
            (EquipmentKind::Vrf, _) => {
                (&[], &[OutdoorTemp, ReturnAirTemp, SupplyAirTemp, CompressorSpeed, EevPosition])
            }
            (_, Variant::HeatPump) => (&[], &[OutdoorTemp, HwEnteringTemp, HwLeavingTemp, HwFlow, CompressorSpeed]),
            (_, Variant::AirCooled) => (
                &[RunStatus, CompressorSpeed, EevPosition, FansRunning],
                &[OutdoorTemp, ChwEnteringTemp, ChwLeavingTemp, ChwFlow],
            ),
            _ => (
                &[],
                &[
                    ChwEnteringTemp,
                    ChwLeavingTemp,
                    CwEnteringTemp,
                    CwLeavingTemp,
                    ChwFlow,
                    CwFlow,
                    OilSumpTemp,
                    OilFeedTemp,
                ],
            ),
        };
        let of_circuit = |circuit| GAUGES.iter().chain(on_circuit).map(move |&role| Point { circuit, role });
        let shared = shared.iter().copied().chain([Power, RunStatus]).chain(self.heats().then_some(Mode));
        self.circuits().into_iter().flat_map(of_circuit).chain(shared.map(Point::from)).collect()
    }
}
