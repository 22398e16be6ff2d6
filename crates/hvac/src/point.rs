//! A point is a role on one refrigerant circuit, or on the machine as a whole.

use std::fmt;
use std::str::FromStr;

use crate::Role;

/// One of a machine's refrigerant circuits, which go by the letters `a` to `h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Circuit(u8);

impl Circuit {
    pub const MAX: u8 = 8;

    /// Counts from 0.
    pub fn new(index: u8) -> Option<Self> {
        (index < Self::MAX).then_some(Self(index))
    }

    pub fn of_letter(letter: char) -> Option<Self> {
        Self::new(u8::try_from(letter.to_ascii_lowercase()).ok()?.checked_sub(b'a')?)
    }

    pub fn letter(self) -> char {
        char::from(b'a' + self.0)
    }
}

/// Its name is the role's, after `circuit_a_` and the like if it is on a circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub circuit: Option<Circuit>,
    pub role: Role,
}

impl Point {
    /// As a technician would say it.
    pub fn words(self) -> String {
        match self.circuit {
            Some(circuit) => format!("circuit {} {}", circuit.letter().to_ascii_uppercase(), self.role.words()),
            None => self.role.words().to_owned(),
        }
    }
}

impl From<Role> for Point {
    fn from(role: Role) -> Self {
        Self { circuit: None, role }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(circuit) = self.circuit {
            write!(f, "circuit_{}_", circuit.letter())?;
        }
        f.write_str(self.role.name())
    }
}

impl FromStr for Point {
    type Err = strum::ParseError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let on_circuit = name.strip_prefix("circuit_").and_then(|rest| match rest.as_bytes() {
            [letter @ b'a'..=b'z', b'_', ..] => Some((Circuit::of_letter(char::from(*letter))?, &rest[2..])),
            _ => None,
        });
        let (circuit, role) = on_circuit.map_or((None, name), |(circuit, role)| (Some(circuit), role));
        Ok(Self { circuit, role: role.parse()? })
    }
}

/// The unit that a sensor's name implies; empty if the name is no point's.
pub fn unit_of_measure(sensor: &str) -> &'static str {
    sensor.parse::<Point>().map_or("", |point| point.role.quantity().unit())
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn a_points_name_gives_it_back() {
        for (&role, circuit) in Role::VARIANTS.iter().zip((0..=Circuit::MAX).map(Circuit::new).cycle()) {
            let point = Point { circuit, role };
            assert_eq!(point.to_string().parse(), Ok(point));
        }
        assert_eq!("circuit_b_subcooling".parse::<Point>().unwrap().words(), "circuit B subcooling");
        assert!(["circuit_z_power", "circuit_a_", "circuit_é"].iter().all(|name| name.parse::<Point>().is_err()));
    }
}
