//! The patterns as data: built-in ones, and those that a user adds.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use subcool_core::{Error, Result, SENSOR_FAULT, UNKNOWN};
use subcool_hvac::{EquipmentKind, Metering};

pub const BUILT_IN_TEXT: &str = include_str!("built_in.toml");

const MAX_TEXT_BYTES: usize = 256 << 10;
const MAX_PATTERNS: usize = 500;

static BUILT_IN: LazyLock<Vec<Pattern>> =
    LazyLock::new(|| parse(BUILT_IN_TEXT).expect("the built-in patterns are valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    pattern: Vec<Pattern>,
}

/// The fields are described at the top of the built-in file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    pub fault: String,
    #[serde(default)]
    equipment: Vec<String>,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub check_first: String,
    #[serde(default)]
    change: BTreeMap<String, [f64; 2]>,
    #[serde(default)]
    percent: BTreeMap<String, [f64; 2]>,
    #[serde(default)]
    pub either_way: bool,
    #[serde(default)]
    pub heating: bool,
    cooling: Option<bool>,
    metering: Option<String>,
    condenser: Option<Condenser>,
    #[serde(default)]
    pub point: String,
    pub prior: Option<f64>,
    /// Whether it was taken from a confirmed incident.
    #[serde(skip)]
    pub is_learnt: bool,
}

/// What takes the heat from a machine that cools.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Condenser {
    Water,
    Air,
}

/// What is known of a unit besides its residuals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Circumstances {
    pub fluctuates: bool,
    pub heats: bool,
    /// If it is not known, the patterns of both count.
    pub metering: Option<Metering>,
}

/// How one sensor moves under a fault.
#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    pub least: f64,
    pub most: f64,
    pub in_percent: bool,
}

impl Move {
    fn is_certain(self) -> bool {
        self.least > 0.0 || self.most < 0.0
    }
}

impl Pattern {
    /// A pattern of the `moves` that a confirmed fault made.
    pub fn learnt<'a>(
        fault: &str,
        like: Option<&Self>,
        moves: impl Iterator<Item = (&'a str, Move)>,
        prior: f64,
    ) -> Self {
        let (description, check_first) =
            like.map(|it| (it.description.clone(), it.check_first.clone())).unwrap_or_default();
        let mut pattern = Self {
            fault: fault.to_owned(),
            description,
            check_first,
            heating: true,
            is_learnt: true,
            prior: Some(prior),
            ..Self::default()
        };
        for (sensor, Move { least, most, in_percent }) in moves {
            if in_percent { &mut pattern.percent } else { &mut pattern.change }
                .insert(sensor.to_owned(), [least, most]);
        }
        pattern
    }

    pub(crate) fn holds(&self, circumstances: Circumstances) -> bool {
        let metering = self.metering.as_ref().and_then(|name| name.parse().ok());
        (if circumstances.heats { self.heating } else { self.cooling.unwrap_or(true) })
            && metering.zip(circumstances.metering).is_none_or(|(own, unit): (Metering, _)| own == unit)
    }

    pub fn moves(&self) -> impl Iterator<Item = (&str, Move)> {
        let tables = [(&self.change, false), (&self.percent, true)].into_iter();
        tables.flat_map(|(table, in_percent)| {
            table.iter().map(move |(sensor, &[least, most])| (sensor.as_str(), Move { least, most, in_percent }))
        })
    }

    fn suits(&self, kind: Option<EquipmentKind>, condenser: Condenser) -> bool {
        (self.equipment.is_empty() || self.equipment.iter().any(|name| name.parse().ok() == kind))
            && (kind != Some(EquipmentKind::Chiller) || self.condenser.is_none_or(|own| own == condenser))
    }

    fn check(&self) -> Result<()> {
        let is_range = |it: Move| it.least <= it.most && it.least.is_finite() && it.most.is_finite();
        self.equipment.iter().try_for_each(|name| parse_kind(name).map(drop))?;
        let problem = if self.fault.is_empty() || self.fault == UNKNOWN {
            format!("the fault needs a name, and not `{UNKNOWN}`")
        } else if let Some((sensor, _)) = self.moves().find(|(_, it)| !is_range(*it)) {
            format!("the range of `{sensor}` must be two numbers, the lesser first")
        } else if let Some(sensor) = self.change.keys().find(|sensor| self.percent.contains_key(*sensor)) {
            format!("`{sensor}` is under both `change` and `percent`")
        } else if !self.moves().any(|(_, it)| it.is_certain()) {
            "at least one sensor must have a range that leaves out 0".into()
        } else if self.metering.as_ref().is_some_and(|name| name.parse::<Metering>().is_err()) {
            "the metering must be `valve` or `orifice`".into()
        } else if !self.prior.is_none_or(|prior| prior > 0.0 && prior.is_finite()) {
            "the prior must be above 0".into()
        } else {
            return Ok(());
        };
        Err(Error::invalid(problem))
    }
}

pub fn parse_kind(name: &str) -> Result<EquipmentKind> {
    name.parse().map_err(|_| Error::invalid(format!("the equipment `{name:.40}` is not one of dx, vrf, chiller")))
}

pub fn parse(text: &str) -> Result<Vec<Pattern>> {
    let refuse = |error: Error| error.about("patterns").on_field("patterns");
    if text.len() > MAX_TEXT_BYTES {
        return Err(refuse(Error::invalid("they may take at most 256 KiB")));
    }
    let File { pattern: patterns } = toml::from_str(text).map_err(|error| refuse(Error::invalid(error)))?;
    if patterns.len() > MAX_PATTERNS {
        return Err(refuse(Error::invalid(format!("there may be at most {MAX_PATTERNS}"))));
    }
    for (number, pattern) in (1..).zip(&patterns) {
        pattern
            .check()
            .map_err(|error| refuse(error.about(format_args!("number {number}, `{:.80}`", pattern.fault))))?;
    }
    Ok(patterns)
}

/// The user's `own` patterns for such a machine, then the built-in ones that they do not replace.
pub fn select_for(own: &[Pattern], kind: Option<EquipmentKind>, condenser: Condenser) -> Vec<&Pattern> {
    let own: Vec<_> = own.iter().filter(|pattern| pattern.suits(kind, condenser)).collect();
    let is_replaced = |it: &Pattern| it.fault != SENSOR_FAULT && own.iter().any(|own| own.fault == it.fault);
    let built_in = BUILT_IN.iter().filter(|pattern| pattern.suits(kind, condenser) && !is_replaced(pattern));
    own.iter().copied().chain(built_in).collect()
}

/// The sensors that a fault is sure to move, split into those that a unit has and lacks.
#[derive(Debug)]
pub struct Witnesses {
    pub fault: String,
    pub seen_by: Vec<String>,
    pub missing: Vec<String>,
}

/// For each fault, which of the sensors that it is sure to move are among `sensors`.
pub fn detectable(patterns: &[&Pattern], sensors: &[String]) -> Vec<Witnesses> {
    let mut faults: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for pattern in patterns {
        let witnesses = faults.entry(&pattern.fault).or_default();
        witnesses.extend(pattern.moves().filter(|(_, it)| it.is_certain()).map(|(sensor, _)| sensor));
    }
    let describe = |(fault, mut witnesses): (&str, Vec<&str>)| {
        witnesses.sort_unstable();
        witnesses.dedup();
        let (seen_by, missing): (Vec<_>, _) =
            witnesses.into_iter().map(String::from).partition(|it| sensors.contains(it));
        Witnesses { fault: fault.to_owned(), seen_by, missing }
    };
    faults.into_iter().map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_refused_with_its_cause() {
        let refusal = |body: &str| parse(&format!("[[pattern]]\nfault = 'x'\n{body}")).unwrap_err().to_string();
        assert!(refusal("chnage.a = [1, 2]").contains("expected one of `fault`, `equipment`"));
        assert!(refusal("change.a = [2, 1]").contains("number 1, `x`: the range of `a`"));
        assert!(refusal("change.a = [-1, 1]").contains("leaves out 0"));
        assert!(refusal("change.a = [1, 2]\nequipment = ['boiler']").contains("dx, vrf, chiller"));
    }

    #[test]
    fn a_users_pattern_replaces_the_built_in_ones_of_its_equipment() {
        let own = parse("[[pattern]]\nfault = 'refrigerant_leak'\nequipment = ['dx']\nchange.a = [1, 2]").unwrap();
        let leaks = |kind| {
            select_for(&own, Some(kind), Condenser::Water).iter().filter(|it| it.fault == "refrigerant_leak").count()
        };
        assert_eq!((leaks(EquipmentKind::Dx), leaks(EquipmentKind::Vrf) > 1), (1, true));
    }
}
