"""The Helm chart on a real API server. There is no kubelet, so the pods run as local processes."""

import json
import tomllib
import uuid

import grpc
import pytest
import yaml
from support.certificates import issue
from support.cluster import Cluster, Namespace
from support.processes import ROOT, Processes, program, until
from support.product import RESULT_FILES, SERVICES, url_of
from support.web import status_of

CHART = ROOT / "deploy/helm/subcool"
WRITER, READER = "dummy-write-token-0123", "dummy-read-token-0123"
REQUIRED = {
    "image.repository": "subcool",
    "store.url": "s3://bucket",
    "auth.existingSecret": "tokens",
    "tls.existingSecret": "tls",
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("cluster")) as processes:
        yield Cluster(processes)


@pytest.fixture
def namespace(cluster, processes):
    return Namespace(cluster, f"test-{uuid.uuid4().hex[:8]}", processes)


@pytest.fixture
def install(namespace, s3, bucket, processes, tmp_path):
    """Makes the Secrets, with a certificate for loopback, and gives a function that installs the chart."""
    namespace.add_secret("tls", issue(processes))
    namespace.add_secret("tokens", {"write-tokens": WRITER, "read-tokens": READER})
    namespace.add_secret("s3", s3.credentials)

    def install(**values):
        store = {"url": bucket.env["SUBCOOL_STORE"], "existingSecret": "s3", "env": s3.settings}
        (tmp_path / "values.json").write_text(json.dumps({"store": store, **values}))
        required = [f"--set={key}={value}" for key, value in REQUIRED.items() if key != "store.url"]
        namespace.helm("upgrade", "--install", "subcool", CHART, f"--values={tmp_path}/values.json", *required)

    return install


def render(processes, values, exit_code=0):
    settings = [f"--set={key}={value}" for key, value in values.items()]
    return processes.run(program("helm"), "template", "subcool", CHART, *settings, exit_code=exit_code)


def rendered(processes, values):
    return [found for found in yaml.safe_load_all(render(processes, values)) if found]


def serve(namespace, role):
    return namespace.serve(namespace.pending_pods(f"app.kubernetes.io/component={role}", 1)[0])


def is_healthy(url):
    """Asks as a kubelet does, with no token and no TLS. In the answer, field 1 is 1 for SERVING."""
    with grpc.insecure_channel(url.removeprefix("http://"), [("grpc.enable_http_proxy", 0)]) as channel:
        return channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=30) == b"\x08\x01"


@pytest.mark.parametrize("missing", REQUIRED)
def test_a_missing_value_is_named(processes, missing):
    assert missing in render(processes, {**REQUIRED, missing: ""}, exit_code=1)


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"roles.featurs.replicas": 1}, "featurs"),
        ({"defaults.replica": 1}, "replica"),
        ({"store.url": "data"}, "store/url"),
        ({"store.url": "/data", "extraVolumeMounts[0].mountPath": "/dat"}, "on none of extraVolumeMounts"),
        ({"server.enabled": "false"}, "nothing to install"),
        ({"console.every": "15m"}, "console.manifest"),
        ({"console.manifest": "s3://b/f.toml", "console.ingress.enabled": "true"}, "console.ingress.host"),
        ({"tls.mutual": "true", "tls.enabled": "false"}, "tls.mutual needs tls.enabled"),
        ({"fleets.a.manifest": "s3://b/f.toml", "fleets.a.out": "s3://b/out"}, "either a schedule or a runId"),
        ({"fleets.a.manifest": "s3://b/f.toml", "fleets.a.runId": "first"}, "fleets.a.out"),
    ],
)
def test_a_wrong_value_is_named(processes, values, named):
    assert named in render(processes, REQUIRED | values, exit_code=1)


def test_by_default_only_the_gateway_can_reach_the_services(processes):
    objects = rendered(processes, REQUIRED)
    policies = {found["metadata"]["name"]: found["spec"] for found in objects if found["kind"] == "NetworkPolicy"}
    probes, calls = policies["subcool"]["ingress"]
    assert probes == {"ports": [{"port": 50052}]}
    assert [peer["podSelector"] for peer in calls["from"]] == [policies["subcool-gateway"]["podSelector"]]
    assert {found["spec"]["clusterIP"] for found in objects if found["kind"] == "Service"} == {"None"}
    assert "Secret" not in {found["kind"] for found in objects}


def test_the_roles_are_admitted_and_serve_under_tokens_and_mutual_tls(namespace, install, subcool, fleet):
    install(
        auth={"readTokens": True},
        tls={"mutual": True},
        roles={"features": {"autoscaling": {"enabled": True}}},
        networkPolicy={"egress": [{"ports": [{"port": 443}]}]},
    )
    assert "violates PodSecurity" in namespace.kubectl("run", "unrestricted", "--image=subcool", exit_code=1)
    kinds = [found["kind"] for found in namespace.get("deployments,hpa,pdb,networkpolicies")["items"]]
    counts = {"Deployment": 6, "HorizontalPodAutoscaler": 1, "PodDisruptionBudget": 6, "NetworkPolicy": 2}
    assert {kind: kinds.count(kind) for kind in kinds} == counts

    servers = [serve(namespace, role) for role in [*SERVICES, "gateway"]]
    assert all(is_healthy(url_of(server, "health")) for server in servers)

    stranger = subcool.using(SUBCOOL_ENDPOINT=url_of(servers[-1]), SUBCOOL_TLS_CA="ca.crt", SUBCOOL_TOKEN=WRITER)
    writer = stranger.using(SUBCOOL_TLS_CERT="tls.crt", SUBCOOL_TLS_KEY="tls.key")
    reader = writer.using(SUBCOOL_TOKEN=READER)
    writer.run("baseline", fleet.healthy_file, "--model=unit")
    assert "refrigerant_leak" in reader.run("detect", fleet.leaking_file, "--model=unit").replace(" ", "_")
    assert "read-only" in reader.run("baseline", fleet.healthy_file, "--model=unit", exit_code=1)
    assert "cannot reach" in stranger.run("models", "list", exit_code=1)
    assert not any(token in server.output() for server in servers for token in [WRITER, READER])


def test_by_default_one_pod_serves_everything(namespace, install, subcool, fleet):
    install(tls={"enabled": False})
    assert [found["spec"]["replicas"] for found in namespace.get("deployments")["items"]] == [1]
    client = subcool.using(SUBCOOL_ENDPOINT=url_of(serve(namespace, "gateway")))
    assert "needs a token" in client.run("models", "list", exit_code=1)
    client.using(SUBCOOL_TOKEN=WRITER).run("baseline", fleet.healthy_file, "--model=unit")


def test_renewed_secrets_load_with_no_restart(namespace, install, subcool, processes):
    install()
    server = serve(namespace, "gateway")
    old = subcool.using(SUBCOOL_ENDPOINT=url_of(server), SUBCOOL_TLS_CA="ca.crt", SUBCOOL_TOKEN=WRITER)
    old.run("models", "list")
    namespace.renew_secret("tls", issue(processes))
    namespace.renew_secret("tokens", {"write-tokens": READER})
    server.wait_until(lambda: old.using(SUBCOOL_TOKEN=READER).start("models", "list").child.wait() == 0)
    assert "does not know the token" in old.run("models", "list", exit_code=1)


def test_the_console_is_open_to_its_own_customer_only(namespace, install, bucket, fleet, tmp_path):
    bucket.upload(fleet.folder, "in")
    name = tomllib.loads((fleet.folder / "fleet.toml").read_text())["name"]
    north, south = "dummy-north-token-0123", "dummy-south-token-0123"
    namespace.renew_secret("tokens", {"write-tokens": f"{WRITER}\n{north} fleets={name}\n{south} fleets=south"})
    namespace.add_secret("hooks", {"secret": "whsec_" + "ZHVtbXkt" * 4})
    ingress = {"enabled": True, "host": "subcool.example", "tlsSecret": "public"}
    install(
        console={"manifest": f"{bucket.url}/in/fleet.toml", "every": "15m", "ingress": ingress}, webhookSecret="hooks"
    )
    (rule,) = namespace.get("ingress", "subcool-console")["spec"]["rules"]
    backend = rule["http"]["paths"][0]["backend"]["service"]
    assert namespace.get("service", backend["name"])["spec"]["ports"][0]["port"] == backend["port"]["number"]

    console, authority = url_of(serve(namespace, "gateway"), "console"), tmp_path / "ca.crt"
    statuses = [status_of(f"{console}/api/fleet", token, authority) for token in [north, south, None]]
    assert statuses == [200, 403, 401]


def test_jobs_alone_need_no_server_and_take_the_usual_settings(namespace, processes, tmp_path):
    namespace.kubectl("create", "serviceaccount", "own")
    namespace.kubectl("create", "priorityclass", "nightly", "--value=10")
    common = {"manifest": "/plant/fleet.toml", "out": "/plant/out", "suspend": True}
    values = {
        "image": {"repository": "subcool"},
        "store": {"url": "/plant/store"},
        "server": {"enabled": False},
        "serviceAccount": {"create": False, "name": "own"},
        "priorityClassName": "nightly",
        "extraVolumes": [{"name": "plant", "persistentVolumeClaim": {"claimName": "plant"}}],
        "extraVolumeMounts": [{"name": "plant", "mountPath": "/plant"}],
        "fleets": {"once": {**common, "runId": "first"}, "nightly": {**common, "schedule": "* * * * *"}},
    }
    (tmp_path / "values.json").write_text(json.dumps(values))
    upgrade = ["upgrade", "--install", "subcool", CHART, f"--values={tmp_path}/values.json"]
    namespace.helm(*upgrade)
    namespace.kubectl("wait", "jobs", "--all", "--for=condition=Suspended", "--timeout=100s")
    (paused,) = namespace.get("jobs")["items"]
    assert namespace.get("deployments,services,pdb,pods")["items"] == []
    assert namespace.get("cronjob", "subcool-nightly")["spec"]["suspend"]

    namespace.helm(*upgrade, "--set=fleets.once.suspend=false")
    (pod,) = namespace.pending_pods(f"batch.kubernetes.io/job-name={paused['metadata']['name']}", 1)
    assert (pod["spec"]["serviceAccountName"], pod["spec"]["priority"]) == ("own", 10)
    assert "/plant" in [mount["mountPath"] for mount in pod["spec"]["containers"][0]["volumeMounts"]]


def test_a_cronjobs_status_says_what_the_failed_run_alert_takes_it_to(namespace, install):
    """The alert fires while no run is active and none has succeeded since the last one was scheduled."""
    fleets = {"nightly": {"manifest": "s3://b/fleet.toml", "out": "s3://b/out", "schedule": "* * * * *"}}

    def would_alert():
        status = namespace.get("cronjob", "subcool-nightly")["status"]
        return not status.get("active") and status.get("lastSuccessfulTime", "") < status["lastScheduleTime"]

    install(server={"enabled": False}, fleets=fleets)
    (pod,) = namespace.pending_pods("app.kubernetes.io/component=fleet", 1)
    namespace.kubectl("patch", "cronjob", "subcool-nightly", '--patch={"spec": {"suspend": true}}')
    namespace.report_exit(pod, 2)
    until(would_alert, "the failure to show")

    namespace.kubectl("create", "job", "again", "--from=cronjob/subcool-nightly")
    (pod,) = namespace.pending_pods("batch.kubernetes.io/job-name=again", 1)
    namespace.report_exit(pod, 0)
    until(lambda: not would_alert(), "the success to clear it")


def test_a_route_reaches_the_console_and_trusts_its_pods(processes):
    """The API server here lacks the Gateway API's definitions, so these are only rendered."""
    route = {"enabled": "true", "parentRefs[0].name": "edge", "caConfigMap": "authority"}
    values = {"console.manifest": "s3://b/f.toml", **{f"console.route.{key}": value for key, value in route.items()}}
    specs = {(it["kind"], it["metadata"]["name"]): it.get("spec") for it in rendered(processes, REQUIRED | values)}
    (port,) = specs["Service", "subcool-console"]["ports"]
    backend = {"name": "subcool-console", "port": port["port"]}
    assert specs["HTTPRoute", "subcool-console"]["rules"] == [{"backendRefs": [backend]}]
    assert specs["BackendTLSPolicy", "subcool-console"]["validation"]["hostname"] == "subcool-console.default.svc"
    calls, pages = specs["NetworkPolicy", "subcool-gateway"]["ingress"]
    assert {"namespaceSelector": {}} in pages["from"] and calls["from"] == [{"podSelector": {}}]


def test_an_indexed_job_of_four_shards_gives_one_processs_result(namespace, install, bucket, fleet, undisturbed):
    bucket.upload(fleet.folder, "in")
    common = {"manifest": f"{bucket.url}/in/fleet.toml", "out": f"{bucket.url}/out", "shards": 4}
    # The schedule never comes round; its Job is made by hand below.
    fleets = {"once": {**common, "runId": "first"}, "nightly": {**common, "schedule": "0 0 30 2 *"}}
    install(server={"enabled": False}, fleets=fleets)
    (once,) = namespace.get("jobs")["items"]
    namespace.kubectl("create", "job", "tonight", "--from=cronjob/subcool-nightly")

    for job, run_id in [(once["metadata"]["name"], "first"), ("tonight", "tonight")]:
        pods = namespace.pending_pods(f"batch.kubernetes.io/job-name={job}", 4)
        for pod, shard in [(pod, namespace.start(pod)) for pod in pods]:
            shard.finish()
            namespace.report_exit(pod, 0)
        namespace.kubectl("wait", f"job/{job}", "--for=condition=Complete", "--timeout=100s")
        assert namespace.get("job", job)["status"]["completedIndexes"] == "0-3"
        assert {name: bucket.read(f"out/{run_id}/{name}") for name in RESULT_FILES} == undisturbed
    assert {name: bucket.read(f"out/latest/{name}") for name in RESULT_FILES} == undisturbed


def test_a_wrong_manifest_fails_the_job_with_no_retry(namespace, install, bucket):
    bucket.write("fleet.toml", b"nme = 'misspelt'")
    install(fleets={"once": {"manifest": f"{bucket.url}/fleet.toml", "out": bucket.url, "runId": "a"}})
    (pod,) = namespace.pending_pods("app.kubernetes.io/component=fleet", 1)
    assert "nme" in namespace.start(pod).finish(2)
    namespace.report_exit(pod, 2)
    namespace.kubectl("wait", "jobs", "--all", "--for=condition=Failed", "--timeout=100s")
