"""How soon the workshop shows the new plan once a slider has moved, on the demo. The target is under 200 ms."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from common import machine, show
from playwright.sync_api import sync_playwright

DEMO = Path(__file__).parents[2] / "scenarios" / "flights" / "flights.yaml"
MOVES = 10
# None of these needs a refit. Each gives its first value and its step.
SLIDERS = {
    "vendors.weather.price.each": (0.5, 0.7),
    "vendors.weather.price.licence": (4000, 6000),
    "models.boosted.build": (3000, 9000),
    "discount": (3, 2),
    "horizon": (12, 5),
    "volume": (1000, 1000),
    "budget": (10_000, 15_000),
}
# From the slider's event to the frame after the one that draws the new plan.
MOVE = """([key, value]) => new Promise((done) => {
  const slider = document.querySelector(`[data-key="${key}"] [type=range]`), start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  }).observe(document.getElementById("plan"), { childList: true });
  slider.value = value;
  slider.dispatchEvent(new Event("input"));
})"""


@contextmanager
def workshop():
    command = [sys.executable, "-m", "npvplan", "workshop", str(DEMO), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        finally:
            process.terminate()


def positions(key):
    """More than the workshop remembers, so that each is worked out afresh."""
    first, step = SLIDERS[key]
    return [round(first + step * move, 6) for move in range(MOVES)]


def through_http(url, key):
    opener, headers = build_opener(ProxyHandler({})), {"Origin": url, "Content-Type": "application/json"}
    for value in positions(key):
        start = time.perf_counter()
        with opener.open(Request(f"{url}/plan", json.dumps({"values": {key: value}}).encode(), headers)) as answer:
            assert "html" in json.load(answer)
        yield 1000 * (time.perf_counter() - start)


def on_the_page(url):
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        print("There is no Chromium on PATH, so the page is not timed.")
        return {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        page, times = browser.new_page(viewport={"width": 1280, "height": 800}), {}
        page.goto(url)
        for key in SLIDERS:
            times[key] = [page.evaluate(MOVE, [key, value]) for value in positions(key)]
            page.click("#reset")
            page.wait_for_selector("#plan[aria-busy=false]")
        return times


def summary(times):
    return [round(statistics.median(times)), round(max(times))] if times else ["", ""]


def main():
    with workshop() as url:
        served, drawn = {key: list(through_http(url, key)) for key in SLIDERS}, on_the_page(url)
    rows = [[f"`{key}`", *summary(served[key]), *summary(drawn.get(key))] for key in SLIDERS]
    pooled = [[ms for times in kind.values() for ms in times] for kind in (served, drawn)]
    show(
        f"From a moved slider to the new plan, in ms ({MOVES} moves each; {machine()})",
        ["slider", "HTTP, median", "HTTP, worst", "page, median", "page, worst"],
        [*rows, ["all", *summary(pooled[0]), *summary(pooled[1])]],
    )


if __name__ == "__main__":
    main()
