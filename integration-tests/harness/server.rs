use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use subcool_runtime::Channel;

/// A `subcool serve` process on a free loopback port, which is killed when this is dropped.
pub(crate) struct ServerProcess {
    child: Option<Child>,
    printed: BufReader<ChildStdout>,
    pub id: u32,
    pub url: String,
}

impl ServerProcess {
    /// Starts `serve`, a command that lacks only its address, and waits until it listens.
    pub(crate) fn start(serve: &mut Command) -> Self {
        let mut child = serve.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self { id: child.id(), child: Some(child), printed, url: String::new() };
        server.url = server.next_url("listening");
        server
    }

    /// The URL in the next line that it prints, which must be about `what`.
    pub(crate) fn next_url(&mut self, what: &str) -> String {
        let mut line = String::new();
        self.printed.read_line(&mut line).unwrap();
        line.trim().strip_prefix(&format!("{what} on ")).expect("the server starts").to_owned()
    }

    pub(crate) fn channel(&self) -> Channel {
        Channel::remote(&self.url).unwrap()
    }

    /// Sends SIGTERM.
    pub(crate) fn terminate(&self) {
        assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", self.id)]).status().unwrap().success());
    }

    /// Waits for the server to exit. Its log is in the output if its command piped that.
    pub(crate) fn wait(mut self) -> Output {
        self.child.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            _ = child.kill();
            _ = child.wait();
        }
    }
}
