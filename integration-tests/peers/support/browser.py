"""The Chromium on PATH, driven by Playwright."""

import re

from playwright.sync_api import expect

PHONE, TABLET = 360, 768
MARKUP = "<img src=x onerror=alert(1)>'&\"$HOME"


class Visitor:
    """Opens pages from a zone that is no site's, and notes whatever they log or ask of others."""

    def __init__(self, browser):
        self.browser, self.contexts, self.complaints = browser, [], []

    def open(self, place, part="", **device):
        """`place` is a file or a server's URL."""
        url = place if isinstance(place, str) else place.as_uri()
        self.contexts.append(self.browser.new_context(timezone_id="Asia/Tokyo", **device))
        page = self.contexts[-1].new_page()
        page.on("request", lambda it: it.url.removeprefix("blob:").startswith(url) or self.complaints.append(it.url))
        # A refusal that the page shows is logged too.
        page.on("console", lambda it: "status of 4" in it.text or self.complaints.append(it.text))
        page.on("pageerror", lambda error: self.complaints.append(error.stack))
        page.goto(url + part)
        return page

    def close(self):
        for context in self.contexts:
            context.close()
        assert not self.complaints, self.complaints


def assert_fits(page, *widths):
    """Neither the page nor any of its panels is wider than its place."""
    for width in widths:
        page.set_viewport_size({"width": width, "height": 740})
        expect(page.locator("html")).to_have_js_property("scrollWidth", width)
        assert page.locator(".panel").evaluate_all("all => all.every(it => it.scrollWidth <= it.clientWidth)")


def sheets(page, paper="A4"):
    """Prints the page, and counts the sheets."""
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


def touch(page, chart, *fingers):
    """Moves each finger across `chart`, from one share of its width to another."""
    chart.scroll_into_view_if_needed()
    box, screen = chart.locator(".u-over").bounding_box(), page.context.new_cdp_session(page)
    for step in range(5):
        shares = [start + (end - start) * step / 4 for start, end in fingers]
        points = [
            {"id": finger, "x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
            for finger, share in enumerate(shares)
        ]
        screen.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def number_in(text):
    return float(re.search(r"−?\d[\d,]*\.?\d*", text)[0].replace(",", "").replace("−", "-"))
