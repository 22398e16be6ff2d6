import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

COMMAND = [sys.executable, "-m", "subcool"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUBCOOL_STORE", str(tmp_path / "store"))


@pytest.fixture(scope="session")
def command():
    return lambda *words: subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True, text=True)


@pytest.fixture(scope="session")
def manifest(command, tmp_path_factory):
    """A simulated fleet of one unit, which starts to leak."""
    folder = tmp_path_factory.mktemp("fleet")
    command("simulate", f"--out={folder}", "--units=1", "--days=21", "--interval=2m")
    assert "refrigerant_leak" in (folder / "truth.csv").read_text()
    return folder / "fleet.toml"


@pytest.fixture
def leaking(manifest):
    return pd.read_parquet(next(manifest.parent.rglob("*.parquet")))


@pytest.fixture
def labelled():
    """Three classes that lie far apart, shuffled."""
    dice = np.random.default_rng(0)
    centres = {"normal": [0, 0, 0], "leak": [8, 0, 0], "$fouled$ {": [0, 8, 0]}
    parts = [
        pd.DataFrame(dice.normal(centre, 1, (60, 3)), columns=["a", "b", "c"]).assign(fault=name)
        for name, centre in centres.items()
    ]
    return pd.concat(parts, ignore_index=True).sample(frac=1, random_state=0)
