"""What an OTLP collector receives, and the alerts and dashboard that are built on it."""

import json
import re
import socket
from contextlib import closing

import pytest
import yaml
from support.certificates import issue
from support.collector import Collector, attributes
from support.processes import ROOT, free_port, program
from support.product import DETECTION_SERVICES, url_of

MONITORING = ROOT / "deploy/monitoring"


@pytest.fixture
def collector():
    with closing(Collector()) as collector:
        yield collector


def exercise(subcool, fleet):
    """Fits, detects and is refused through a gateway and separate services. Gives the gateway's log."""
    services = {role: subcool.serve(f"--role={role}") for role in DETECTION_SERVICES}
    gateway = subcool.using(SUBCOOL_LOG_FORMAT="json").gateway(services)
    client = subcool.using(SUBCOOL_ENDPOINT=url_of(gateway))
    client.run("baseline", fleet.healthy_file, "--model=unit")
    client.run("detect", fleet.leaking_file, "--model=unit", "--out=rows.csv", "--incidents=incidents.csv")
    client.run("models", "show", "absent", exit_code=2)
    for service in services.values():
        service.terminate()
    return gateway.terminate()


def trace_of(collector, command):
    """The spans of a command's trace, which must be one tree."""
    spans = collector.received["traces"]
    (root,) = [span for _, span in spans if span.name == f"subcool {command}"]
    trace = [(service, span) for service, span in spans if span.trace_id == root.trace_id]
    assert {span.parent_span_id for _, span in trace} <= {span.span_id for _, span in trace} | {b""}
    return root.trace_id, trace


def points(metric):
    return getattr(metric, metric.WhichOneof("data")).data_points


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_one_trace_runs_from_the_command_through_every_service(subcool, collector, fleet, tmp_path, protocol):
    log = exercise(subcool.using(**collector.env(protocol)), fleet)

    _, trace = trace_of(collector, "detect")
    assert {service for service, _ in trace} == {f"subcool-{role}" for role in ["cli", "gateway", *DETECTION_SERVICES]}
    assert len({span.trace_id for _, span in collector.received["traces"]}) == 3, "a call lost its trace"

    refused, _ = trace_of(collector, "models")
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert [line["code"] for line in lines if line.get("trace_id") == refused.hex()] == ["NOT_FOUND"]
    assert refused in {record.trace_id for _, record in collector.received["logs"]}

    # Counters are cumulative, so the last report of each holds.
    metrics = {metric.name: metric for service, metric in collector.received["metrics"] if service == "subcool-gateway"}
    for kind in ["rows", "incidents"]:
        written = len((tmp_path / f"{kind}.csv").read_text().splitlines()) - 1
        assert sum(point.as_int for point in points(metrics[f"subcool.{kind}"])) == written > 0


def test_hops_inside_one_process_are_in_the_trace(subcool, collector, fleet):
    subcool.run("baseline", fleet.healthy_file, "--model=unit")
    subcool.using(**collector.env(), OTEL_SERVICE_NAME="plant-7").run("detect", fleet.leaking_file, "--model=unit")
    _, trace = trace_of(collector, "detect")
    assert {service for service, _ in trace} == {"plant-7"}
    services = {span.name.split("/")[0] for _, span in trace}
    assert {"subcool.v1.DetectionService", "subcool.v1.FeatureService"} <= services


def test_commands_work_with_a_collector_that_is_absent_or_never_answers(subcool):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for port in [free_port(), silent.getsockname()[1]]:
            for protocol in ["http/protobuf", "grpc"]:
                # Waiting out this timeout would exhaust the test's patience.
                env = {"ENDPOINT": f"http://127.0.0.1:{port}", "PROTOCOL": protocol, "TIMEOUT": "3600000"}
                client = subcool.using(**{f"OTEL_EXPORTER_OTLP_{name}": value for name, value in env.items()})
                assert "no models" in client.run("models", "list")


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_a_collectors_private_authority_has_a_variable_of_its_own(subcool, processes, protocol):
    issue(processes)
    with closing(Collector(tls=processes.folder)) as collector:
        client = subcool.using(**collector.env(protocol))
        client.run("models", "list")
        assert not collector.received["traces"]
        client.using(OTEL_EXPORTER_OTLP_CERTIFICATE="ca.crt").run("models", "list")
        assert collector.received["traces"]


def test_the_alerts_fire_when_they_should(processes):
    assert "SUCCESS" in processes.run(program("promtool"), "test", "rules", MONITORING / "alerts.test.yaml")


def test_alerts_and_dashboard_are_valid_and_use_only_what_is_exported(subcool, collector, fleet, processes, tmp_path):
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    queries = [target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]]
    rules = [{"record": f"panel:{index}", "expr": query} for index, query in enumerate(queries)]
    (tmp_path / "panels.yaml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    processes.run(program("promtool"), "check", "rules", "panels.yaml", MONITORING / "alerts.yaml")

    exercise(subcool.using(**collector.env()), fleet)
    server = subcool.using(**collector.env(), OTEL_METRIC_EXPORT_INTERVAL="500").serve(
        f"--fleet={fleet.folder}/fleet.toml", "--every=1h"
    )
    server.wait_until(lambda: any(it.name == "subcool.fleet.newest_reading" for _, it in collector.received["metrics"]))
    server.terminate()
    # Only pushed readings make these two, and none is pushed here.
    series, labels = {"subcool_fleet_last_push_seconds", "subcool_fleet_points_total"}, set()
    for _, metric in collector.received["metrics"]:
        # Prometheus's names: underscores, then the unit, then the kind.
        suffixes = ["_count", "_bucket"] if metric.HasField("histogram") else ["_total" * metric.sum.is_monotonic]
        series |= {metric.name.replace(".", "_") + "_seconds" * (metric.unit == "s") + suffix for suffix in suffixes}
        labels |= {label.replace(".", "_") for point in points(metric) for label in attributes(point)}
    rpc_labels = {"rpc_system_name", "rpc_method", "rpc_response_status_code", "network_transport"}
    assert labels == rpc_labels | {"lane", "state", "fault", "fleet"}, "no label may name a unit or a model"

    queries += [rule["expr"] for rule in yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"][0]["rules"]]
    assert set(re.findall(r"\b(?:rpc|subcool|process|network)_\w+", " ".join(queries))) <= series | labels
