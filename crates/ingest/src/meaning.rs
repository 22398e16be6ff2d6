//! What a column measures, from the profile and its header.

use subcool_hvac::{Point, Quantity, Role};

use crate::options::ReadOptions;
use crate::profile::{ColumnEntry, Profile};
use crate::spelling::{Header, Machine, Measure, VOCABULARY, fold, point_of};

/// A column's header, and what the file states about the column apart from that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Heading {
    pub text: String,
    pub point: Option<Point>,
    pub unit: Option<String>,
}

impl From<&str> for Heading {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

impl Heading {
    /// A known unit joins the header, where the user and a profile see it, unless that states its own.
    pub(crate) fn with_unit(name: &str, unit: Option<&str>) -> Self {
        match unit.filter(|_| Header::parse(name).measure.is_none()).map(|unit| Measure::parse(unit).ok_or(unit)) {
            None => name.into(),
            Some(Ok(measure)) => format!("{name} ({measure})").as_str().into(),
            Some(Err(unknown)) => Self { unit: Some(unknown.to_owned()), ..name.into() },
        }
    }
}

/// How a column came by its point, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    Alias,
    PointName,
    Profile,
}

#[derive(Clone, Debug)]
pub(crate) struct Meaning {
    pub header: String,
    /// The header as the vocabulary spells it.
    pub phrase: String,
    pub point: Option<Point>,
    pub claim: Claim,
    /// The point that the file states apart from the header, unless the profile says otherwise.
    pub stated_point: Option<Point>,
    /// The unit that the file states.
    pub measure: Option<Measure>,
    /// What the file states in the place of a unit, where that is not known.
    pub unknown_unit: Option<String>,
    pub machine: Option<Machine>,
    pub entry: Option<ColumnEntry>,
}

impl Meaning {
    pub(crate) fn of(heading: &Heading, profile: &Profile) -> Self {
        let (text, entry) = (heading.text.as_str(), profile.column(&heading.text));
        let named = exact_name(text, entry);
        let mut header = Header::parse(if named.is_some() { "" } else { text });
        let stated = heading.unit.as_deref().filter(|unit| !VOCABULARY.cells.no_unit.contains(&fold(unit)));
        header.measure = stated.and_then(Measure::parse).or(header.measure);
        let suits = |point: &Point| header.measure.is_some_and(|it| it.suits(point.role) && !it.is("tons"));
        let named = heading.point.or(named);
        let (point, claim) = match (entry, named) {
            (Some(entry), _) if entry.unit.is_some() => (entry.role.or(named), Claim::Profile),
            (Some(ColumnEntry { role: Some(point), .. }), _) if named != Some(*point) => (Some(*point), Claim::Profile),
            (_, Some(point)) => (Some(point), Claim::PointName),
            (Some(_), None) => (None, Claim::Profile),
            (None, None) => match header.name.trim().parse().ok().filter(suits) {
                Some(point) if header.remarks.is_empty() => (Some(point), Claim::PointName),
                _ => (point_of(&header, text), Claim::Alias),
            },
        };
        let role = point.map(|point| point.role);
        // The product's own files state kPa, and mean absolute.
        let own_unit = named.map(|it| it.role).filter(|role| stated == Some(role.quantity().unit())).map(Measure::of);
        let phrase = Header::phrase(text);
        let needs_unit = role.is_some() || VOCABULARY.headers.value.contains(&phrase);
        let unknown_unit =
            stated.or_else(|| header.unknown_unit(role).filter(|_| needs_unit)).filter(|_| header.measure.is_none());
        Self {
            header: text.to_owned(),
            phrase,
            point,
            claim,
            stated_point: heading.point.filter(|_| entry.is_none()),
            measure: own_unit.or(header.measure),
            unknown_unit: unknown_unit.map(str::to_owned),
            machine: Machine::mentioned_in(text),
            entry: entry.cloned(),
        }
    }

    pub(crate) fn role(&self) -> Option<Role> {
        self.point.map(|point| point.role)
    }

    /// The column's name in the product.
    pub(crate) fn name(&self) -> String {
        match self.point {
            Some(point) => point.to_string(),
            // A column named after a point would be that point.
            None if self.header.parse::<Point>().is_ok() || self.header == subcool_table::TIME => {
                format!("{} (plain)", self.header)
            }
            None => self.header.clone(),
        }
    }

    /// The unit that the file states, known or not.
    pub(crate) fn stated_unit(&self) -> Option<String> {
        self.measure.map(|measure| measure.to_string()).or_else(|| self.unknown_unit.clone())
    }

    /// Whether the header says no more than "Value", so that something else must name the point.
    pub(crate) fn is_nameless(&self) -> bool {
        VOCABULARY.headers.value.contains(&self.phrase) && self.entry.is_none()
    }

    /// Whether its name or the profile says what it is.
    pub(crate) fn is_known(&self) -> bool {
        self.point.is_some() || self.entry.is_some()
    }

    pub(crate) fn is_in(&self, names: &[String]) -> bool {
        let is_point = |name: &String| self.point.is_some_and(|it| *name == it.role.name() || name.parse() == Ok(it));
        !names.is_empty() && (names.contains(&fold(&self.header)) || names.iter().any(is_point))
    }

    pub(crate) fn is_wanted(&self, options: &ReadOptions) -> bool {
        (options.select.is_empty() || self.is_in(&options.select)) && !self.is_in(&options.ignore)
    }

    /// Whether it has a role that has a unit.
    pub(crate) fn is_physical(&self) -> bool {
        self.role().is_some_and(|role| role.quantity() != Quantity::Unitless)
    }

    /// A plain sensor keeps its header, so it also keeps any unit that the header states.
    pub(crate) fn is_converted(&self) -> bool {
        self.point.is_some() || self.entry.as_ref().is_some_and(|entry| entry.unit.is_some())
    }
}

/// The point that a header names outright. Capitals are allowed where nothing suggests that it is another thing.
fn exact_name(header: &str, entry: Option<&ColumnEntry>) -> Option<Point> {
    // A site's `Load` is seldom in kW.
    let is_meant = |point: &Point| match entry {
        Some(entry) => entry.role == Some(*point) || entry.unit.is_some_and(|unit| unit.suits(point.role)),
        None => point.role != Role::Load,
    };
    header.parse().ok().or_else(|| header.to_ascii_lowercase().parse().ok().filter(is_meant))
}
