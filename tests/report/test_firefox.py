"""The report and the workshop in a second browser."""

import base64
import threading
from contextlib import closing

import report_worlds
from browser import sheets
from firefox import firefox

from npvplan.workshop import Server

A4 = {"width": 21.0, "height": 29.7}


def test_firefox_shows_the_report_and_the_workshop_and_prints_the_first_page_on_one_sheet(tmp_path):
    plan = report_worlds.buying()
    plan.save(tmp_path)
    with firefox(tmp_path / "profile") as browser, closing(Server(plan, 0)) as server:
        browser.ask("Navigate", url=(tmp_path / "report.html").as_uri())
        assert browser.text("h1") == plan.story.decision
        assert browser.evaluate("document.querySelector('#figure-bridge svg').getBoundingClientRect().height") > 100
        assert browser.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
        first, second, *rest = sheets(base64.b64decode(browser.ask("Print", page=A4, background=True)))
        assert plan.story.decision in first and "Free changes" in first and "Signature" in first
        assert "The options compared" in second and "The options compared" not in first
        assert len(rest) <= 3 and not any("For the analyst" in sheet for sheet in rest)

        threading.Thread(target=server.http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            browser.ask("Navigate", url=server.url)
            assert browser.text("#decision") == plan.story.decision
        finally:
            server.http.shutdown()
