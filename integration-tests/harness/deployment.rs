use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};

use subcool_runtime::Channel;
use tempfile::TempDir;

use super::server::ServerProcess;

const SERVICES: [&str; 5] = ["features", "evidence-fusion", "augmentation", "embedding", "diagnosis"];

/// The cells of one CSV row, by header.
pub(crate) type Row = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Topology {
    /// Commands run everything in their own process, and gRPC clients get one server with every role.
    OneProcess,
    /// The gateway and each service have a process of their own, and commands use `--endpoint`.
    Separate,
}

impl Topology {
    pub(crate) const BOTH: [Self; 2] = [Self::OneProcess, Self::Separate];
}

pub(crate) struct Deployment {
    gateway: Option<ServerProcess>,
    services: Vec<ServerProcess>,
    folder: TempDir,
}

impl Deployment {
    pub(crate) fn new(topology: Topology) -> Self {
        let mut deployment = Self { gateway: None, services: Vec::new(), folder: tempfile::tempdir().unwrap() };
        if let Topology::Separate = topology {
            let mut gateway = deployment.command("serve --role gateway");
            for role in SERVICES {
                let service = ServerProcess::start(&mut deployment.command(&format!("serve --role {role}")));
                gateway.arg(format!("--service={role}={}", service.url));
                deployment.services.push(service);
            }
            deployment.gateway = Some(ServerProcess::start(&mut gateway));
        }
        deployment
    }

    /// A path in the folder where commands run. The store is at `store`.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn rows(&self, csv_file: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(csv_file)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// `subcool` with the arguments in `words`, which are split at spaces.
    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_subcool"));
        command.env_clear().env("SUBCOOL_STORE", self.path("store")).env("SUBCOOL_LOG_LEVEL", "warn");
        if let Some(gateway) = self.gateway.as_ref().filter(|_| !self.services.is_empty()) {
            command.env("SUBCOOL_ENDPOINT", &gateway.url);
        }
        command.current_dir(self.folder.path()).args(words.split_whitespace());
        command
    }

    /// Runs a command that must succeed, and gives its standard output.
    #[track_caller]
    pub(crate) fn run(&self, words: &str) -> String {
        String::from_utf8(self.run_expecting(0, words).stdout).unwrap()
    }

    /// Runs a command with `--json`.
    #[track_caller]
    pub(crate) fn json(&self, words: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{words} --json"))).unwrap()
    }

    /// Runs a command that must be refused as bad input, and gives its message.
    #[track_caller]
    pub(crate) fn refusal(&self, words: &str) -> String {
        String::from_utf8(self.run_expecting(2, words).stderr).unwrap()
    }

    #[track_caller]
    pub(crate) fn run_expecting(&self, exit_code: i32, words: &str) -> Output {
        let output = self.command(words).output().unwrap();
        let printed = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes)).concat();
        assert_eq!(output.status.code(), Some(exit_code), "subcool {words}\n{printed}");
        output
    }

    /// The gateway, for a gRPC client.
    pub(crate) fn gateway(&mut self) -> Channel {
        let mut serve = self.command("serve");
        self.gateway.get_or_insert_with(|| ServerProcess::start(&mut serve)).channel()
    }

    /// The servers that run now, the gateway first.
    pub(crate) fn servers(&self) -> impl Iterator<Item = &ServerProcess> {
        self.gateway.iter().chain(&self.services)
    }
}
