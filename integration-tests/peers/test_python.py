"""The Python package: packed by maturin, installed by pip, and tested away from the checkout."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from support.processes import ROOT
from support.product import BINARY


def test_the_installed_wheel_passes_its_own_tests(tmp_path):
    def run(*command, **env):
        subprocess.run(command, cwd=tmp_path, env=env, check=True)

    # maturin moves what it packs, so it gets a copy.
    prebuilt = {"PREBUILT": shutil.copy(BINARY, tmp_path / "subcool"), "REAL_CARGO": os.environ.get("CARGO", "cargo")}
    stand_in = {**os.environ, **prebuilt, "CARGO": str(Path(__file__).parent / "support/prebuilt_cargo")}
    options = ["--profile=dev", "--auditwheel=skip", "--compression-method=stored", f"--target-dir={tmp_path}/target"]
    build = [sys.executable, "-m", "maturin", "build", *options, f"--out={tmp_path}/wheels"]
    subprocess.run(build, cwd=ROOT / "python", env=stand_in, check=True)
    (wheel,) = (tmp_path / "wheels").iterdir()

    # The new environment borrows this one's libraries, so pip checks the wheel's requirements with no download.
    venv.create(tmp_path / "venv")
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(path for path in sys.path if path.endswith("site-packages")))
    python, bare = tmp_path / "venv/bin/python", {"HOME": str(tmp_path), "MPLBACKEND": "agg"}
    run(python, "-m", "pip", "install", "--no-index", "--no-compile", wheel, **bare)
    run(tmp_path / "venv/bin/subcool", "--version")
    assert (packages / "subcool/py.typed").exists()

    shutil.copytree(ROOT / "python/tests", tmp_path / "tests")
    run(python, "-m", "pytest", "tests", **bare)
