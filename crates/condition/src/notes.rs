//! What people have said of a unit. Each thing has its time, so that judging the same days again gives the same.

use std::ops::Range;

use subcool_core::Millis;

use crate::Day;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// Periods that are known to be healthy. The first day of each starts the unit's normal afresh.
    pub healthy: Vec<Range<Millis>>,
    /// When the unit was serviced or repaired. Evidence from before then no longer counts.
    pub services: Vec<Millis>,
    pub rulings: Vec<Ruling>,
}

/// A person's word on a finding. It applies on the first day judged that ends after its `time`.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub time: Millis,
    /// The finding's, as it then stood.
    pub circuit: String,
    pub point: String,
    pub fault: String,
    /// The true fault, or `None` if the finding was dismissed.
    pub confirmed: Option<String>,
}

/// One unit's part of the day that is being judged.
#[derive(Clone, Copy, Debug)]
pub struct UnitDay<'a> {
    pub name: &'a str,
    pub day: &'a Day,
    pub notes: &'a Notes,
}
