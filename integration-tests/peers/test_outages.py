"""Peers that hang, descriptors that run out, and signals in a container."""

import os
import signal
import socket
import time
from contextlib import ExitStack

import psutil
import pytest
from support.processes import program, until
from support.product import BINARY, url_of
from support.s3 import S3, Bucket


def test_a_run_says_what_frozen_peer_it_waits_for_and_gives_up(subcool, processes, fleet):
    """The cases run side by side, since each takes a minute. Waits that nested would outlast `finish`."""
    s3 = S3(processes)
    on_s3 = subcool.using(**Bucket(s3).env)
    features, frozen_gateway = subcool.serve("--role=features"), subcool.serve()
    cases = [
        (on_s3, s3.address),
        (subcool.using(SUBCOOL_ENDPOINT=url_of(frozen_gateway)), url_of(frozen_gateway)),
        (subcool.using(SUBCOOL_ENDPOINT=url_of(subcool.gateway({"features": features}))), url_of(features)),
        (subcool.using(SUBCOOL_ENDPOINT=url_of(on_s3.serve())), s3.address),
    ]
    for frozen in [s3.server, features, frozen_gateway]:
        frozen.child.send_signal(signal.SIGSTOP)
    runs = [
        client.using(SUBCOOL_STORE=client.env["SUBCOOL_STORE"] + f"/{index}").start(
            "fleet", "run", fleet.folder / "fleet.toml"
        )
        for index, (client, _) in enumerate(cases)
    ]
    for run, (_, peer) in zip(runs, cases, strict=True):
        assert peer in run.finish(1).splitlines()[-1]
    # In the last case it is the gateway that waits, and its log says so.
    for run, (_, peer) in zip(runs[:-1], cases, strict=False):
        assert any("waiting" in line and peer in line for line in run.output().splitlines())


def test_a_server_with_no_descriptors_left_rests_and_recovers(subcool):
    server = subcool.serve()
    process, (host, port) = psutil.Process(server.child.pid), url_of(server).removeprefix("http://").split(":")
    process.rlimit(psutil.RLIMIT_NOFILE, (process.num_fds() + 20,) * 2)
    with ExitStack() as silent:
        for _ in range(25):
            silent.enter_context(socket.create_connection((host, int(port))))
        server.wait_until(lambda: "have to wait" in server.output())
        before = sum(process.cpu_times()[:2])
        time.sleep(3)
        assert sum(process.cpu_times()[:2]) - before < 0.2
        # The silent connections are still open at this end.
        subcool.using(SUBCOOL_ENDPOINT=url_of(server)).run("models", "list")
        server.terminate()


@pytest.mark.skipif(os.geteuid() != 0, reason="a namespace of process ids needs root")
def test_a_command_ends_on_sigterm_as_a_containers_first_process(subcool, processes, bucket):
    with socket.create_server(("127.0.0.1", 0)) as silent_store:
        env = bucket.env | {"AWS_ENDPOINT": f"http://127.0.0.1:{silent_store.getsockname()[1]}"}
        in_container = [program("unshare"), "--pid", "--fork", "--kill-child", BINARY]
        container = processes.start(*in_container, "fleet", "run", f"{bucket.url}/fleet.toml", env=env)
        silent_store.settimeout(60)
        with silent_store.accept()[0]:
            (command,) = until(psutil.Process(container.child.pid).children, "the command")
            command.terminate()
            container.finish(128 + signal.SIGTERM)
