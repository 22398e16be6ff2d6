//! Units of measure. "Unit" alone means a machine in this crate.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;
use subcool_hvac::Quantity::{self, Flow, Power, Pressure, Temperature, TemperatureDifference, Unitless};
use subcool_hvac::Role;

use super::vocabulary::is_ideograph;

pub(crate) const STANDARD_ATMOSPHERE_KPA: f64 = 101.325;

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
    ("rankine", Temperature, FAHRENHEIT, ""),
    ("delta °C", TemperatureDifference, 1.0, "deltak deltakelvin deltacelsius"),
    ("delta °F", TemperatureDifference, FAHRENHEIT, "r deltafahrenheit"),
    ("kPa", Pressure, 1.0, "千帕"),
    ("MPa", Pressure, 1000.0, "兆帕"),
    ("Pa", Pressure, 0.001, ""),
    ("bar", Pressure, 100.0, "bars"),
    ("mbar", Pressure, 0.1, "hpa hectopascals millibar millibars"),
    ("psi", Pressure, PSI, "psid lb/in2 lbf/in2 pounds/squareinch poundsforce/squareinch"),
    ("kgf/cm²", Pressure, 98.0665, "kg/cm2 kilograms/squarecentimeter"),
    ("inHg", Pressure, 3.386_389, "inchesofmercury"),
    ("mmHg", Pressure, 0.133_322_4, "millimetersofmercury"),
    ("L/s", Flow, 1.0, "lps"),
    ("L/min", Flow, 1.0 / 60.0, "lpm"),
    ("L/h", Flow, 1.0 / 3600.0, "lph"),
    ("m³/h", Flow, 1.0 / 3.6, "m3h cmh 立方米/小时"),
    ("m³/min", Flow, 1000.0 / 60.0, ""),
    ("m³/s", Flow, 1000.0, ""),
    ("gpm", Flow, US_GALLON / 60.0, "usgpm gal/min"),
    ("gal/h", Flow, US_GALLON / 3600.0, "gph"),
    ("imp gal/min", Flow, 4.546_09 / 60.0, "igpm ukgpm ukgal/min galuk/min"),
    ("kW", Power, 1.0, "千瓦"),
    ("W", Power, 0.001, ""),
    ("MW", Power, 1000.0, ""),
    ("tons", Power, 12_000.0 * BTU_PER_HOUR, "ton tr rt usrt tonref tonsrefrigeration tonsofrefrigeration 冷吨"),
    ("Btu/h", Power, BTU_PER_HOUR, "btuh"),
    ("MBH", Power, 1000.0 * BTU_PER_HOUR, "kbtu/h kbtuh"),
    ("MMBtu/h", Power, 1e6 * BTU_PER_HOUR, ""),
    ("kcal/h", Power, 0.001_163, ""),
    ("horsepower", Power, 0.745_699_872, ""),
    ("%", Unitless, 1.0, "pct %rh rh %relativehumidity"),
    ("Hz", Unitless, 1.0, "hertz"),
    ("rpm", Unitless, 1.0, "rps revolutions/min"),
    ("steps", Unitless, 1.0, "pls pulses"),
    ("A", Unitless, 1.0, "amp amps"),
    ("V", Unitless, 1.0, "volt volts"),
    ("kWh", Unitless, 1.0, ""),
    ("kVA", Unitless, 1.0, ""),
    ("kW/ton", Unitless, 1.0, ""),
    ("cfm", Unitless, 1.0, "cubicfeet/min"),
    ("ppm", Unitless, 1.0, "parts/million"),
    ("inWC", Unitless, 1.0, "inh2o inchesofwater"),
];

/// BACnet and Haystack spell units out, as in `us-gallons-per-minute`. These are shortened in this order.
const SHORT_FORMS: [(&str, &str); 18] = [
    ("percent", "%"),
    ("amperes ampere", "amp"),
    ("imperial", "imp"),
    ("per", "/"),
    ("degrees degree deg", ""),
    ("metre", "meter"),
    ("cubicmeters cubicmeter", "m3"),
    ("liters litres liter litre", "l"),
    ("gallons gallon", "gal"),
    ("usgal", "gal"),
    ("seconds second sec", "s"),
    ("minutes minute", "min"),
    ("hours hour hr", "h"),
    ("btus", "btu"),
    ("watts watt", "w"),
    ("pascals pascal", "pa"),
    ("kilo", "k"),
    ("mega", "m"),
];

const DATUM_SUFFIXES: [(Datum, &str); 2] =
    [(Datum::Gauge, "g gauge gage 表压"), (Datum::Absolute, "a abs absolute 绝压")];

static BY_SPELLING: LazyLock<HashMap<String, Measure>> = LazyLock::new(|| {
    let mut known = HashMap::new();
    for &(symbol, quantity, scale, others) in MEASURES {
        let zero = match symbol {
            "°F" => 32.0,
            "K" => 273.15,
            "rankine" => 491.67,
            _ => 0.0,
        };
        let measure = Measure { symbol, quantity, scale, zero, datum: None };
        known.insert(symbol.to_owned(), measure);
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
    let forms = SHORT_FORMS.iter().flat_map(|(long, short)| long.split(' ').map(move |long| (long, short)));
    forms.fold(bare, |bare, (long, short)| if bare.contains(long) { bare.replace(long, short) } else { bare })
}

impl Measure {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        // Exports with a unit in each cell come here millions of times, with a short symbol.
        BY_SPELLING.get(text).or_else(|| BY_SPELLING.get(&bare_spelling(text))).copied()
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

    pub(crate) fn is(self, symbol: &str) -> bool {
        self.symbol == symbol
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

    /// Counts gauge pressures from a site's own air pressure, and not from that at sea level.
    #[must_use]
    pub fn at(mut self, atmosphere_kpa: f64) -> Self {
        if self.conversion.offset != 0.0 {
            self.conversion.offset = atmosphere_kpa;
        }
        self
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
