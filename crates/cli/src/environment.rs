//! Catches misspelt `SUBCOOL_*` variables, which would otherwise leave a default silently in force.

use std::collections::BTreeSet;

use itertools::Itertools;
use subcool_core::{Error, Result};

use crate::settings::TOKEN_VARIABLE;
use crate::webhooks::SECRET_VARIABLE;

/// A name this few edits from a valid one is taken for a slip.
const MAX_SLIP: usize = 2;

/// A server refuses every unknown variable. Other commands run in users' own scripts, and refuse only likely slips.
pub(crate) fn check(definition: impl FnOnce() -> clap::Command, is_server: bool) -> Result<()> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let names: Vec<_> = names.filter(|name| name.starts_with("SUBCOOL_") && !is_set_by_others(name)).collect();
    if names.is_empty() {
        return Ok(());
    }
    let mut valid = BTreeSet::from([TOKEN_VARIABLE, SECRET_VARIABLE].map(str::to_owned));
    collect_variables(&definition(), &mut valid);
    let is_slip = |name: &str| valid.iter().any(|valid| strsim::damerau_levenshtein(name, valid) <= MAX_SLIP);
    match names.iter().find(|name| !valid.contains(*name) && (is_server || is_slip(name))) {
        Some(name) => Err(Error::invalid(format!("{name} is not a setting; they are {}", valid.iter().join(", ")))),
        None => Ok(()),
    }
}

/// Scripts keep the binary's path in `SUBCOOL_BIN`, and Kubernetes describes each Service in variables named after it.
fn is_set_by_others(name: &str) -> bool {
    let is_link = name.ends_with("_PORT") && std::env::var(name).is_ok_and(|value| value.starts_with("tcp://"));
    name == "SUBCOOL_BIN" || is_link || ["_SERVICE_HOST", "_SERVICE_PORT", "_TCP"].iter().any(|it| name.contains(it))
}

fn collect_variables(command: &clap::Command, names: &mut BTreeSet<String>) {
    names.extend(command.get_arguments().filter_map(|argument| Some(argument.get_env()?.to_str()?.to_owned())));
    command.get_subcommands().for_each(|subcommand| collect_variables(subcommand, names));
}
