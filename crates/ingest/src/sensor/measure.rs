//! Units of measure. "Unit" alone means a machine in this crate.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;
use subcool_hvac::Quantity::{self, Flow, Power, Pressure, Temperature, TemperatureDifference, Unitless};
use subcool_hvac::Role;

use crate::vocabulary::is_ideograph;

pub(super) const STANDARD_ATMOSPHERE_KPA: f64 = 101.325;

const PSI: f64 = 6.894_757_293_168;
const US_GALLON: f64 = 3.785_411_784;
const BTU_PER_HOUR: f64 = 0.000_293_071_070_172;
const FAHRENHEIT: f64 = 5.0 / 9.0;

/// What a pressure is measured from.
#[derive(Clone, Copy, Debug, Deserialize, strum::Display, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Datum {
    Gauge,
    Absolute,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Measure {
    symbol: &'static str,
    pub quantity: Quantity,
    /// The size of one of these in the product's unit.
    scale: f64,
    /// The reading at 0 °C.
    zero: f64,
    pub datum: Option<Datum>,
}

/// Each symbol, its quantity, its size and its other spellings.
const MEASURES: &[(&str, Quantity, f64, &str)] = &[
    ("°C", Temperature, 1.0, "celsius centigrade 摄氏度 度"),
    ("°F", Temperature, FAHRENHEIT, "fahrenheit 华氏度"),
    ("K", Temperature, 1.0, "kelvin"),
    ("delta °C", TemperatureDifference, 1.0, "deltak"),
    ("delta °F", TemperatureDifference, FAHRENHEIT, "r"),
    ("kPa", Pressure, 1.0, "kilopascal kilopascals 千帕"),
    ("MPa", Pressure, 1000.0, "兆帕"),
    ("Pa", Pressure, 0.001, "pascal pascals"),
    ("bar", Pressure, 100.0, "bars"),
    ("mbar", Pressure, 0.1, "hpa"),
    ("psi", Pressure, PSI, "psid lb/in2"),
    ("kgf/cm²", Pressure, 98.0665, "kg/cm2"),
    ("inHg", Pressure, 3.386_389, ""),
    ("L/s", Flow, 1.0, "lps l/sec"),
    ("L/min", Flow, 1.0 / 60.0, "lpm"),
    ("L/h", Flow, 1.0 / 3600.0, "lph l/hr"),
    ("m³/h", Flow, 1.0 / 3.6, "m3/hr m3h cmh"),
    ("m³/s", Flow, 1000.0, ""),
    ("gpm", Flow, US_GALLON / 60.0, "usgpm gal/min"),
    ("kW", Power, 1.0, "kilowatt kilowatts 千瓦"),
    ("W", Power, 0.001, "watt watts"),
    ("MW", Power, 1000.0, ""),
    ("tons", Power, 12_000.0 * BTU_PER_HOUR, "ton tr rt tonref 冷吨"),
    ("Btu/h", Power, BTU_PER_HOUR, "btuh btu/hr"),
    ("MBH", Power, 1000.0 * BTU_PER_HOUR, "kbtu/h kbtu/hr"),
    ("%", Unitless, 1.0, "percent pct %rh rh"),
    ("Hz", Unitless, 1.0, ""),
    ("rpm", Unitless, 1.0, "rps"),
    ("steps", Unitless, 1.0, "pls pulses"),
    ("A", Unitless, 1.0, "amp amps"),
    ("V", Unitless, 1.0, "volts"),
    ("kWh", Unitless, 1.0, ""),
    ("kVA", Unitless, 1.0, ""),
    ("kW/ton", Unitless, 1.0, ""),
    ("cfm", Unitless, 1.0, ""),
    ("ppm", Unitless, 1.0, ""),
    ("inWC", Unitless, 1.0, "inh2o"),
];

const DATUM_SUFFIXES: [(Datum, &str); 2] =
    [(Datum::Gauge, "g gauge gage 表压"), (Datum::Absolute, "a abs absolute 绝压")];

static BY_SPELLING: LazyLock<HashMap<String, Measure>> = LazyLock::new(|| {
    let mut known = HashMap::new();
    for &(symbol, quantity, scale, others) in MEASURES {
        let zero = match symbol {
            "°F" => 32.0,
            "K" => 273.15,
            _ => 0.0,
        };
        let measure = Measure { symbol, quantity, scale, zero, datum: None };
        for spelling in others.split_whitespace().chain([symbol]).map(bare_spelling) {
            for (datum, suffixes) in DATUM_SUFFIXES.into_iter().filter(|_| quantity == Pressure) {
                let with_datum = |suffix| (format!("{spelling}{suffix}"), Measure { datum: Some(datum), ..measure });
                known.extend(suffixes.split(' ').map(with_datum));
            }
            known.insert(spelling, measure);
        }
    }
    known
});

/// Drops what varies between spellings, including a degree sign in whatever encoding.
fn bare_spelling(text: &str) -> String {
    let spelt = |letter: char| match letter {
        '℃' => Some('c'),
        '℉' => Some('f'),
        '²' => Some('2'),
        '³' => Some('3'),
        _ if letter.is_ascii_alphanumeric() || "/%".contains(letter) || is_ideograph(letter) => {
            Some(letter.to_ascii_lowercase())
        }
        _ => None,
    };
    let bare: String = text.replace(['Δ', '∆'], "delta").chars().filter_map(spelt).collect();
    ["degrees", "degree", "deg"].iter().fold(bare, |bare, word| bare.replace(word, ""))
}

impl Measure {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        BY_SPELLING.get(&bare_spelling(text)).copied()
    }

    pub(crate) fn symbols() -> String {
        let symbols = MEASURES.iter().map(|(symbol, ..)| symbol).join(", ");
        format!("{symbols}; a pressure may end in `gauge` or `abs`, as in psig and psia")
    }

    /// The product's own unit for `role`.
    pub(crate) fn of(role: Role) -> Self {
        let quantity = role.quantity();
        let datum = (quantity == Pressure).then_some(Datum::Absolute);
        Self { symbol: quantity.unit(), quantity, scale: 1.0, zero: 0.0, datum }
    }

    pub(crate) fn suits(self, role: Role) -> bool {
        self.quantity == role.quantity() || (self.quantity, role.quantity()) == (Temperature, TemperatureDifference)
    }

    /// Whether this is a pressure that does not say gauge or absolute.
    pub(crate) fn lacks_datum(self) -> bool {
        self.quantity == Pressure && self.datum.is_none()
    }

    /// The symbol of readings after conversion.
    pub(crate) fn converted_symbol(self) -> &'static str {
        if self.quantity == Unitless { self.symbol } else { self.quantity.unit() }
    }

    /// The conversion to the product's unit, for a sensor with `role`.
    pub(crate) fn conversion(self, role: Option<Role>, atmosphere_kpa: f64) -> Conversion {
        let is_difference = role.is_some_and(|role| role.quantity() == TemperatureDifference);
        Conversion {
            zero: if is_difference { 0.0 } else { self.zero },
            scale: self.scale,
            offset: if self.datum == Some(Datum::Gauge) { atmosphere_kpa } else { 0.0 },
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match (self.symbol, self.datum) {
            (_, None) => "",
            ("psi", Some(Datum::Gauge)) => "g",
            ("psi", Some(Datum::Absolute)) => "a",
            (_, Some(Datum::Gauge)) => " gauge",
            (_, Some(Datum::Absolute)) => " abs",
        };
        write!(f, "{}{suffix}", self.symbol)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conversion {
    zero: f64,
    scale: f64,
    offset: f64,
}

impl Conversion {
    pub(crate) const NONE: Self = Self { zero: 0.0, scale: 1.0, offset: 0.0 };

    pub(crate) fn apply(self, reading: f64) -> f64 {
        (reading - self.zero) * self.scale + self.offset
    }
}

/// The US customary unit for showing a role's readings.
#[derive(Clone, Copy, Debug)]
pub struct UsUnit {
    pub symbol: &'static str,
    conversion: Conversion,
}

impl UsUnit {
    /// `None` where it is the same as the product's.
    pub fn of(role: Role) -> Option<Self> {
        let symbol = match role.quantity() {
            Temperature | TemperatureDifference => "°F",
            Pressure => "psig",
            Flow => "gpm",
            Power | Unitless => return None,
        };
        Some(Self { symbol, conversion: Measure::parse(symbol)?.conversion(Some(role), STANDARD_ATMOSPHERE_KPA) })
    }

    /// A reading, given in the product's unit, in this one.
    pub fn convert(self, reading: f64) -> f64 {
        let Conversion { zero, scale, offset } = self.conversion;
        (reading - offset) / scale + zero
    }

    pub fn convert_all(self, readings: &[f64]) -> Vec<f64> {
        readings.iter().map(|&reading| self.convert(reading)).collect()
    }
}
