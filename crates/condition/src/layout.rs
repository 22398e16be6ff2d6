//! Which of a circuit's points stand for its conditions, and which are evidence.

use serde::{Deserialize, Serialize};
use subcool_hvac::{Circuit, EquipmentKind, Point, Role};

use crate::Day;
use crate::hours::{Hours, circuits};

/// With fewer responses than this, a fault cannot be told from a sensor's error.
const MIN_RESPONSES: usize = 2;

/// What takes the condenser's heat.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub(crate) enum Sink {
    Water,
    Air,
}

/// A role, in a form that can be stored. State is only ever read by the release that wrote it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub(crate) struct Key(u8);

impl Key {
    fn of(role: Role) -> Self {
        Self(role as u8)
    }

    pub(crate) fn role(self) -> Role {
        <Role as strum::VariantArray>::VARIANTS[usize::from(self.0)]
    }
}

/// Circuits with equal layouts can be compared with each other.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Layout {
    pub heats: bool,
    pub sink: Sink,
    /// Whether it cools or heats water, not air.
    pub serves_water: bool,
    pub refrigerant: String,
    /// The load, the temperature outdoors, that indoors, and a fan or pump that is varied on purpose.
    pub drivers: [Option<Key>; 4],
    pub responses: Vec<Key>,
    /// Sensors with no role that the user's patterns name. They follow the responses.
    pub plain: Vec<String>,
}

/// The roles that are evidence, unless they stand for a condition.
const RESPONSES: [Role; 19] = {
    use Role::*;
    [
        Subcooling,
        SuctionSuperheat,
        CondApproach,
        CondensingTemp,
        EvaporatingTemp,
        EvapApproach,
        DischargeSuperheat,
        DischargeTemp,
        SuctionTemp,
        LiquidLineTemp,
        SupplyAirTemp,
        Power,
        CwDeltaT,
        CwFlow,
        ChwFlow,
        HwFlow,
        EevPosition,
        OilSumpTemp,
        OilFeedTemp,
    ]
};

pub(crate) const LOAD: usize = 0;
pub(crate) const OUTER: usize = 1;
pub(crate) const INNER: usize = 2;
pub(crate) const FAN: usize = 3;

/// Whether the unit has enough roles to be judged by its physics.
pub fn can_follow(day: &Day) -> bool {
    let mut hours = Hours::measured(day);
    // Any refrigerant allows the same points.
    hours.derive(Some(subcool_hvac::Refrigerant::R134a));
    circuits(hours.measured_points()).into_iter().any(|circuit| {
        let layout = Layout::choose(&hours, circuit, false, false, |point| hours.exactly(point).is_some());
        layout.is_usable()
    })
}

impl Layout {
    /// `varies_flow` makes the condenser's flow a control. `is_there` says whether a point has readings.
    pub(crate) fn choose(
        hours: &Hours,
        circuit: Option<Circuit>,
        heats: bool,
        varies_flow: bool,
        is_there: impl Fn(Point) -> bool,
    ) -> Self {
        use Role::*;
        let is_own = |role| is_there(Point { circuit, role });
        let first = |roles: &[Role]| roles.iter().copied().find(|&role| is_own(role) || is_there(role.into()));
        let first_own = |roles: &[Role]| roles.iter().copied().find(|&role| is_own(role));
        let kind =
            hours.day.kind.parse().ok().or_else(|| EquipmentKind::of_roles(hours.measured_points().map(|it| it.role)));
        let serves_water = kind == Some(EquipmentKind::Chiller);

        let load = match kind {
            Some(EquipmentKind::Chiller) if circuit.is_none() && !heats => {
                first(&[Load, LoadPercent, CompressorSpeed, ChwDeltaT, CompressorsRunning, Power])
            }
            Some(EquipmentKind::Dx) | None => first_own(&[CompressorSpeed, LoadPercent, CompressorsRunning]),
            Some(_) => first_own(&[CompressorSpeed, LoadPercent, CompressorsRunning, Power]).or(first(&[
                Load,
                LoadPercent,
                ChwDeltaT,
            ])),
        };
        // With no sensor outdoors, the pressure on that side stands for the weather.
        let outer =
            first(&[CwEnteringTemp, OutdoorTemp, CwLeavingTemp, if heats { EvaporatingTemp } else { CondensingTemp }]);
        let inner = match (serves_water, heats) {
            (false, _) => first(&[ReturnAirTemp]),
            (true, true) => first(&[HwEnteringTemp, HwLeavingTemp, ChwEnteringTemp, ChwLeavingTemp]),
            // One circuit of several meets the entering water, whatever the others make of it.
            (true, false) if circuit.is_some() => first(&[ChwEnteringTemp, ChwLeavingTemp]),
            (true, false) => first(&[ChwLeavingTemp, ChwEnteringTemp]),
        };
        let fan = first(&[FansRunning, FanSpeed]).or(first(&[CwFlow]).filter(|_| varies_flow));
        let drivers = [load, outer, inner, fan];

        let is_evidence = |role: &Role| match role {
            _ if drivers.contains(&Some(*role)) => false,
            EvapApproach if is_own(EvaporatingTemp) => false,
            // The loop that is not being served may stand still.
            ChwFlow if heats && is_own(HwFlow) => false,
            HwFlow if !heats => false,
            // With a varied flow it follows from the heat balance, and says nothing more.
            CwDeltaT if fan == Some(CwFlow) => false,
            _ => is_own(*role),
        };
        let on_water =
            matches!(outer, Some(CwEnteringTemp | CwLeavingTemp)) || first(&[CondApproach, CwFlow]).is_some();
        Self {
            heats,
            sink: if on_water { Sink::Water } else { Sink::Air },
            serves_water,
            refrigerant: hours.day.refrigerant.clone(),
            drivers: drivers.map(|role| role.map(Key::of)),
            responses: RESPONSES.iter().copied().filter(is_evidence).map(Key::of).collect(),
            plain: Vec::new(),
        }
    }

    /// Whether its evaporator takes water out of the air, by an amount that no sensor shows.
    pub(crate) fn has_wet_coil(&self) -> bool {
        self.heats || !self.serves_water
    }

    pub(crate) fn driver(&self, place: usize) -> Option<Role> {
        self.drivers[place].map(Key::role)
    }

    /// The role of each response, and then `None` for each plain sensor.
    pub(crate) fn roles(&self) -> impl Iterator<Item = Option<Role>> {
        self.responses.iter().map(|key| Some(key.role())).chain(self.plain.iter().map(|_| None))
    }

    /// The name of each, as patterns have it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.responses.iter().map(|key| key.role().name()).chain(self.plain.iter().map(String::as_str))
    }

    pub(crate) fn position(&self, role: Role) -> Option<usize> {
        self.responses.iter().position(|key| key.role() == role)
    }

    pub(crate) fn is_usable(&self) -> bool {
        self.responses.len() >= MIN_RESPONSES && self.drivers[OUTER].or(self.drivers[LOAD]).is_some()
    }

    /// Adds those of `sensors` that have no role.
    pub(crate) fn add_plain<'a>(&mut self, sensors: impl Iterator<Item = &'a str>) {
        self.plain = sensors.filter(|name| name.parse::<Point>().is_err()).map(String::from).collect();
        self.plain.sort_unstable();
        self.plain.dedup();
    }

    /// Whether it knows all that `other` does, and something more or otherwise.
    pub(crate) fn improves_on(&self, other: &Self) -> bool {
        // Once the flow is a control, the condenser's ΔT is no longer a response.
        let is_kept = |key: &Key| {
            self.responses.contains(key) || self.drivers.contains(&Some(*key)) || key.role() == Role::CwDeltaT
        };
        self != other && other.responses.iter().chain(other.drivers.iter().flatten()).all(is_kept)
    }

    pub(crate) fn condenses_on_water(&self) -> bool {
        if self.heats { self.serves_water } else { self.sink == Sink::Water }
    }
}
