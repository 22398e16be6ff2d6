//! What a zone's abbreviation, such as EDT, stands for.

use itertools::Itertools;
use subcool_core::{DAY, Error, HOUR, Millis, Result};

use crate::zone::Zone;

#[derive(Clone, Copy, Debug)]
pub(super) enum Abbreviation {
    Offset(Millis),
    /// It has one meaning, which is not the stated zone's.
    OtherZone(Millis),
    /// It says nothing, so the stated zone decides.
    Unknown,
}

/// The meaning of `name` around the time `near`.
pub(super) fn look_up(name: &str, zone: Option<&Zone>, near: Millis) -> Result<Abbreviation> {
    let through_the_year = |zone: &Zone| [0, 91, 182, 273, 365].map(|days| zone.in_force(near - days * DAY));
    let meanings = |zone: &Zone| through_the_year(zone).into_iter().filter(|(own, _)| own == name).map(|it| it.1);
    if let Some(offset) = zone.and_then(|zone| meanings(zone).next()) {
        return Ok(Abbreviation::Offset(offset));
    }
    if zone.is_some_and(|zone| zone.name().starts_with("Etc/GMT")) {
        return Ok(Abbreviation::Unknown);
    }
    let elsewhere = Zone::all().flat_map(|zone| meanings(&zone).collect_vec()).unique().collect_vec();
    let Some(zone) = zone else {
        return match elsewhere[..] {
            [offset] => Ok(Abbreviation::Offset(offset)),
            [] => Err(Error::invalid(format!("the zone `{name}` is not known; give --timezone"))),
            _ => Err(Error::invalid(format!(
                "the zone `{name}` means different things in different countries; give --timezone, such as \
                 America/Chicago"
            ))),
        };
    };
    // The database has no letters for many zones, and others' are shortened locally: AST in Riyadh, EST in Sydney.
    let (own, own_offset) = zone.in_force(near);
    let may_be_own = own.starts_with(['+', '-']) || through_the_year(zone).iter().any(|(own, _)| own.ends_with(name));
    match elsewhere[..] {
        [] => Ok(Abbreviation::Unknown),
        [offset] if offset == own_offset => Ok(Abbreviation::Offset(offset)),
        [offset] if !may_be_own => Ok(Abbreviation::OtherZone(offset)),
        _ => {
            let fixed = format!("; if they are that zone's, give --timezone Etc/GMT{:+}", -own_offset / HOUR);
            let advice = if own_offset % HOUR == 0 { fixed.as_str() } else { "" };
            Err(Error::invalid(format!(
                "the times are in {name}, which --timezone {zone} does not use and which means another offset \
                 elsewhere{advice}"
            )))
        }
    }
}
