"""The pages of a fleet and its units as files, in a real browser."""

import re
import shlex

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import PHONE, TABLET, assert_fits, number_in, sheets, touch
from support.site import BRIEF, CORRUPT, FROZEN, LEAKING, at_the_site


def period_shown(page):
    return [page.get_by_label(name).input_value() for name in ["First day", "Last day"]]


def test_the_figures_are_those_of_the_csv_files(site, visitor):
    units, incidents, page = site.table("units"), site.open_incidents(), visitor.open(site.report)
    expect(page.locator("h1")).to_have_text(f"{sum(units.status == 'faulty')} of {len(units)} units need a technician")
    expect(page.get_by_text("Simulated data")).to_be_visible()
    for status, count in units.status.value_counts().items():
        expect(page.locator(f"[data-status={status}] b")).to_have_text(str(count))
    expect(page.locator("#units tbody th")).to_have_text(list(units.unit))
    for shown, share in zip(page.locator("#units td.number").all_inner_texts(), units.judged_share, strict=True):
        assert shown == "–" and not share > 0 or number_in(shown) == pytest.approx(100 * share, abs=0.51)

    expect(page.locator("#incidents tbody tr")).to_have_count(len(incidents))
    worst = incidents.loc[incidents.extra_cost.idxmax()]
    row = page.locator("#incidents tbody tr", has_text=worst.unit).first
    energy, cost = row.locator("td.number > *").all_inner_texts()
    assert number_in(energy) == pytest.approx(worst.extra_energy_kwh, abs=0.51)
    assert number_in(cost) == pytest.approx(worst.extra_cost, abs=0.51) and cost.endswith("USD")
    assert row.locator(".when").inner_text().replace("\n", ", ").startswith(at_the_site(worst.start))
    assert_fits(page, 1024, 901, TABLET, PHONE)


def test_filters_and_order_outlast_a_reload(site, visitor):
    units, page = site.table("units"), visitor.open(site.report)
    names, leak = page.locator("#units tbody th"), site.incident_of(LEAKING)
    for words in [leak.fault, leak.check_first, leak.id]:
        page.get_by_role("searchbox").fill(words)
        expect(names).to_have_text([LEAKING])
    page.reload()
    expect(names).to_have_text([LEAKING])
    page.get_by_role("button", name="Clear filters").click()
    expect(names).to_have_count(len(units))

    page.locator("[data-status=faulty]").click()
    page.locator("#units").get_by_role("button", name="Unit").click()
    page.reload()
    expect(names).to_have_text(sorted(units[units.status == "faulty"].unit))


def test_a_unit_with_no_verdict_has_a_readable_reason_and_a_next_step(site, visitor):
    page = visitor.open(site.report)
    for name, reason in [(CORRUPT, f"{CORRUPT}.parquet"), (BRIEF, "may or may not be healthy")]:
        page.locator("#units").get_by_role("link", name=name).click()
        expect(page.locator("#unit h1")).to_contain_text(name)
        expect(page.locator(".verdict")).to_contain_text(reason)
        assert page.locator(".verdict").inner_text().isprintable()
        expect(page.get_by_text("Next step")).to_be_visible()
        page.go_back()


def test_a_unit_is_opened_read_and_zoomed_by_keyboard(site, visitor):
    incident, page = site.incident_of(LEAKING), visitor.open(site.report)
    page.get_by_role("searchbox").fill(LEAKING)
    link = page.locator("#incidents").get_by_role("link", name=LEAKING).first
    link.press("Enter")
    for text in [incident.finding, incident.check_first, at_the_site(incident.start)]:
        expect(page.locator("#unit")).to_contain_text(text)
    expect(page.locator(".state-bar .state").first).to_have_attribute("title", re.compile("^Learning"))

    chart, whole = page.locator("#points figure").first, period_shown(page)
    chart.locator(".plot").press("ArrowLeft")
    expect(chart.locator(".readout")).to_contain_text(re.compile("^24 Jun 2026: .* expected .* siblings"))
    for key in ["+", "+", "Shift+ArrowRight"]:
        page.keyboard.press(key)
    expect(chart.locator("figcaption")).to_contain_text("hourly mean")
    assert period_shown(page) == ["2026-06-12", "2026-06-18"]
    page.keyboard.press("Escape")
    assert period_shown(page) == whole
    assert_fits(page, TABLET, PHONE)

    page.go_back()
    expect(link).to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value(LEAKING)


def test_fingers_zoom_and_a_button_resets(site, visitor):
    page = visitor.open(site.report, f"#unit={LEAKING}", has_touch=True, viewport={"width": TABLET, "height": 1000})
    chart, whole = page.locator(".plot").first, period_shown(page)
    for fingers, period in [([(0.27, 0.52)], ["06-07", "06-13"]), ([(0.4, 0.1), (0.6, 0.9)], ["06-09", "06-15"])]:
        touch(page, chart, *fingers)
        page.wait_for_url(re.compile("from="))
        shown = pd.to_datetime(period_shown(page))
        assert abs(shown - pd.to_datetime([f"2026-{day}" for day in period])).max().days <= 1
        page.get_by_role("button", name="Reset").tap()
        assert period_shown(page) == whole


def test_a_frozen_sensor_is_drawn_to_the_end(site, visitor):
    page = visitor.open(site.report, f"#unit={FROZEN}")
    chart = page.locator("#points figure", has_text="Suction temperature")
    chart.locator(".plot").press("ArrowLeft")
    expect(chart.locator(".readout")).to_contain_text(re.compile("^24 Jun 2026.*: 11.5\u00a0°C"))


def test_a_unit_prints_whole_on_few_sheets_and_a_work_order_on_one(site, visitor):
    page = visitor.open(site.report, f"#unit={LEAKING}")
    expect(page.locator("canvas").first).to_be_visible()
    assert sheets(page) <= 3
    page.get_by_role("link", name="Work order").first.click()
    expect(page.locator(".order")).to_contain_text(site.incident_of(LEAKING).id)
    expect(page.locator("canvas")).to_have_count(2)
    assert [sheets(page, paper) for paper in ["A4", "Letter"]] == [1, 1]

    # Chromium lays a sheet out with no word to the page's scripts.
    page.emulate_media(media="print")
    narrowed = """all => {
        document.body.style.width = "500px";
        return all.map(it => it.getBoundingClientRect().right);
    }"""
    assert max(page.locator("canvas").evaluate_all(narrowed)) <= 500


def test_a_long_list_prints_whole_and_gives_a_command_for_missing_charts(subcool, tmp_path, visitor):
    subcool.run("simulate", "--out=fleet", "--units=62", "--days=6", "--interval=30m", "--kind=chiller", "--healthy")
    data = tmp_path / "fleet/data/chillers"
    (data / "chiller-0001.parquet").rename(data / f"{BRIEF}.parquet")
    subcool.run("fleet", "run", "fleet/fleet.toml", "--out=out")

    page = visitor.open(tmp_path / "out/report.html")
    rows = page.locator("#units tbody tr")
    expect(rows).to_have_count(40)
    page.evaluate(
        "addEventListener('beforeprint', () => window.printed = document.querySelector('#units tbody').rows.length)"
    )
    page.pdf()
    assert page.evaluate("printed") == 62
    expect(rows).to_have_count(40)

    page.get_by_role("button", name="Show more").click()
    page.locator("#units").get_by_role("link", name=BRIEF).click()
    subcool.run(*shlex.split(page.locator("#unit pre").inner_text())[1:])
    page = visitor.open(tmp_path / "unit.html")
    expect(page.locator("#unit h1")).to_contain_text(BRIEF)
    expect(page.locator("#points canvas").nth(15)).to_be_visible()


def test_detect_draws_a_frozen_sensor_in_us_units_and_the_sites_time(site, subcool, tmp_path, visitor):
    profile = site.folder / "fleet/profiles/dx.toml"
    subcool.run(
        "detect",
        site.file(FROZEN),
        f"--profile={profile}",
        "--timezone=America/Chicago",
        "--units=us",
        "--report=us.html",
    )
    page = visitor.open(tmp_path / "us.html")
    page.get_by_label("Difference from expected").uncheck()
    chart = page.locator("#points figure", has_text="Suction temperature")
    chart.locator(".plot").press("ArrowLeft")
    expect(chart.locator(".readout")).to_contain_text(re.compile("24 Jun 2026, .* CDT: 52.7\u00a0°F"))
    assert not re.search(r"[-−]0(\.0+)?\s", page.locator("#unit").inner_text())
