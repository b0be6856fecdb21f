"""Test the built site in Chromium. `tab_factory` also fails a test that requests another host."""

import tomllib
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from wizard_rules import Card
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.directories import locate_data_directory
from wizard_rules.clauses.drawing import describe_card
from wizard_rules.clauses.sources import read_passages
from wizard_rules.rules.options import OPTIONS

expect = pytest.importorskip("playwright.sync_api").expect

QUESTIONS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))
DEAL_FIELDS = {"dealer": 2, "hands": "AS 4H / KS 9C / 5S Wizard", "turned": "7H"}
# The width of a small phone, in CSS pixels.
NARROW_VIEWPORT_WIDTH = 360
# Enough presses of Tab to move the focus past the header, where the menu would receive it.
TAB_PRESS_COUNT = 8
# Pyodide starts slowly on a busy machine.
PYODIDE_TIMEOUT_MILLISECONDS = 90_000

FIRST_RESULTS_SCRIPT = """async (queries) => {
  const { searcher } = await import(new URL("assets/search.js", location));
  const search = searcher(await (await fetch("generated/search.json")).json());
  return queries.map((query) => search(query)[0]?.label);
}"""
FIND_OVERFLOW_SCRIPT = """() => [...document.querySelectorAll("html, article :is(table, td)")]
  .filter((element) => element.getBoundingClientRect().left + element.scrollWidth > innerWidth)
  .map((element) => element.innerText.slice(0, 40))"""
# Loading each page with its scripts would cost far more.
SHOW_ARTICLE_SCRIPT = """async (path) => {
  const parsed = new DOMParser().parseFromString(await (await fetch(path)).text(), "text/html");
  document.querySelector("article").replaceWith(parsed.querySelector("article"));
  for (const details of document.querySelectorAll("details")) details.open = true;
}"""
# WCAG's enhanced minimum size of a touch target is 44 CSS pixels.
FIND_SMALL_CONTROLS_SCRIPT = """() =>
  [...document.querySelectorAll(".playground :is(button, input, select)")]
  .filter((element) => Math.min(element.offsetWidth, element.offsetHeight) < 44)
  .map((element) => element.dataset.key)"""
AXE_VIOLATIONS_SCRIPT = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .map(({ id, nodes }) => `${id}: ${nodes.length}, such as ${nodes[0].html.slice(0, 200)}`)"""


def find_accessibility_violations(page, axe):
    if not page.evaluate("'axe' in window"):
        page.evaluate(axe)
    return page.evaluate(AXE_VIOLATIONS_SCRIPT)


def test_no_page_or_table_overflows_a_phone_viewport(tab_factory, site_factory):
    site_directory = site_factory("mkdocs")
    with tab_factory(width=NARROW_VIEWPORT_WIDTH) as page:
        page.goto("")
        for file in sorted(site_directory.rglob("index.html")):
            path = file.relative_to(site_directory).as_posix()
            assert (
                page.evaluate(f"({SHOW_ARTICLE_SCRIPT})({path!r}).then({FIND_OVERFLOW_SCRIPT})")
                == []
            ), path


@pytest.mark.parametrize(
    ("builder", "width", "theme", "paths"),
    [
        ("mkdocs", 390, "dark", ["guide/java/", "sources/texts/"]),
        ("mkdocs", 1280, "light", ["", "spec/deck/"]),
        ("zensical", 1280, "dark", ["spec/deck/"]),
    ],
)
def test_axe_reports_no_violations(tab_factory, axe, builder, width, theme, paths):
    with tab_factory(builder, width, theme) as page:
        for path in paths:
            page.goto(path)
            scheme = {"light": "default", "dark": "slate"}[theme]
            expect(page.locator("body")).to_have_attribute("data-md-color-scheme", scheme)
            page.evaluate("document.querySelector('details')?.toggleAttribute('open')")
            assert find_accessibility_violations(page, axe) == [], path


def test_closed_menu_has_no_tab_stop_and_opens_by_keyboard(tab_factory, builder):
    with tab_factory(builder) as page:
        page.goto("stages/")
        for _ in range(TAB_PRESS_COUNT):
            page.keyboard.press("Tab")
            expect(page.locator(".md-sidebar :focus")).to_have_count(0)
        page.get_by_role("button", name="Menu").press("Enter")
        page.locator(".md-sidebar--primary").get_by_role("link", name="Glossary").click()
        expect(page.locator("h1")).to_contain_text("Glossary")


def test_search_ranks_expected_entry_first_for_every_id_and_question(tab_factory):
    expected_labels = {
        name: name for name in [*load_clauses(), *(option.name for option in OPTIONS)]
    } | QUESTIONS
    with tab_factory() as page:
        page.goto("")
        results = zip(
            expected_labels, page.evaluate(FIRST_RESULTS_SCRIPT, list(expected_labels)), strict=True
        )
    assert {
        query: first_label
        for query, first_label in results
        if first_label not in expected_labels[query].split()
    } == {}


def test_search_result_navigates_to_the_clause(tab_factory, builder, axe):
    with tab_factory(builder) as page:
        page.goto("stages/")
        page.get_by_role("button", name="Search").tap()
        page.keyboard.insert_text("ace low")
        expect(page.locator(".search li").first).to_contain_text("deck.rank-order")
        assert find_accessibility_violations(page, axe) == []
        page.keyboard.press("Enter")
        expect(page.locator(":target")).to_contain_text("Ace high")


def test_uploaded_source_text_is_verified_and_quoted_in_clauses(tab_factory, texts_directory):
    (passage,) = (
        candidate
        for candidate in read_passages(locate_data_directory("spec"))
        if candidate.id == "classic-text.deck-size"
    )
    original_bytes = (texts_directory / "classic.txt").read_bytes()
    with tab_factory() as page:
        status, quotation = (
            page.locator(".own-copy p"),
            page.locator(f"q[data-passage='{passage.id}']"),
        )

        def submit_text_file(content):
            file = {"name": "mine.txt", "mimeType": "text/plain", "buffer": content}
            page.get_by_label("Open your copy").set_input_files(file)

        page.goto("sources/classic/")
        submit_text_file(b"a shopping list")
        expect(status).to_have_text("mine.txt is neither of the texts.")
        submit_text_file(original_bytes.replace(b"60-card", b"61-card"))
        expect(status).to_contain_text(f"(bytes {passage.span[0]} to {passage.span[1]})")
        expect(page.locator("q:visible")).to_have_count(0)
        submit_text_file(b"\xef\xbb\xbf" + original_bytes.replace(b"\n", b"\r\n"))
        expect(status).to_contain_text("passages match their hashes")
        page.goto("spec/deck/")
        expect(quotation).to_have_text(passage.read_verified_text(texts_directory))
        page.goto("sources/classic/")
        page.get_by_role("button", name="Forget").click()
        expect(quotation).to_be_hidden()


def test_playground_shows_error_when_python_fails_to_load(tab_factory):
    with tab_factory() as page:
        page.route("**/pyodide/**", lambda route: route.abort())
        page.goto("playground/")
        expect(page.locator("#status")).to_contain_text("could not load Python")
        expect(page.locator("#status")).to_contain_text("/pyodide/pyodide.mjs")


def test_playground_hides_controls_and_keeps_options_while_python_loads(tab_factory):
    with tab_factory("zensical", 1280) as page:
        page.route("**/pyodide.mjs", lambda route: None)
        page.goto("spec/views/")
        with page.expect_request("**/pyodide.mjs"):
            page.locator(".example", has_text="classic,bids=hidden").first.locator(".try").click()
        expect(page.locator("#status")).to_contain_text("Loading Python")
        expect(page.locator(".playground :visible")).to_have_count(0)
        assert "rules=classic%2Cbids%3Dhidden" in page.url


class PlaygroundPage:
    """A page object for the playground in a phone viewport.

    Python is loaded once. `load_state` changes the state with `popstate`, as the Back button does.
    """

    def __init__(self, page):
        self.page, self.answer = page, page.locator("[data-part=answer]")

    def load_state(self, **state):
        script = """(query) => {
          document.activeElement.blur();
          history.pushState(null, "", `?${query}`);
          dispatchEvent(new PopStateEvent("popstate"));
          scrollTo(0, 0);
        }"""
        self.page.evaluate(script, urlencode(state))

    def tap_buttons(self, *names):
        """Tap the buttons in `names` in order, and assert after every tap that the answer is
        visible.
        """
        for name in names:
            label = describe_card(Card(name)) if name in list(Card) else name
            self.page.get_by_role("button", name=label, exact=True).tap()
            expect(self.answer).to_be_in_viewport(ratio=1)

    def expect_answer(self, expected_text):
        expect(self.answer).to_contain_text(expected_text)

    @property
    def query_fields(self):
        return {name: value for name, (value,) in parse_qs(urlsplit(self.page.url).query).items()}


@pytest.fixture(scope="module")
def playground(tab_factory, pyodide_directory):
    with tab_factory(theme="dark") as page:
        page.goto("playground/?trick=2C+3C+4C")
        expect(page.locator("#classic")).to_contain_text(
            "wins", timeout=PYODIDE_TIMEOUT_MILLISECONDS
        )
        yield PlaygroundPage(page)


def test_complete_round_is_dealt_and_played_on_a_phone(playground, axe):
    page = playground.page
    playground.load_state()
    playground.tap_buttons("Set a deal")
    page.get_by_label("Players").select_option("3")
    playground.tap_buttons("AS", "4H", "Seat 1", "KS", "9C", "Seat 2", "5S")
    playground.expect_answer("deal.equal-hands")
    playground.tap_buttons("Jester", "Turned", "Wizard", "Play this deal")
    playground.expect_answer("Seat 2 names trump.")
    playground.tap_buttons("clubs", "Bid 1", "Bid 2", "Take back", "Bid 1", "Bid 1", "AS")
    assert (
        page.evaluate(FIND_SMALL_CONTROLS_SCRIPT) == find_accessibility_violations(page, axe) == []
    )
    playground.tap_buttons("9 of clubs, not allowed")
    playground.expect_answer("play.follow-suit A player who holds")
    page.locator("[data-place='hand 1 0']").tap()
    playground.tap_buttons("5S")
    playground.expect_answer("Seat 0 takes the trick")
    playground.expect_answer("Jarvis differs.")
    playground.tap_buttons("4H", "9C", "Jester")
    expect(page.locator("[data-place^='pad 0 points']")).to_have_text(["30", "30", "-10"])
    assert playground.query_fields["moves"] == "C 1 1 1 AS KS 5S 4H 9C Jester"
    playground.tap_buttons("New deal")
    page.go_back()
    playground.expect_answer("The round is over.")


def test_new_trick_contains_only_tapped_cards(playground, axe):
    playground.load_state()
    playground.tap_buttons("One trick", "KS", "AS", "2S")
    assert "ace of spades" in playground.answer.locator(".result").aria_snapshot()
    playground.expect_answer("wins: the highest of the suit led")
    expect(playground.page.locator(".deck [aria-pressed=true] .wr-ticked")).to_have_count(3)
    assert (
        playground.page.evaluate(FIND_SMALL_CONTROLS_SCRIPT)
        == find_accessibility_violations(playground.page, axe)
        == []
    )
    playground.tap_buttons("Turned", "Wizard")
    playground.expect_answer("say which suit is trump")


def test_answer_stays_in_viewport_at_maximum_hand_size(playground):
    playground.load_state(**DEAL_FIELDS, rules="jarvis")
    playground.page.get_by_label("Hand size").select_option("20")
    playground.tap_buttons("Bid 0", "Bid 0", "Bid 0")
    assert playground.page.evaluate(FIND_OVERFLOW_SCRIPT) == []


def test_legacy_url_loads_and_ignored_trump_is_reported(playground):
    playground.load_state(rules="classic", turned="7H", trump="S", trick="AS 2H KS")
    playground.expect_answer("wins: the highest trump")
    playground.expect_answer("spades do not count as trump")


def test_deciding_option_is_reported_as_the_reason(playground):
    playground.load_state(rules="jarvis,wizard-forced=yes", turned="Wizard", hand="Wizard 2C")
    playground.expect_answer("The option wizard-forced=yes decides this.")
    first_reason = playground.page.locator("#jarvis .deciding li").first
    expect(first_reason).to_contain_text("With wizard-forced=yes")
    expect(playground.page.locator("#jarvis")).not_to_contain_text("not forced")


def test_menu_changes_one_option_and_preserves_the_others(playground):
    page = playground.page
    playground.load_state(rules="jarvis,wizard=takes", turned="7H", trick="Wizard 5H 9H")
    page.locator("[name='option:follow']").select_option("nobody")
    assert playground.query_fields["rules"] == "jarvis,wizard=takes,follow=nobody"
    expect(page.locator("#jarvis .fates > li > b")).to_have_text(["+1", "0", "0"])
    link = page.locator("#jarvis .deciding a").first
    expect(link).to_have_attribute("href", "../spec/jarvis/#jarvis.wizard-beside")


def test_legal_cards_are_listed_by_full_name(playground):
    playground.load_state(turned="7H", trick="3C", hand="QC 2D")
    assert "queen of clubs" in playground.answer.aria_snapshot()
    expect(playground.page.locator("#classic")).to_contain_text("May be played: queen of clubs.")


def test_playground_works_by_keyboard_and_stores_state_in_the_url(playground):
    page = playground.page
    playground.load_state(turned="7H")
    page.get_by_label("Trick, in play order").press_sequentially("AS KS")
    page.get_by_role("button", name="Jarvis").focus()
    for key in ["Tab", "ArrowDown", "ArrowDown", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#classic .fates > li > b")).to_have_text(["0", "0", "+1"])
    expect(page.get_by_role("button", name="3 of hearts", exact=True)).to_be_focused()
    assert playground.query_fields["trick"] == "AS KS 3H"
