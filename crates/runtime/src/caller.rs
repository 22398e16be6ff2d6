//! What a caller may do. The gRPC and HTTP adapters make the same check.

use std::collections::BTreeSet;

use http::Extensions;
use subcool_core::{Error, ErrorKind, Result};

use crate::method::Method;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    Read,
    Write,
}

/// What one right extends to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Everything,
    Fleets(BTreeSet<String>),
}

impl Reach {
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fleets(one), Self::Fleets(other)) => Self::Fleets(&one | &other),
            _ => Self::Everything,
        }
    }
}

/// The rights of whoever made a request.
#[derive(Clone, Debug)]
pub struct Caller {
    reads: Reach,
    writes: Option<Reach>,
}

impl Caller {
    /// One in this process, or on a server that asks for no token.
    pub const TRUSTED: Self = Self { reads: Reach::Everything, writes: Some(Reach::Everything) };

    /// One whose token is among the read tokens, the write tokens, or both. Who may write may read.
    pub(crate) fn new(reads: Option<Reach>, writes: Option<Reach>) -> Option<Self> {
        Some(Self { reads: reads.into_iter().chain(writes.clone()).reduce(Reach::and)?, writes })
    }

    /// The caller of the gRPC request that has these extensions.
    pub fn of(extensions: &Extensions) -> Self {
        extensions.get().cloned().unwrap_or(Self::TRUSTED)
    }

    /// Refuses a caller who lacks `right` on `fleet`.
    pub fn check(&self, right: Right, fleet: &str) -> Result<()> {
        match self.reach(right) {
            None => Err(denied("the token is read-only".into())),
            Some(Reach::Fleets(fleets)) if !fleets.contains(fleet) => {
                let verb = if right == Right::Write { "write to" } else { "read" };
                Err(denied(format!("the token may not {verb} the fleet `{fleet:.80}`")))
            }
            Some(_) => Ok(()),
        }
    }

    /// Refuses what the caller may not do on any fleet. The handler of an RPC that names a fleet checks that one.
    pub(crate) fn check_method(&self, method: &Method) -> Result<()> {
        let name = &method.name;
        match self.reach(if method.stores_nothing { Right::Read } else { Right::Write }) {
            None => Err(denied(format!("the token is read-only, and {name} may write"))),
            Some(Reach::Fleets(_)) if !method.keeps_to_a_fleet => {
                Err(denied(format!("the token is limited to named fleets, and {name} reaches further")))
            }
            Some(_) => Ok(()),
        }
    }

    fn reach(&self, right: Right) -> Option<&Reach> {
        if right == Right::Write { self.writes.as_ref() } else { Some(&self.reads) }
    }
}

fn denied(message: String) -> Error {
    Error::new(ErrorKind::PermissionDenied, message)
}
