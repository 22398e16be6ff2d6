from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support.browser import Visitor
from support.processes import Processes, program
from support.product import RESULT_FILES, Subcool
from support.s3 import S3, Bucket
from support.site import Site


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path) as processes:
        yield processes


@pytest.fixture
def subcool(processes):
    return Subcool(processes)


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("s3")) as processes:
        yield S3(processes)


@pytest.fixture
def bucket(s3):
    return Bucket(s3)


@dataclass
class Fleet:
    folder: Path
    units: int
    healthy_file: Path
    leaking_file: Path


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    """A small simulated fleet, and the readings of one more unit without and with a leak."""
    folder = tmp_path_factory.mktemp("simulated")
    with Processes(folder) as processes:
        for name, *options in [
            ("fleet", "--units=12"),
            ("healthy", "--units=1", "--healthy"),
            ("leaking", "--units=1"),
        ]:
            Subcool(processes).run("simulate", f"--out={name}", "--days=14", "--interval=2m", *options)
    assert "refrigerant_leak" in (folder / "leaking/truth.csv").read_text()
    return Fleet(folder / "fleet", 12, *(next((folder / name).rglob("*.parquet")) for name in ["healthy", "leaking"]))


@pytest.fixture(scope="session")
def undisturbed(fleet, tmp_path_factory):
    """The result files of one process's run of the fleet, on a local store."""
    with Processes(tmp_path_factory.mktemp("undisturbed")) as processes:
        Subcool(processes).run("fleet", "run", fleet.folder / "fleet.toml", "--out=out")
    files = {name: (processes.folder / "out" / name).read_bytes() for name in RESULT_FILES}
    assert b",faulty," in files["units.csv"] and b",healthy," in files["units.csv"]
    return files


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("site")) as processes:
        return Site.make(processes)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visitor(browser):
    visitor = Visitor(browser)
    yield visitor
    visitor.close()
