"""The `subcool` binary, as a command and as servers."""

import json
import os
import re
from pathlib import Path

from support.processes import ROOT

BINARY = Path(os.environ.get("SUBCOOL_BIN", ROOT / "target/debug/subcool")).resolve()
DETECTION_SERVICES = ["features", "evidence-fusion", "diagnosis"]
SERVICES = [*DETECTION_SERVICES, "augmentation", "embedding"]
RESULT_FILES = ["units.csv", "incidents.csv"]


def url_of(server, what="listening"):
    """Waits for a server to say where it listens, or where it serves `health`."""
    return server.wait_until(lambda: re.search(rf"^{what} on (\S+)\n", server.output(), re.MULTILINE))[1]


class Subcool:
    """Runs the product with the variables in `env`. Its store is a scratch folder unless they say otherwise."""

    def __init__(self, processes, **env):
        self.processes, self.env = processes, {"SUBCOOL_STORE": str(processes.folder / "store"), **env}

    def using(self, **env):
        return Subcool(self.processes, **{**self.env, **env})

    def start(self, *words):
        return self.processes.start(BINARY, *words, env=self.env)

    def run(self, *words, exit_code=0):
        return self.start(*words).finish(exit_code)

    def json(self, *words):
        return json.loads(self.run(*words, "--json", "--log-level=off"))

    def serve(self, *words, port=0):
        server = self.start("serve", f"--listen=127.0.0.1:{port}", *words)
        url_of(server)
        return server

    def gateway(self, services):
        """Serves a gateway in front of `services`, a server for each role."""
        return self.serve("--role=gateway", *(f"--service={role}={url_of(it)}" for role, it in services.items()))
