"""Child processes with a bare environment, so that none finds the machine's own credentials or clusters."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PATIENCE = 120


def program(name):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH; .ci/install puts it in .tools/bin"
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, what):
    """Waits for `condition` to give something true, and gives that."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Process:
    """A running program, with all that it prints in a file."""

    def __init__(self, command, env, log):
        self.command, self.env, self.log = [str(word) for word in command], env, log
        self.start()

    def start(self):
        with self.log.open("w") as log:
            self.child = subprocess.Popen(self.command, env=self.env, cwd=self.log.parent, stdout=log, stderr=log)

    def output(self):
        return self.log.read_text()

    def is_running(self):
        return self.child.poll() is None

    def wait_until(self, condition):
        def is_ready():
            assert self.is_running(), self.output()
            return condition()

        return until(is_ready, self.command[0])

    def finish(self, exit_code=0):
        assert self.child.wait(PATIENCE) == exit_code, f"{self.command}\n{self.output()}"
        return self.output()

    def terminate(self):
        self.child.terminate()
        return self.finish()

    def kill(self):
        self.child.kill()
        self.child.wait()


class Processes:
    """Starts programs in `folder`, and on leaving kills those that still run, the last first."""

    def __init__(self, folder):
        self.folder, self._started = folder, []

    def start(self, *command, env=None):
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), **(env or {})}
        self._started.append(Process(command, env, self.folder / f"{len(self._started)}.log"))
        return self._started[-1]

    def run(self, *command, env=None, exit_code=0):
        return self.start(*command, env=env).finish(exit_code)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self._started):
            process.kill()
