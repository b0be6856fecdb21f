"""Test `Cards`, `drive` and `do_without` against a `Table` with predefined replies."""

import queue
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.adapters.helpers import run_shell
from tests.support import require_program, run_cli
from wizard_rules.kit import Cards, Interlude, Stray, Table, Turn, drive

SUITS = ["green", "yellow", "red", "blue"]


@dataclass
class Card:
    """An unhashable card type in which Wizards and Jesters also have a colour."""

    colour: str
    number: int


def create_deck():
    return [Card(colour, number) for colour in SUITS for number in range(15)]


CARDS = Cards(
    create_deck(), lambda card: (card.colour, card.number), SUITS, wizard=14, jester=0, no_suit=""
)
DEAL = {"hands": [["2C", "Wizard"], ["Wizard", "AS"], ["TH", "3D"]], "turned": "Wizard"}


def create_table(*replies, deals="kit"):
    """Return a `Table` that answers with `replies`, and the list of the messages it receives."""
    sent_messages, replies = [], iter(replies)
    request = {"rules": "classic", "players": 3, "deals": deals}
    return Table(
        request,
        sent_messages.append,
        lambda question: sent_messages.append(question) or next(replies),
    ), sent_messages


def test_cards_are_translated_in_both_directions_and_an_unknown_card_is_passed_through():
    assert CARDS.names([Card("green", 1), Card("blue", 13), Card("red", 0)]) == [
        "2C",
        "AS",
        "Jester",
    ]
    assert (CARDS.card("TH"), CARDS.suit("D"), CARDS.suit("X")) == (Card("red", 9), "yellow", "X")
    assert [CARDS.letter(suit) for suit in ("red", "", "pink")] == ["H", None, "pink"]
    assert CARDS.name(Card("red", 15)) == "red 15"
    assert CARDS.in_own_words().items() >= {("AS", "blue 13"), ("C", "green")}


def test_taking_a_card_that_is_not_in_the_pile_raises():
    hand = [Card("red", 14), Card("green", 1)]
    assert (CARDS.take("Wizard", hand), hand) == (Card("red", 14), [Card("green", 1)])
    with pytest.raises(LookupError, match="no Wizard left"):
        CARDS.take("Wizard", hand)


def test_an_answer_or_a_stray_is_the_seats_own_copy():
    hands = [[Card("red", 14)], [Card("yellow", 14)]]
    table, sent_messages = create_table("Wizard", Stray(1, "card", "Wizard"), "Wizard")
    translated_table = CARDS.translate(table, hands.__getitem__)
    assert translated_table.card(0, sees={"hands": [hands[0], None]}) is hands[0][0]
    assert translated_table.bid(0).value is hands[1][0]
    assert CARDS.translate(table).card(1, iter(hands[1])) is hands[1][0]
    assert (sent_messages[0]["sees"], sent_messages[2]["offered"]) == (
        {"hands": [["Wizard"], None]},
        ["Wizard"],
    )


@pytest.mark.parametrize(
    ("stack_options", "expected_top_cards"),
    [
        ({}, "2C Wizard Wizard AS TH 3D Wizard"),
        ({"first": 4}, "Wizard AS TH 3D 2C Wizard Wizard"),
        ({"one_by_one": True, "from_end": True}, "2C Wizard TH Wizard AS 3D Wizard"),
    ],
)
def test_a_stacked_deck_is_complete_and_independent_of_the_initial_order(
    stack_options, expected_top_cards
):
    decks = create_deck(), create_deck()[::-1]
    for deck in decks:
        CARDS.translate(create_table(DEAL)[0]).stack(deck, 0, 2, **stack_options)
    assert decks[0] == decks[1]
    assert sorted(deck, key=str) == sorted(create_deck(), key=str)
    assert (
        CARDS.names(deck[::-1] if stack_options.get("from_end") else deck)[:7]
        == expected_top_cards.split()
    )


def test_a_deal_gives_each_copy_once():
    hands, turned = CARDS.translate(create_table(DEAL)[0]).deal(0, 2)
    assert len({card.colour for card in (hands[0][1], hands[1][0], turned)}) == 3


class BiddingEngine:
    """An engine stub that accepts only a bid of 1 from seat 0."""

    def __init__(self, reject):
        self.bids, self.reject = [], reject

    def turn(self):
        return None if self.bids else Turn("bid", 0)

    def move(self, *move):
        return self.bids.append(1) if move == (0, "bid", 1) else self.reject()


@pytest.mark.parametrize("refusal_mode", ["error", "false", "event", "silence", "event and state"])
def test_each_refusal_mode_is_reported_once(refusal_mode):
    table, sent_messages = create_table(99, Stray(1, "bid", 1), Interlude("rejoin", 2), 1)
    rejection_callbacks = {"error": lambda: int("x"), "false": bool, "silence": list}
    engine, rejoined_seats = BiddingEngine(rejection_callbacks.get(refusal_mode, table.refused)), []
    hooks = {"state": lambda: engine.bids} if refusal_mode in ("silence", "event and state") else {}
    hooks |= {"refusals": ValueError, "interludes": {"rejoin": rejoined_seats.append}}
    drive(table, engine.turn, engine.move, dealt=lambda: (2, [], None), **hooks)
    assert (
        " ".join(message["type"] for message in sent_messages)
        == "dealt bid refused bid refused bid bid"
    )
    assert rejoined_seats == [2]


def test_an_accepted_move_is_never_reported_as_refused():
    table, sent_messages = create_table(99, 1)
    engine = BiddingEngine(list)
    drive(table, engine.turn, engine.move, refusals=ValueError)
    assert [message["type"] for message in sent_messages] == ["bid", "bid"]


def test_a_state_that_cannot_show_a_change_is_an_error_and_no_refusal():
    engine = BiddingEngine(list)
    with pytest.raises(TypeError, match="`state` must give plain data"):
        drive(create_table(1)[0], engine.turn, engine.move, state=lambda: engine)


def test_a_move_made_by_the_engine_is_translated():
    table, sent_messages = create_table()
    for move in [("trump", "red"), ("bid", 0), ("card", Card("red", 9))]:
        CARDS.translate(table).moved(0, *move)
    assert [message["value"] for message in sent_messages] == ["H", 0, "TH"]


def test_another_error_is_a_crash():
    engine = BiddingEngine(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        drive(create_table(99)[0], engine.turn, engine.move, refusals=ValueError)


def test_a_thread_that_raises_during_a_move_is_a_crash_and_no_refusal():
    engine, threads = BiddingEngine(lambda: 1 / 0), queue.SimpleQueue()

    def move(*move):
        thread = threading.Thread(target=engine.move, args=move)
        thread.start()
        threads.put(thread)

    def join_threads():
        while not threads.empty():
            threads.get().join()

    table, sent_messages = create_table(99)
    with pytest.raises(ZeroDivisionError):
        drive(table, engine.turn, move, state=lambda: engine.bids, settle=join_threads)
    assert len(sent_messages) == 1


STUBBED_IMPORT_SOURCE = """
import sys
from wizard_rules.kit import do_without
assert not {"hypothesis", "click", "wizard_rules.kit.commands.check"} & set(sys.modules)
do_without("heavy")
import heavy.nn.functional as F
from heavy import nn, Tensor

class Net(nn.Module):
    @F.no_grad()
    def rule(self, x: Tensor[int] | None): return 7

assert Net().rule(0) == 7 and not F.cuda.is_available()
try: import heavyweight
except ImportError: F.zeros(3).tolist()
"""


def test_a_stubbed_package_can_be_imported_but_gives_no_values():
    error = run_cli("-c", STUBBED_IMPORT_SOURCE, program=[sys.executable]).stderr
    assert "RuntimeError: The engine uses heavy.nn.functional.zeros" in error


@require_program("node")
def test_the_javascript_helpers_pass_the_same_checks(template_factory):
    template_factory("javascript")
    source_code = Path(__file__).with_name("adapting.mjs").read_text()
    Path("test.mjs").write_text(source_code)
    assert run_shell("node test.mjs") == "checked\n"
