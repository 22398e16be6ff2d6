use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// What can be said of one row. Only `Normal` and `Fault` are verdicts.
#[derive(Clone, Copy, Debug, Display, EnumString, IntoStaticStr, PartialEq, Eq, VariantArray, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Normal,
    Fault,
    /// The compressor is stopped.
    Off,
    /// Running, but not yet settled after a start or a change of conditions.
    Transient,
    /// The row is part of the baseline, or too little history precedes it.
    Learning,
    /// The operating conditions are too far from the learnt ones.
    OutOfRange,
    /// Too few plausible readings.
    BadData,
}

impl State {
    pub fn is_verdict(self) -> bool {
        matches!(self, Self::Normal | Self::Fault)
    }
}
