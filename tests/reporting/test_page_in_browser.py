"""Test the HTML report in Chromium, loaded from a file URL."""

import json

import pytest
from msgspec.structs import replace

from tests.reporting.findings import generate_finding
from tests.site.conftest import axe, browser  # noqa: F401
from tests.support import ROOT
from wizard_rules.kit.commands.replay import replay_files
from wizard_rules.kit.model.report import SourceLocation
from wizard_rules.kit.reporting.page import render_html_page
from wizard_rules.kit.reporting.playback import Playlist

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "<img src=x onerror=alert(1)></script>"
FIND_WRAPPED_WORDS_SCRIPT = """\
() => [...document.querySelectorAll("th, td, dt, dd")].flatMap((cell) => {
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\S+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
})"""


@pytest.fixture(scope="module")
def report_path(tmp_path_factory):
    """A report with two findings, a crash with markup, six-player scores and a valid round."""
    directory = tmp_path_factory.mktemp("page")
    six_player_request = {
        "type": "play_round",
        "protocol": 1,
        "rules": "classic",
        "players": 6,
        "size": 1,
    }
    dealt = {
        "type": "dealt",
        "dealer": 5,
        "hands": [[f"{rank}H"] for rank in range(2, 8)],
        "turned": "9S",
    }
    bids = [{"type": "bid", "seat": seat, "value": 0} for seat in range(6)]
    messages = [six_player_request, dealt, *bids, {"type": "scored", "points": [-1200] * 6}]
    messages += [six_player_request, dealt, {"type": "error", "message": f"{MARKUP}\n{MARKUP}"}]
    (directory / "six.jsonl").write_text("\n".join(map(json.dumps, messages)))
    playback_records = Playlist()
    report = replay_files(
        [ROOT / "docs/examples/protocol/round.jsonl", directory / "six.jsonl"],
        None,
        playback_records,
    )
    overrides = {
        "names": {"2H": MARKUP},
        "places": (SourceLocation(MARKUP, MARKUP, 7),),
        "when": "only at night",
    }
    report.findings.insert(0, replace(generate_finding("SuitAfterLedWizard"), link="", **overrides))
    report.engine = MARKUP
    (directory / "report.html").write_bytes(render_html_page(report, playback_records))
    return directory / "report.html"


@pytest.fixture(scope="module")
def browser_page(browser):  # noqa: F811
    return browser.new_page()


@pytest.fixture
def page(browser_page, report_path):
    """The loaded report. Teardown fails on a script error, a CSP violation or another request."""
    observed_events = []
    for event in ("pageerror", "console", "dialog", "request"):
        browser_page.on(
            event, lambda event_data: observed_events.append(getattr(event_data, "url", event_data))
        )
    browser_page.set_viewport_size({"width": 390, "height": 720})
    browser_page.goto(report_path.as_uri())
    yield browser_page
    assert observed_events == [report_path.as_uri()]


def test_a_finding_opens_at_its_fault_and_steps_by_buttons(page):
    stepper = page.locator("article .stepper").first
    caption, crossed_marks = stepper.locator(".caption"), stepper.locator(".wr-felt .wr-crossed")
    expect(crossed_marks).to_have_count(1)
    expect(stepper.locator(".wr-legend")).to_contain_text("The engine withholds this card")
    stepper.get_by_role("button", name="First").click()
    expect(caption).to_contain_text("One round for 3 players")
    expect(crossed_marks).to_have_count(0)
    stepper.get_by_role("button", name="Next").click()
    expect(stepper.locator("output")).to_have_text("2")
    stepper.get_by_role("button", name="The fault").click()
    expect(crossed_marks).to_have_count(1)


def test_a_valid_record_is_navigated_by_keyboard(page):
    stepper = page.locator(".record .stepper").first
    stepper.scroll_into_view_if_needed()
    stepper.evaluate("element => element.scrollIntoView()")
    page.keyboard.press("ArrowRight")
    expect(stepper.locator(".caption")).to_have_text("The cards are dealt.")
    stepper.focus()
    page.keyboard.press("End")
    expect(stepper.locator(".wr-pad")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    expect(stepper.locator(".wr-pad")).to_have_count(0)
    page.keyboard.press("Home")
    expect(stepper.locator("output")).to_have_text("1")


def test_the_page_is_self_contained_and_engine_text_is_escaped(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    crash = page.locator("article", has_text="protocol.crash")
    for button_name in ("First", "Last"):  # Make the script render the engine's text too.
        crash.get_by_role("button", name=button_name).click()
    expect(crash.locator("[aria-live]")).to_contain_text(MARKUP)
    assert page.locator("img, a:not([href^='#'])").count() == 0
    body_text = page.inner_text("body")
    assert "`" not in body_text
    for expected_text in (f"{MARKUP}:7 in {MARKUP}", f"2H = {MARKUP}", "It happens only at night."):
        assert expected_text in body_text
    assert "After a Wizard is led, any card may be played" in body_text
    assert page.locator("article").first.locator("figure .wr-felt").count() == 2
    expect(page.locator(".unchecked", has_text="No hang")).to_contain_text("only when the kit")


@pytest.mark.parametrize(("width", "theme"), [(390, "dark"), (1280, "light")])
def test_the_page_has_no_overflow_or_accessibility_violations(page, axe, width, theme):  # noqa: F811
    page.set_viewport_size({"width": width, "height": 720})
    page.emulate_media(color_scheme=theme)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(FIND_WRAPPED_WORDS_SCRIPT) == []
    page.evaluate(axe)
    violations = page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")[
        "violations"
    ]
    assert [(violation["id"], violation["nodes"][0]["html"]) for violation in violations] == []
