"""The examples for clients, run as their own comments say."""

import sys

import pytest
from support.processes import ROOT
from support.product import url_of

TOKEN = "dummy-token-0123456789"


@pytest.fixture
def address(subcool, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    return url_of(subcool.serve("--write-token-file=token")).removeprefix("http://")


def test_the_python_example_finds_the_leak(address, processes, fleet):
    example = [sys.executable, ROOT / "examples/detect.py", fleet.leaking_file, address]
    assert "refrigerant_leak since 2026-06-" in processes.run(*example, env={"SUBCOOL_TOKEN": TOKEN})


def test_the_grpcurl_example_lists_describes_and_calls(address, processes):
    printed = processes.run(ROOT / "examples/grpcurl.sh", address, env={"SUBCOOL_TOKEN": TOKEN})
    for expected in ["subcool.v1.DetectionService", "rpc GetModel", '"SERVING"', '"fault": "refrigerant_leak"']:
        assert expected in printed
