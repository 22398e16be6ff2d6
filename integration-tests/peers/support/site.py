"""A small simulated fleet in Chicago, with what a real one has: a price, a frozen sensor and files that are no use."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from support.browser import MARKUP
from support.product import Subcool

ZONE = "America/Chicago"
LEAKING, FROZEN, CORRUPT, BRIEF = "dx-0001", "dx-0002", "dx-corrupt", f"z{MARKUP}"
FROZEN_FROM = pd.Timestamp("2026-06-18", tz="UTC")


@dataclass
class Site:
    """A folder with `fleet/`, and the `store/` and `out/` of one run."""

    folder: Path

    @classmethod
    def make(cls, processes):
        site, subcool = cls(processes.folder), Subcool(processes)
        subcool.run("simulate", "--out=fleet", "--units=9", "--days=24", "--interval=10m")
        rows = site.readings(FROZEN)
        rows.loc[rows.time >= FROZEN_FROM, "suction_temp"] = 11.5
        rows.to_parquet(site.file(FROZEN))
        rows.head(20).to_parquet(site.file(BRIEF))
        site.file(CORRUPT).write_bytes(bytes(range(256)) * 8)
        groups = site.manifest.read_text().replace("\nprofile =", f'\nread = {{ timezone = "{ZONE}" }}\nprofile =')
        site.manifest.write_text(f'energy_price = 0.25\ncurrency = "USD"\n{groups}')
        subcool.run("fleet", "run", site.manifest, "--out=out", exit_code=1)
        return site

    def copy_to(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.log"))
        return Site(folder)

    @property
    def manifest(self):
        return self.folder / "fleet/fleet.toml"

    @property
    def report(self):
        return self.folder / "out/report.html"

    def file(self, unit):
        return self.folder / f"fleet/data/dx/{unit}.parquet"

    def readings(self, unit):
        return pd.read_parquet(self.file(unit))

    def table(self, name):
        return pd.read_csv(self.folder / f"out/{name}.csv")

    def open_incidents(self):
        return self.table("incidents").query("end.isna()")

    def incident_of(self, unit):
        return self.open_incidents().query("unit == @unit").iloc[0]


def at_the_site(time):
    local = pd.Timestamp(time).tz_convert(ZONE)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"
