//! The `subcool` command: every service, the gateway and their client in one binary.
#![allow(dead_code)]

mod commands;
mod input;
mod output;
mod progress;
mod reports;
mod settings;
mod wiring;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds and names faults in fleets of air conditioners, VRF systems and chillers.
#[derive(Debug, Parser)]
#[command(name = "subcool", version, max_term_width = 120)]
#[command(after_help = "Start with `subcool demo`.\n\n\
    Exit codes: 0 the work was done, whatever was found; 2 bad usage or input; 1 any other failure.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    settings: settings::Settings,
}

#[tokio::main]
async fn main() -> ExitCode {
    let Cli { command, settings } = Cli::parse();
    match command.run(&settings).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", output::printable(&error.to_string()));
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}
