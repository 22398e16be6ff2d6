use strum::{Display, EnumString, FromRepr, VariantArray};

/// What a machine has been told to do. In a table it is a code, which starts at 100 to stay clear of controllers' own.
#[derive(Clone, Copy, Debug, Display, EnumString, FromRepr, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum Mode {
    Off = 100,
    Cool,
    Heat,
    Defrost,
    OilReturn,
    Fan,
    Dry,
    Auto,
}

impl Mode {
    pub fn code(self) -> f64 {
        f64::from(self as u8)
    }

    /// `None` for an empty cell, and for a controller's own code.
    #[inline]
    pub fn of_code(code: f64) -> Option<Self> {
        Self::from_repr(code as u8).filter(|mode| mode.code() == code)
    }

    /// Whether the compressor stands still in it.
    pub fn is_at_rest(self) -> bool {
        matches!(self, Self::Off | Self::Fan)
    }

    /// Whether it lasts only minutes, and never settles.
    pub fn is_passing(self) -> bool {
        matches!(self, Self::Defrost | Self::OilReturn)
    }
}
