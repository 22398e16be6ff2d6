use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// A `subcool serve` process on a free loopback port, which ends when this is dropped.
pub(crate) struct ServerProcess {
    child: Child,
    pub url: String,
}

impl ServerProcess {
    /// Starts `serve`, a command that lacks only its address, and waits until it listens.
    pub(crate) fn start(serve: &mut Command) -> Self {
        let mut child = serve.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("listening on ").expect("the server starts").to_owned();
        Self { child, url }
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
