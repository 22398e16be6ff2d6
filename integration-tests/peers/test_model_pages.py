"""The pages of classifiers, generators and maps, in a real browser."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import MARKUP, PHONE, assert_fits, touch

CHINESE = "冷凝器结垢"


def labelled_rows(apart=4):
    classes = np.repeat([0, 1, 2], 60)
    readings = np.random.default_rng(0).normal(size=(180, 4)) + apart * np.eye(4)[classes]
    return pd.DataFrame(readings, columns=[*"ABCD"]).assign(label=np.array(["normal", CHINESE, MARKUP])[classes])


@pytest.fixture
def page_of(subcool, tmp_path, visitor):
    def page_of(command, rows, **device):
        rows.to_csv(tmp_path / "rows.csv", index=False)
        subcool.run(*command.split(), "rows.csv", "--label=label", "--report=model.html")
        return visitor.open(tmp_path / "model.html", **device)

    return page_of


@pytest.mark.parametrize(
    ("command", "section", "charts"),
    [
        ("train --model=m", "Class by class", 0),
        ("select-features", "Accuracy against the number of sensors", 2),
        ("augment --out=more.csv --per-class=50 --iterations=300", "Real against generated rows", 4),
    ],
)
def test_a_page_names_its_input_and_draws_its_charts(page_of, command, section, charts):
    page = page_of(command, labelled_rows())
    expect(page.locator(".masthead")).to_contain_text(re.compile(r"From rows.csv, on \d+ \w+ 20\d\d"))
    expect(page.get_by_role("heading", name=section)).to_be_visible()
    expect(page.locator("canvas")).to_have_count(charts)
    expect(page.locator("img")).to_have_count(0)
    assert "`" not in page.locator("main").inner_text()
    assert_fits(page, PHONE)


def test_mistakes_are_shaded_by_their_number_under_upright_headings(page_of):
    page = page_of("evaluate --method=svm", labelled_rows(apart=1.5), viewport={"width": 1000, "height": 800})
    cells = page.locator(".confusion .wrong").evaluate_all(
        "all => all.map(it => [Number(it.textContent), getComputedStyle(it).backgroundColor])"
    )
    shades = [float(re.findall(r"[\d.]+", colour)[-1]) for _, colour in sorted(cells)]
    assert shades == sorted(shades) and shades[-1] - shades[0] > 0.3
    heading = page.locator(".confusion thead span", has_text=CHINESE)
    for style, value in [("writing-mode", "vertical-rl"), ("rotate", "none"), ("transform", "none")]:
        expect(heading).to_have_css(style, value)
    page.locator(".plot").press("ArrowRight")
    expect(page.locator(".readout")).to_contain_text(re.compile(r"row \d+"))


def test_an_outlier_among_many_rows_is_drawn_and_can_be_identified(page_of):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(15_000, 2)), columns=[*"AB"])
    rows["label"] = [f"class {row % 75}" for row in rows.index]
    rows.loc[4321, ["A", "B"]] = 40
    page = page_of("embed --out=map.csv --method=pca", rows)
    expect(page.locator(".warning")).to_contain_text("the 3 smallest are grey")
    ends = []
    for key in ["ArrowLeft", "ArrowRight"]:
        page.reload()
        page.locator(".plot").press(key)
        ends.append(page.locator(".readout").inner_text())
    assert any("row 4322" in end and "class 46" in end for end in ends), ends


def test_a_map_zooms_and_keeps_still_when_a_class_is_hidden(page_of):
    page = page_of("embed --out=map.csv --method=pca", labelled_rows(), has_touch=True)
    chart, ring = page.locator(".plot"), page.locator(".marker")
    chart.press("ArrowRight")
    chosen, place = page.locator(".readout").inner_text(), ring.get_attribute("style")
    for name in ["normal", CHINESE, MARKUP]:
        if not chosen.startswith(name):
            page.get_by_role("button", name=name).click()
    expect(ring).to_have_attribute("style", place)

    def drawing():
        return chart.locator("canvas").evaluate("canvas => canvas.toDataURL()")

    whole = drawing()
    touch(page, chart, (0.4, 0.1), (0.6, 0.9))
    assert drawing() != whole
    page.get_by_role("button", name="Reset").tap()
    assert drawing() == whole


def test_generated_rows_that_fail_a_check_are_flagged(page_of):
    page = page_of("augment --out=more.csv --per-class=50 --iterations=1", labelled_rows(apart=0))
    expect(page.locator("main > .warning").first).to_contain_text("Do not trust the rows of")
    expect(page.get_by_text("not to be trusted").first).to_be_visible()
