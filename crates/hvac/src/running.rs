//! Whether a compressor runs is a vote among the signs of it, since any one of them may have failed.

use strum::VariantArray;

use crate::Role;

/// Below this ratio the two pressures have equalised.
pub const EQUALISED: f64 = 1.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum RunSign {
    /// The run status, or the number of compressors that run.
    Status,
    Speed,
    Power,
    Load,
    /// The difference between the two sides of the circuit, in pressure or saturation temperature.
    Lift,
    /// The difference of temperature across a heat exchanger, whose water must also flow.
    HeatMoved,
}

impl RunSign {
    /// Pairs of temperatures, and the difference in K that only a working compressor keeps up between them.
    pub const EXCHANGERS: [(Role, Role, Option<Role>, f64); 4] = [
        (Role::ChwEnteringTemp, Role::ChwLeavingTemp, Some(Role::ChwFlow), 0.3),
        (Role::CwLeavingTemp, Role::CwEnteringTemp, Some(Role::CwFlow), 0.3),
        (Role::HwLeavingTemp, Role::HwEnteringTemp, Some(Role::HwFlow), 0.5),
        (Role::ReturnAirTemp, Role::SupplyAirTemp, None, 2.0),
    ];

    /// What the sign adds to the tally, which is above zero for a compressor that runs.
    ///
    /// Pressures and temperatures linger after a stop, so they count less for running than against it. Commands and
    /// power have the weight of two such signs: one of them is outvoted only by another with help.
    #[inline]
    pub fn votes(self, says_running: bool) -> i8 {
        match (self, says_running) {
            (Self::Status | Self::Speed | Self::Power | Self::Load, true) => 4,
            (Self::Status | Self::Speed | Self::Power | Self::Load, false) => -5,
            (Self::Lift, true) => 2,
            (Self::Lift, false) => -4,
            (Self::HeatMoved, true) => 1,
            (Self::HeatMoved, false) => -2,
        }
    }
}
