//! The column that says what can be said of each row.

use strum::VariantNames;
use subcool_core::{Error, Result, State};

use crate::{Column, Table, Texts};

impl Column {
    pub const STATE: &str = "state";

    pub fn states(states: &[State]) -> Self {
        let codes = states.iter().map(|&state| state as u32).collect();
        Self::texts(Self::STATE, Texts::from_codes(codes, State::VARIANTS.iter().copied()))
    }
}

impl Table {
    /// An empty cell is `BadData`.
    pub fn states(&self) -> Result<Vec<State>> {
        let texts = self.texts(Column::STATE)?;
        let parse = |name: &String| name.parse().map_err(|_| Error::invalid(format!("`{name:.40}` is not a state")));
        let known: Vec<State> = texts.names().iter().map(parse).collect::<Result<_>>()?;
        Ok(texts.codes().iter().map(|&code| known.get(code as usize).copied().unwrap_or(State::BadData)).collect())
    }
}
