"""A nightly fleet run: each unit's baseline and state are stored, and new days of minutes have arrived."""

import csv
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..case import Case, Comparison, Size
from ..product import TOPOLOGIES, Product
from ..rpc import Client
from ..timing import Timing, timed

PEER = Path(__file__).parents[1] / "peers" / "nightly.py"
BASELINE_DAYS = 5
# Larger fleets repeat these machines under other names, which spares the simulator and the disk but not the readers.
# A copy's number leads its name. Siblings are neighbours by name, and no real machine has twenty twins.
DISTINCT_UNITS = 250
SHAPES: dict[Size, tuple[int, int]] = {"small": (500, 1), "usual": (5000, 1), "large": (5000, 10)}


@dataclass
class Site:
    """A fleet's inbox under the store, which is given a few days' files at a time."""

    product: Product
    units: int
    days_delivered: int = 0

    @property
    def inbox(self) -> Path:
        return self.product.folder / "store"

    def simulate(self, days: int) -> None:
        sizes = f"--units {DISTINCT_UNITS} --days {days} --baseline-days {BASELINE_DAYS} --seed {self.product.seed}"
        self.product.run("simulate", "--out", "simulated", "--daily-files", *sizes.split())
        shutil.copytree(self.product.folder / "simulated", self.inbox, ignore=shutil.ignore_patterns("data"))

    def deliver(self, days: int) -> None:
        shutil.rmtree(self.inbox / "data", ignore_errors=True)
        for source in (self.product.folder / "simulated" / "data").glob("*/*"):
            files = sorted(source.iterdir())[self.days_delivered : self.days_delivered + days]
            for copy in range(self.units // DISTINCT_UNITS):
                folder = self.inbox / "data" / source.parent.name / f"{copy}+{source.name}"
                folder.mkdir(parents=True)
                for file in files:
                    os.link(file, folder / file.name)
        self.days_delivered += days
        os.sync()

    def run_command(self) -> float:
        """Gives the peak memory in MiB."""
        process = self.product.start("fleet", "run", "store/fleet.toml", "--out", "results")
        peaks = [0]

        # `wait4` would count the memory that this process had when it started the command.
        def watch() -> None:
            with suppress(OSError, IndexError):
                while True:
                    peaks.append(int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]))
                    time.sleep(0.01)

        threading.Thread(target=watch, daemon=True).start()
        process.communicate()
        if process.returncode:
            raise RuntimeError("the fleet run failed")
        return max(peaks) / 1024

    def run_peer(self) -> Timing:
        command = [sys.executable, str(PEER), "store/data", "peer-state", "peer.csv"]
        environment = {**os.environ, "OMP_NUM_THREADS": "1"}
        return timed(lambda: subprocess.run(command, cwd=self.product.folder, env=environment, check=True), 1)[0]

    def errors(self, results: str) -> int:
        """Healthy units that are called faulty, and units with a fully developed fault that are not."""
        with (self.inbox / "truth.csv").open() as truth, (self.product.folder / results).open() as found:
            faults = {row["unit"]: row for row in csv.DictReader(truth)}
            verdicts = [(row["unit"].split("+")[1], row["status"] == "faulty") for row in csv.DictReader(found)]
        last_day = max(file.stem for file in self.inbox.glob("data/*/0+*/*"))
        begun = {unit for unit, fault in faults.items() if fault["start"][:10] <= last_day}
        developed = {unit for unit, fault in faults.items() if fault["fully_developed"] < last_day}
        return sum(unit not in begun if is_faulty else unit in developed for unit, is_faulty in verdicts)


def compare(site: Site, days: int) -> Iterator[Comparison | str]:
    site.simulate(BASELINE_DAYS + 2 + 3 * days)
    # The first night learns, and the second fills numba's cache.
    for warm_up_days in (BASELINE_DAYS + 1, 1):
        site.deliver(warm_up_days)
        site.run_command()
        site.run_peer()

    nights: list[tuple[str, Timing, Timing]] = []
    manifest = (site.inbox / "fleet.toml").read_text()
    for topology in TOPOLOGIES:
        site.deliver(days)
        with site.product.gateway(topology) as address:
            ours, _ = timed(partial(Client(address).collect, "FleetService.RunFleet", manifest=manifest), 1)
        nights.append((f"gRPC, {topology}", ours, site.run_peer()))
    site.deliver(days)
    ours, peak = timed(site.run_command, 1)
    nights.append(("command line, with report", ours, site.run_peer()))

    shape = f"{site.units:,} units × {days} d"
    wrong, peer_wrong = site.errors("results/units.csv"), site.errors("peer.csv")
    for interface, ours, peer in nights:
        yield Comparison(shape, interface, ours, peer, wrong <= peer_wrong, f"{wrong} units wrong; peer {peer_wrong}")
    report = (site.product.folder / "results" / "report.html").stat().st_size / 1e6
    yield f"{shape}: the command's peak memory is {peak:.0f} MiB, and its report {report:.1f} MB"


def run(product: Product, size: Size) -> Iterator[Comparison | str]:
    units, days = SHAPES[size]
    return compare(Site(product, units), days)


CASES = [Case("fleet", "pyarrow, NumPy, numba", 3, run)]
