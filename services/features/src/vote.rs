//! The outcome of the vote on whether a unit runs.

use subcool_core::State;
use subcool_hvac::Circuit;

#[derive(Default)]
pub(crate) struct Running {
    /// `Normal` for a row that runs, `Off` for one that does not, and `BadData` where there is no telling.
    pub states: Vec<State>,
    /// The [`bit`] of each circuit that runs. All 0 on a machine whose points are on no circuit.
    pub circuits: Vec<u8>,
}

impl Running {
    /// Whether the `circuit`, or with none the machine, runs or may do.
    pub(crate) fn runs(&self, circuit: Option<Circuit>, row: usize) -> bool {
        self.states[row] != State::Off && circuit.is_none_or(|circuit| self.circuits[row] & bit(circuit) != 0)
    }
}

pub(crate) fn bit(circuit: Circuit) -> u8 {
    1 << (circuit.letter() as u8 - b'a')
}
