"""`subcool serve --fleet --http`, in a real browser."""

import json
import re
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.request import urlopen

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import MARKUP, PHONE, assert_fits, number_in
from support.processes import until
from support.product import url_of
from support.site import LEAKING, at_the_site

WRITER, READER = "w" * 32, "r" * 32


@pytest.fixture
def own_site(site, tmp_path):
    return site.copy_to(tmp_path)


def console(subcool, site, *options):
    return url_of(subcool.serve(f"--fleet={site.manifest}", "--http=127.0.0.1:0", *options), "console") + "/"


def submit(page, verb, **fields):
    dialog = page.get_by_role("dialog")
    for name, value in fields.items():
        dialog.locator(f"[name={name}]").fill(value)
    dialog.get_by_role("button", name=verb).click()


def test_an_incident_is_acknowledged_and_repaired_in_the_sites_time(own_site, subcool, visitor, tmp_path):
    incident, page = own_site.incident_of(LEAKING), visitor.open(console(subcool, own_site))
    expect(page.locator("#incidents tbody tr")).to_have_count(len(own_site.open_incidents()))
    row = page.locator("#incidents tbody tr", has_text=incident.check_first)
    row.get_by_role("button", name="Acknowledge").press("Enter")
    submit(page, "Acknowledge", by="the night shift", note=MARKUP)
    expect(row).to_contain_text("Acknowledged")
    expect(page.locator("#news li").first).to_contain_text("acknowledged · the night shift")
    assert_fits(page, 901, PHONE)

    row.get_by_role("link").click()
    expect(page.locator("#timeline")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Mark repaired").first.click()
    submit(page, "Mark repaired", at="2026-05-01T09:00")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("after that repair")
    submit(page, "Mark repaired", at="2026-06-24T21:30")
    expect(page.locator(".incident").first).to_contain_text("24 Jun 2026, 21:30 CDT")

    subcool.run("incidents", "list", own_site.manifest, "--out=now.csv")
    assert pd.read_csv(tmp_path / "now.csv").set_index("id").state[incident.id] == "verifying"
    events = map(json.loads, subcool.run("fleet", "events", own_site.manifest).splitlines())
    done = [event["type"] for event in events if event["subject"] == incident.id]
    assert done[-2:] == ["subcool.incident.acknowledged", "subcool.incident.repaired"]


def test_every_other_action_reaches_the_timeline(own_site, subcool, visitor):
    page = visitor.open(console(subcool, own_site), f"#unit={LEAKING}")
    for verb, fields, told in [
        ("Add a note", {"note": "gauges ordered"}, "gauges ordered"),
        ("Confirm", {"fault": "liquid_line_restriction"}, "Liquid line restriction: confirmed"),
        ("Shelve", {}, "shelved until"),
        ("Record a service", {"at": "2026-06-20T08:00"}, "serviced on 2026-06-20"),
        ("Dismiss", {}, "dismissed"),
    ]:
        page.get_by_role("button", name=verb).first.click()
        submit(page, verb, by="the day shift", **fields)
        expect(page.locator("#timeline")).to_contain_text(told)
    expect(page.locator(".incident").first).to_contain_text("Dismissed")


def test_zooming_in_shows_real_readings_and_hourly_means_once_the_files_are_gone(own_site, subcool, visitor):
    page = visitor.open(console(subcool, own_site), f"#unit={LEAKING}")
    chart = page.locator("#points figure", has_text="Discharge temperature")
    page.get_by_label("First day").fill("2026-06-17")
    page.get_by_label("Last day").fill("2026-06-17")
    expect(chart.locator("figcaption")).to_contain_text("°C, reading")
    rows = own_site.readings(LEAKING).query("time >= '2026-06-17T05:00Z'").head(3)
    for row in rows.itertuples():
        chart.locator(".plot").press("ArrowRight")
        when, reading = chart.locator(".readout").inner_text().split(": ")
        assert (when, number_in(reading)) == (at_the_site(row.time), pytest.approx(row.discharge_temp, abs=0.01))

    page.wait_for_url(re.compile("from="))
    own_site.file(LEAKING).unlink()
    page.reload()
    expect(chart.locator("figcaption")).to_contain_text("°C, hourly mean")
    expect(page.locator("#points")).to_contain_text("These are hourly means")


def test_a_token_is_asked_for_and_a_readers_cannot_act(own_site, subcool, visitor, tmp_path):
    for name, token in [("write", WRITER), ("read", READER)]:
        (tmp_path / name).write_text(token)
    page = visitor.open(console(subcool, own_site, "--write-token-file=write", "--read-token-file=read"))
    submit(page, "Sign in", token="x" * 32)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("does not know the token")
    submit(page, "Sign in", token=READER)
    expect(page.get_by_text("Read only")).to_be_visible()
    expect(page.locator("#incidents tbody tr").first).to_be_visible()
    expect(page.get_by_role("button", name="Acknowledge")).to_have_count(0)

    page.get_by_role("button", name="Sign out").click()
    submit(page, "Sign in", token=WRITER)
    expect(page.get_by_role("button", name="Acknowledge").first).to_be_visible()
    assert page.context.cookies() == []


def test_the_customer_report_keeps_to_its_group(own_site, subcool, visitor, tmp_path):
    page = visitor.open(console(subcool, own_site))
    page.get_by_role("button", name="Customer report").click()
    page.get_by_role("dialog").get_by_label("Group").select_option("chillers")
    with page.expect_download() as download:
        submit(page, "Download")
    download.value.save_as(tmp_path / "customer.html")

    page = visitor.open(tmp_path / "customer.html", java_script_enabled=False)
    chillers = own_site.open_incidents().query("unit.str.startswith('chiller')")
    expect(page.locator("h1")).to_contain_text(f"0 fixed, {len(chillers)} still open")
    expect(page.locator("tbody").first.locator("th")).to_have_text(list(chillers.unit))
    assert "dx-" not in page.content()


@pytest.fixture
def receiver():
    """A webhook's URL, and the types of the events that it has been sent."""
    types = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            types.append(json.loads(self.rfile.read(int(self.headers["content-length"])))["type"])
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/", types
        server.shutdown()


def test_the_server_judges_the_fleet_and_posts_its_events(own_site, subcool, visitor, receiver):
    shutil.rmtree(own_site.folder / "store")
    expect(visitor.open(console(subcool, own_site)).get_by_role("alert")).to_contain_text("no run of the fleet yet")

    webhook, types = receiver
    url = console(subcool, own_site, "--every=1h", f"--webhook={webhook}")
    faulty = sum(own_site.table("units").status == "faulty")
    until(lambda: json.load(urlopen(f"{url}api/fleet"))["headline"].startswith(f"{faulty} of "), "the first run")
    until(lambda: types.count("subcool.incident.opened") >= faulty, "the run's events")
    page = visitor.open(url)
    expect(page.locator("#news")).to_contain_text("found")
    page.get_by_role("button", name="Acknowledge").first.click()
    submit(page, "Acknowledge", by="the day shift")
    until(lambda: types[-1] == "subcool.incident.acknowledged", "the action's event")
