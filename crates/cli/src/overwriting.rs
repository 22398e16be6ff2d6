//! Keeps a command from writing over a file that it reads, or over another of its results.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_ingest::find_files;

/// The options that name a file to write, in any command.
const OUTPUTS: [&str; 5] = ["out", "incidents", "report", "write_profile", "export_trees"];
/// The options that name files to read.
const INPUTS: [&str; 4] = ["files", "manifest", "labels", "profile"];

pub(crate) async fn check(mut command: &ArgMatches) -> Result<()> {
    while let Some((_, subcommand)) = command.subcommand() {
        command = subcommand;
    }
    let outputs = values::<PathBuf>(command, &OUTPUTS);
    if let Some(output) = outputs.iter().duplicates_by(|path| std::path::absolute(path).ok()).next() {
        return Err(Error::invalid("two results cannot go to one file").about(output.display()));
    }
    for output in outputs {
        let Ok(target) = output.canonicalize() else { continue };
        for pattern in values::<String>(command, &INPUTS) {
            if finds(pattern, &target).await? {
                let refusal = Error::invalid("this is an input file; write the result to another");
                return Err(refusal.about(output.display()));
            }
        }
    }
    Ok(())
}

fn values<'a, T: Clone + Send + Sync + 'static>(command: &'a ArgMatches, options: &[&str]) -> Vec<&'a T> {
    options.iter().filter_map(|option| command.try_get_many(option).ok().flatten()).flatten().collect()
}

async fn finds(pattern: &str, target: &Path) -> Result<bool> {
    let is_target = |name: &str| Path::new(name).canonicalize().is_ok_and(|file| file == target);
    // A pipe is not looked up, since that would use it up.
    let is_glob = !Path::new(pattern).exists() || Path::new(pattern).is_dir();
    Ok(is_target(pattern) || (is_glob && find_files(pattern).await?.iter().any(|file| is_target(&file.name))))
}
