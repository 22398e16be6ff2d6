"""The product, as its users call it: by the command line and over gRPC."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

SERVICES = ("features", "evidence-fusion", "augmentation", "embedding", "diagnosis")

Topology = Literal["one process", "separate processes"]
TOPOLOGIES: tuple[Topology, ...] = ("one process", "separate processes")


@dataclass(frozen=True)
class Product:
    binary: Path
    # Scratch space for one case at one size. Commands run here, and the store is its `store`.
    folder: Path
    seed: int

    def run(self, *words: str | Path) -> str:
        """Runs a command and gives its standard output."""
        with self.start(*words, stderr=subprocess.PIPE) as process:
            output, errors = process.communicate()
        if process.returncode:
            raise RuntimeError(f"subcool {words[0]} failed: {errors}")
        return output

    def start(self, *words: str | Path, stderr: int = subprocess.DEVNULL) -> subprocess.Popen[str]:
        environment = {**os.environ, "SUBCOOL_STORE": str(self.folder / "store")}
        return subprocess.Popen(
            [self.binary, *words], cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=stderr, text=True
        )

    @contextmanager
    def serve(self, *words: str) -> Iterator[str]:
        """Runs `subcool serve`, and gives its HOST:PORT."""
        with self.start("serve", "--listen", "127.0.0.1:0", *words) as process:
            try:
                assert process.stdout is not None
                yield process.stdout.readline().strip().removeprefix("listening on http://")
            finally:
                process.kill()

    @contextmanager
    def gateway(self, topology: Topology) -> Iterator[str]:
        """Runs a gateway with its services, and gives its HOST:PORT."""
        with ExitStack() as servers:
            remote = SERVICES if topology == "separate processes" else ()
            found = [f"--service={role}=http://{servers.enter_context(self.serve('--role', role))}" for role in remote]
            yield servers.enter_context(self.serve("--role", "gateway", *found))
