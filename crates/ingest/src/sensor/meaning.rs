//! What a column measures, from the profile and its header.

use std::cmp::Reverse;

use itertools::Itertools;
use subcool_hvac::{Quantity, Role};

use super::{Header, Measure, aliases};
use crate::profile::ColumnEntry;
use crate::vocabulary::fold;
use crate::{Profile, ReadOptions, Report};

/// How a column came by its role, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    Alias,
    RoleName,
    Profile,
}

#[derive(Debug)]
pub(crate) struct Meaning<'a> {
    pub header: String,
    pub role: Option<Role>,
    pub claim: Claim,
    /// The unit that the header states.
    pub measure: Option<Measure>,
    pub entry: Option<&'a ColumnEntry>,
}

impl<'a> Meaning<'a> {
    pub(crate) fn of(header: &str, profile: &'a Profile) -> Self {
        let entry = profile.column(header);
        let meaning = |role, claim, measure| Self { header: header.to_owned(), role, claim, measure, entry };
        let named_role = header.to_ascii_lowercase().parse::<Role>().ok();
        match (entry, named_role) {
            (Some(entry @ ColumnEntry { unit: Some(_), .. }), _) => {
                meaning(entry.role.or(named_role), Claim::Profile, None)
            }
            (Some(ColumnEntry { role: Some(role), .. }), _) if named_role != Some(*role) => {
                meaning(Some(*role), Claim::Profile, Header::parse(header).measure)
            }
            (_, Some(role)) => meaning(Some(role), Claim::RoleName, None),
            (Some(_), None) => meaning(None, Claim::Profile, Header::parse(header).measure),
            (None, None) => {
                let parsed = Header::parse(header);
                let role = aliases::role_of(&parsed, header);
                // A unit that does not suit shows that the name misleads: `Power (%)` is a load, and tons are cooling.
                let suits = |role: &Role| {
                    parsed.measure.is_none_or(|measure| measure.suits(*role) && measure.to_string() != "tons")
                };
                let role = role.filter(suits);
                let is_bare_kw = role == Some(Role::Power) && fold(header).ends_with("kw");
                meaning(role, Claim::Alias, parsed.measure.or(is_bare_kw.then(|| Measure::of(Role::Power))))
            }
        }
    }

    /// The column's name in the product.
    pub(crate) fn name(&self) -> String {
        match self.role {
            Some(role) => role.name().to_owned(),
            // A column named after a role would have it.
            None if self.header.parse::<Role>().is_ok() || self.header == subcool_table::TIME => {
                format!("{} (plain)", self.header)
            }
            None => self.header.clone(),
        }
    }

    pub(crate) fn is_wanted(&self, options: &ReadOptions) -> bool {
        let is_in = |names: &[String]| {
            let header = fold(&self.header);
            let is_it = |name: &String| *name == header || self.role.is_some_and(|role| role.name() == name);
            names.iter().any(is_it)
        };
        (options.select.is_empty() && options.ignore.is_empty())
            || ((options.select.is_empty() || is_in(&options.select)) && !is_in(&options.ignore))
    }

    /// Whether it has a role that has a unit.
    pub(crate) fn is_physical(&self) -> bool {
        self.role.is_some_and(|role| role.quantity() != Quantity::Unitless)
    }

    /// A plain sensor keeps its header, so it also keeps any unit that the header states.
    pub(crate) fn is_converted(&self) -> bool {
        self.role.is_some() || self.entry.is_some_and(|entry| entry.unit.is_some())
    }
}

/// Leaves each role to one column. Columns with equal claims to a role all lose it: none is picked or merged.
pub(crate) fn settle_roles(meanings: &mut [Meaning], report: &mut Report) {
    let contested: Vec<Role> = meanings.iter().filter_map(|meaning| meaning.role).duplicates().collect();
    for role in contested {
        let mut rivals: Vec<_> = meanings.iter_mut().filter(|meaning| meaning.role == Some(role)).collect();
        rivals.sort_by_key(|rival| Reverse(rival.claim));
        let (best, is_tied) = (rivals[0].claim, rivals[0].claim == rivals[1].claim);
        let headers = rivals.iter().map(|rival| format!("`{}`", rival.header)).join(" and ");
        match (best, is_tied) {
            (Claim::Profile, true) => report.mapping_errors.push(format!("the profile gives {role} to {headers}")),
            (Claim::Profile, false) => {}
            (_, true) => report.notes.push(format!(
                "{headers} could each be {role}, so they are plain sensors; a profile can give one of them the role"
            )),
            (_, false) => {
                report.notes.push(format!("{headers} could each be {role}; the first is named so and has it"))
            }
        }
        rivals.into_iter().skip(usize::from(!is_tied)).for_each(|rival| rival.role = None);
    }
}
