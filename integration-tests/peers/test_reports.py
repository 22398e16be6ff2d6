"""The HTML reports in a real browser: the Chromium on PATH, driven by Playwright."""

import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from support.processes import Processes
from support.product import Subcool

PHONE = {"width": 360, "height": 740}
MARKUP = "<img src=x onerror=alert(1)>'&\"$HOME"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_report(browser):
    """Opens a file, and fails the test if the page asks for anything else or logs anything."""
    context, complaints = browser.new_context(offline=True, timezone_id="Asia/Tokyo"), []

    def open_report(path):
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert complaints == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("demo")) as processes:
        Subcool(processes).run("demo", "--out=demo")
    return processes.folder / "demo"


def assert_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    expect(page.locator("html")).to_have_js_property("scrollWidth", PHONE["width"])


def test_the_fleet_is_counted_filtered_and_sorted(demo, open_report):
    units, incidents = (pd.read_csv(demo / name) for name in ["units.csv", "incidents.csv"])
    faulty = units[units.status == "faulty"]
    page = open_report(demo / "report.html")
    expect(page.locator("h1")).to_have_text(f"{len(faulty)} of {len(units)} units need a technician")
    expect(page.get_by_text("Simulated data")).to_be_visible()
    expect(page.locator("#incidents tbody tr")).to_have_count(int(incidents.end.isna().sum()))

    names = page.locator("#units tbody a")
    page.get_by_role("searchbox").fill("refrigerant leak")
    leaking = set(incidents[incidents.fault == "refrigerant_leak"].unit)
    assert leaking and set(names.all_inner_texts()) == leaking
    page.get_by_role("button", name="Clear filters").click()
    expect(names).to_have_count(len(units))

    page.locator("[data-status=faulty]").click()
    page.locator("#units").get_by_role("button", name="Unit").click()
    expect(names).to_have_text(sorted(faulty.unit))
    assert_fits_a_phone(page)


def test_a_unit_is_opened_and_read_by_keyboard(demo, open_report):
    incident = pd.read_csv(demo / "incidents.csv").query("fault == 'refrigerant_leak'").iloc[0]
    page = open_report(demo / "report.html")
    page.get_by_role("searchbox").fill(incident.unit)
    link = page.locator("#incidents").get_by_role("link", name=incident.unit)
    link.press("Enter")

    unit = page.locator("#unit")
    start = pd.Timestamp(incident.start)
    for text in [incident.finding, incident.check_first, f"{start.day} {start:%b %Y, %H:%M} UTC"]:
        expect(unit).to_contain_text(text)
    chart = unit.locator("figure").first
    expect(chart.locator("canvas")).to_have_count(2)
    chart.locator(".plot").first.press("ArrowLeft")
    expect(chart.locator(".readout")).to_contain_text("expected")
    assert_fits_a_phone(page)

    page.go_back()
    expect(link).to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value(incident.unit)


def test_a_unit_without_charts_gives_a_command_that_draws_them(subcool, tmp_path, open_report):
    subcool.run("simulate", "--out=fleet", "--units=62", "--days=6", "--interval=10m", "--kind=chiller", "--healthy")
    name = f"z{MARKUP}"
    data = tmp_path / "fleet/data/chillers"
    (data / "chiller-0001.parquet").rename(data / f"{name}.parquet")
    subcool.run("fleet", "run", "fleet/fleet.toml", "--out=out")

    page = open_report(tmp_path / "out/report.html")
    page.get_by_role("button", name="Show more").click()
    page.get_by_role("link", name=name).click()
    subcool.run(*shlex.split(page.locator("#unit code").inner_text())[1:])

    page = open_report(tmp_path / "unit.html")
    expect(page.locator("#unit h1")).to_contain_text(name)
    expect(page.locator("canvas").first).to_be_visible()


@pytest.mark.parametrize(
    ("command", "section", "charts"),
    [
        ("train --model=m", "What training compared", 0),
        ("evaluate --method=svm", "Confusion matrix", 1),
        ("select-features", "Accuracy against the number of sensors", 2),
        ("augment --out=more.csv --per-class=50 --iterations=600", "Real against generated rows", 4),
        ("embed --out=map.csv", "The rows as a map", 1),
    ],
)
def test_a_model_page_draws_its_charts(subcool, tmp_path, open_report, command, section, charts):
    classes = np.repeat([0, 1, 2], 60)
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(180, 4)) + 4 * np.eye(4)[classes], columns=[*"ABCD"])
    rows.assign(label=np.array(["normal", "leak", MARKUP])[classes]).to_csv(tmp_path / "rows.csv", index=False)
    subcool.run(*command.split(), "rows.csv", "--label=label", "--report=model.html")

    page = open_report(tmp_path / "model.html")
    expect(page.get_by_role("heading", name=section)).to_be_visible()
    expect(page.locator("canvas")).to_have_count(charts)
    expect(page.locator("img")).to_have_count(0)
    assert_fits_a_phone(page)
