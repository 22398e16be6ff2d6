//! The `subcool` command: every service, the gateway and their client in one binary.

mod commands;
mod environment;
mod incident_text;
mod input;
mod labelled;
mod method;
mod output;
mod overwriting;
mod progress;
mod recorded;
mod settings;
mod signals;
mod unit_system;
mod webhooks;
mod wiring;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use subcool_core::Result;
use subcool_runtime::{Telemetry, in_span};

use crate::commands::Command;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds and names faults in fleets of air conditioners, VRF systems and chillers.
#[derive(Debug, Parser)]
#[command(name = "subcool", version, max_term_width = 120)]
#[command(after_help = "Start with `subcool demo`.\n\n\
    Exit codes: 0 the work was done, whatever was found; 2 bad usage or input; 1 any other failure.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: settings::Settings,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", output::printable(&error.to_string()));
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}

async fn run() -> Result<()> {
    let matches = Cli::command().get_matches();
    let Cli { command, mut settings } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let server = if let Command::Serve(serve) = &command { Some(serve.name()) } else { None };
    let is_server = server.is_some();
    settings.is_patient = matches!(command, Command::Fleet(_));
    if !is_server {
        signals::end_on_request_as_first_process()?;
    }
    environment::check(Cli::command, is_server)?;
    overwriting::check(&matches).await?;

    let telemetry = Telemetry::start(&settings.telemetry(server))?;
    let work = Box::pin(command.run(&settings));
    // A command is one trace. A server's calls each belong to their caller's.
    let span = format!("subcool {}", matches.subcommand_name().unwrap_or_default());
    let outcome = if is_server { work.await } else { in_span(span, work).await };
    telemetry.finish().await;
    outcome
}
