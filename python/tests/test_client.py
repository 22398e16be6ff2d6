"""A remote gateway, a fleet and its incidents."""

import shutil
import subprocess
import sysconfig
from datetime import date
from pathlib import Path

import pytest
import subcool

TOKEN = "dummy-token-0123456789"


@pytest.fixture
def endpoint(tmp_path):
    (tmp_path / "tokens").write_text(TOKEN)
    serve = ["serve", "--listen=127.0.0.1:0", "--write-token-file=tokens", "--store=remote"]
    with subprocess.Popen([Path(sysconfig.get_path("scripts"), "subcool"), *serve], stdout=subprocess.PIPE) as server:
        yield server.stdout.readline().decode().split()[-1]
        server.kill()


def test_a_gateway_computes_and_keeps_the_models(endpoint, leaking):
    client, profile = subcool.Client(endpoint, token=TOKEN), {"refrigerant": "R-410A"}
    model = client.baseline(leaking.iloc[:4000], model="rtu", profile=profile)
    assert client.detect(leaking, model=model, profile=profile).status == "faulty"
    assert list(client.models()["name"]) == ["rtu"] and subcool.models().empty
    with pytest.raises(subcool.SubcoolError, match="needs a token"):
        subcool.Client(endpoint).models()


def test_an_incident_is_found_here_and_acted_on_through_a_gateway(endpoint, manifest):
    nightly = subcool.Client(store="remote").fleet(manifest)
    run = nightly.run()
    fleet = subcool.Client(endpoint, token=TOKEN).fleet(run.summary["fleet"])
    assert list(run.units["status"]) == list(fleet.units()["status"]) == ["faulty"]
    (incident,) = fleet.incidents().itertuples()
    nightly.report("june.html", from_=date(2026, 6, 1), to=date(2026, 6, 30))
    assert incident.unit in Path("june.html").read_text()
    cursor = fleet.events()[-1]["id"]

    fleet.acknowledge(incident.id, by="night shift")
    fleet.note(incident.id, "--oil at the flare\nnut")
    fleet.confirm(incident.id, fault="refrigerant_leak")
    fleet.shelve(incident.id, until=date(2099, 1, 1))
    assert list(fleet.incidents()["state"]) == ["shelved"]
    assert "--oil at the flare\\nnut" in str(fleet.incident(incident.id))
    fleet.repaired(incident.id, at=incident.last_evidence)
    fleet.dismiss(incident.id)
    fleet.serviced(incident.unit, at=incident.last_evidence)
    kinds = [event["type"].rpartition(".")[2] for event in fleet.events(after=cursor)]
    assert {"acknowledged", "noted", "confirmed", "shelved", "repaired", "dismissed", "serviced"} <= set(kinds)
    assert fleet.incidents().empty and list(fleet.incidents(all=True)["state"]) == ["dismissed"]


def test_a_unit_that_fails_is_a_result_and_a_warning(manifest, tmp_path):
    copy = Path(shutil.copytree(manifest.parent, tmp_path / "fleet"))
    next(copy.rglob("*.parquet")).with_name("broken.parquet").write_text("PAR1")
    with pytest.warns(subcool.SubcoolWarning, match="failed"):
        run = subcool.fleet(copy / manifest.name).run()
    assert sorted(run.units["status"]) == ["failed", "faulty"]
