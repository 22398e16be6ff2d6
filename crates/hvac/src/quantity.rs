use std::ops::RangeInclusive;

use strum::VariantArray;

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

    /// The readings that physics allows on such a machine, with room for a meter's offset around zero.
    pub fn possible(self) -> RangeInclusive<f64> {
        match self {
            Self::Temperature => -70.0..=200.0,
            Self::TemperatureDifference => -30.0..=150.0,
            Self::Pressure => 1.0..=15_000.0,
            Self::Flow => -5.0..=4_000.0,
            Self::Power => -5.0..=30_000.0,
            Self::Unitless => -1.0..=1e6,
        }
    }
}

/// What loggers write in place of a reading that failed.
const ERROR_CODES: [f32; 14] = [
    -99_999.0, -32_768.0, -32_767.0, -9999.0, -3276.8, -999.99, -999.9, -999.0, -196.6, -127.0, 9999.0, 32_767.0,
    65_535.0, 99_999.0,
];

/// Whether `value` is an error code, which may have passed through a 32-bit float.
pub fn is_error_code(value: f64) -> bool {
    ERROR_CODES.contains(&(value as f32))
}
