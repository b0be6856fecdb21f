"""Test the playground's output without a browser."""

import json
import re
from html import unescape
from random import Random
from urllib.parse import urlencode

import pytest

from docs.builder.browser.page import apply_edit, render_page
from docs.builder.browser.state import State, build_example_query
from wizard_rules import parse_cards, parse_rules, standard_rule_sets
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.clauses.drawing import describe_card, render_text_with_cards
from wizard_rules.clauses.example_results import describe_example_result
from wizard_rules.clauses.explain import explain_from_text
from wizard_rules.rules.options import CARD_PLAY_OPTIONS

DEAL_FIELDS = {"dealer": 2, "hands": "AS 4H / KS 9C / 5S Wizard", "turned": "7H"}


def render_parts(query):
    return json.loads(render_page(query if isinstance(query, str) else urlencode(query)))["parts"]


def find_button_queries(html):
    """Return the target query of every button in `html`, keyed by its `data-key` attribute."""
    matches = re.findall(r'<button value="([^"]*)" data-key="([^"]*)"', html)
    return {key: unescape(query) for query, key in matches}


def find_displayed_numbers(html, location):
    return re.findall(rf'data-place="{location} \d"><span class="wr-figure">(.*?)<', html)


def has_expected_result(example, html_by_part):
    """Return whether the playground output `html_by_part` displays the result of `example`."""
    expected_result, answer, stage = example.result, html_by_part["answer"], html_by_part["stage"]
    if expected_result.startswith("refused "):
        return f"<code>{expected_result.split()[1]}</code>" in answer
    panel = html_by_part["details"].partition("</section>")[0]
    credits = [str(int(credit_text)) for credit_text in re.findall(r"<b>(\+\d|0)</b><a", panel)]
    match example.kind:
        case "winner":
            return credits.index("1") == int(expected_result)
        case "credits":
            return credits == expected_result.split()
        case "legal":
            ticked_labels = re.findall(
                r'ticked" data-place="aside[^>]*><[^>]*aria-label="(.*?)"', panel
            )
            return ticked_labels == list(map(describe_card, parse_cards(expected_result)))
        case "turn":
            return expected_result.replace("seat", "Seat") in answer
        case "tally" | "totals":
            location = "credits" if example.kind == "tally" else "pad 0 totals"
            return find_displayed_numbers(stage, location) == expected_result.split()
        case "sees-bids":
            return (
                find_displayed_numbers(stage, "bid")
                == expected_result.replace("-", "\N{EN DASH}").split()
            )
        case "sees-hands":
            visible_seats = [
                str(seat) for seat, hand in enumerate(expected_result.split(" / ")) if hand != "-"
            ]
            return sorted(set(re.findall(r'data-place="hand (\d)', stage))) == visible_seats
    return render_text_with_cards(describe_example_result(example, expected_result)) in answer


def test_every_example_opens_with_its_result():
    examples = [example for clause in load_clauses().values() for example in clause.examples]
    assert [
        example.line
        for example in examples
        if not has_expected_result(example, render_parts(build_example_query(example)))
    ] == []


@pytest.mark.parametrize("rules", standard_rule_sets(), ids=str)
def test_round_can_be_completed_with_buttons(rules):
    rng = Random(str(rules))
    html_by_part = render_parts(
        DEAL_FIELDS | {"rules": rules, "turned": rng.choice(["7H", "Wizard", "Jester"])}
    )
    while "The round is over" not in html_by_part["answer"]:
        legal_buttons_html = re.sub(
            r'<button[^>]*class="illegal"', "", html_by_part["actions"].partition("</div>")[0]
        )
        html_by_part = render_parts(
            rng.choice(list(find_button_queries(legal_buttons_html).values()))
        )
        assert "problem" not in html_by_part["answer"]
    assert len(find_displayed_numbers(html_by_part["stage"], "pad 0 points")) == 3


def test_next_round_keeps_the_totals_and_rotates_the_dealer():
    html_by_part = render_parts(DEAL_FIELDS | {"moves": "1 1 1 AS KS 5S 4H 9C Wizard"})
    next_round_state = State.from_query(find_button_queries(html_by_part["actions"])["Next round"])
    assert (next_round_state["totals"], next_round_state["dealer"]) == ("30 -10 30", "0")
    assert [len(hand) for hand in next_round_state.example.hands] == [3, 3, 3]


@pytest.mark.parametrize(
    ("query", "expected_text"),
    [
        (DEAL_FIELDS | {"moves": "0 0 0"}, "Jarvis differs. Seat 1 would play first."),
        (DEAL_FIELDS | {"turned": "Wizard"}, "Jarvis differs. Nobody would name trump."),
        (DEAL_FIELDS | {"turned": "Wizard", "moves": "H"}, "The highest bid would be 4."),
        (DEAL_FIELDS | {"moves": "0 0 0 AS KS 5S"}, "In the last trick: The final suit is hearts."),
        (
            DEAL_FIELDS | {"rules": "classic,bid-limit=last-bidder", "moves": "1 1 0"},
            "With bid-limit=",
        ),
        ({"trick": "2C 3C 4S", "turned": "7H", "trump": "S"}, "spades do not count as trump"),
        ({"trick": "2C 3C 4S", "turned": "Wizard"}, "say which suit is trump"),
        (
            {"trick": "2C 3C 4S", "turned": "W", "rules": "classic,wizard-trump=none"},
            "decides this",
        ),
        ({"trick": "2C 2C 4S"}, "The deck has only 1"),
        ({"kind": "score", "bid": "1"}, "Fill in each field"),
        ({"kind": "shuffles", "rounds": "1000000000"}, "up to 100"),
        (DEAL_FIELDS | {"totals": "1 x 3"}, "A total is a whole number"),
    ],
)
def test_answer_contains_expected_text(query, expected_text):
    assert expected_text in render_parts(query)["answer"]


def test_no_difference_is_reported_when_the_bases_agree():
    assert "differs" not in render_parts({"trick": "2H 3H 4H", "turned": "7H"})["answer"]


def test_every_value_of_every_option_can_be_chosen():
    for option in CARD_PLAY_OPTIONS:
        initial_query = urlencode(DEAL_FIELDS | {"rules": option.bases[0]})
        assert f'name="option:{option.name}"' in render_parts(initial_query)["options"]
        for value in option.values:
            assert (
                State.from_query(
                    apply_edit(initial_query, f"option:{option.name}", value)
                ).rules.value(option)
                == value
            )


@pytest.mark.parametrize(
    "invalid_text",
    ['"><i>', "-1", " ", "9" * 5000, "/", "Wizard " * 9, "\N{SUPERSCRIPT TWO}"],
    ids=lambda invalid_text: invalid_text[:7],
)
@pytest.mark.parametrize(
    "initial_fields",
    [
        DEAL_FIELDS,
        DEAL_FIELDS | {"mode": "deal"},
        {"trick": "2C 3C 4C"},
        {"kind": "bids", "size": 2},
    ],
    ids=["round", "deal", "trick", "question"],
)
def test_invalid_input_is_answered_and_escaped(initial_fields, invalid_text):
    field_names = (
        "rules mode kind pick dealer hands turned trump trick hand moves seat totals size bids"
    )
    for field_name in field_names.split():
        html_by_part = render_parts(initial_fields | {field_name: invalid_text})
        assert html_by_part["answer"]
        assert "<i>" not in "".join(html_by_part.values())


def test_house_rule_is_reported_as_the_reason(tmp_path):
    (tmp_path / "house.py").write_text(
        "def trick_winner(cards): return len(cards) - 1\ndef legal_cards(hand): return hand[:1]"
    )
    rules = parse_rules("classic", house_rules=tmp_path / "house.py")
    trick_explanation, hand_explanation = (
        explain_from_text(rules, "AC 3C 2D", hand_text, "7H") for hand_text in ("", "5S 6C")
    )
    assert trick_explanation.summary.endswith("2D wins: by the house rule.")
    assert trick_explanation.clauses[0] == "house.trick_winner"
    assert hand_explanation.summary == "Only 5S may be played: by the house rule."
    assert hand_explanation.clauses == ("house.legal_cards",)
