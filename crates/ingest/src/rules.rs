//! What one reader goes by.

use std::sync::Arc;

use quick_cache::sync::Cache;

use crate::meaning::{Heading, Meaning};
use crate::options::ReadOptions;
use crate::profile::Profile;
use crate::spelling::fold;

/// A fleet's files repeat a few hundred headers, or some tens of thousands where each names its machine.
const REMEMBERED_HEADERS: usize = 1 << 15;

#[derive(Debug)]
pub(crate) struct Rules {
    pub profile: Profile,
    /// The profile's are included.
    pub options: ReadOptions,
    meanings: Cache<Heading, Arc<Meaning>>,
}

impl Rules {
    pub(crate) fn new(profile: Profile, options: ReadOptions) -> Self {
        let mut options = options.or(&profile.0.read);
        options.select.iter_mut().chain(&mut options.ignore).for_each(|name| *name = fold(name));
        Self { profile, options, meanings: Cache::new(REMEMBERED_HEADERS) }
    }

    pub(crate) fn meaning(&self, heading: impl Into<Heading>) -> Arc<Meaning> {
        let heading = heading.into();
        self.meanings.get(&heading).unwrap_or_else(|| {
            let meaning = Arc::new(Meaning::of(&heading, &self.profile));
            self.meanings.insert(heading, Arc::clone(&meaning));
            meaning
        })
    }
}
