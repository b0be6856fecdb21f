"""Features are derived from the typed mismatch, and do not depend on the displayed text."""

import pytest

from wizard_rules.kit.model import mismatches as mm
from wizard_rules.kit.model.violations import TableState, Violation
from wizard_rules.kit.oracle.features import extract_violation_features
from wizard_rules.kit.protocol import messages as m
from wizard_rules.rules.deck import Card

RECORD = [m.Score(rules="classic", bid=0, credits=0), m.Answer(0)]
"""A record that contributes no features of its own."""
TRICK = tuple(map(Card, ("2H", "AH", "3C")))
TABLE_STATE = TableState(3, 2, Card("5S"), "S", TRICK)


@pytest.fixture(autouse=True)
def disabled_rendering(monkeypatch):
    """Make any access to the displayed text of a violation fail."""
    monkeypatch.delattr(Violation, "summary")
    monkeypatch.delattr(Violation, "detail_rows")


def extract_features(clause, mismatch, **fields):
    return extract_violation_features(Violation((clause,), mismatch, **fields), RECORD)


@pytest.mark.parametrize(
    ("clause", "mismatch", "expected"),
    [
        (
            "score.missed",
            mm.ScoreMismatch(bid=2, credits=1, expected_points=-10, actual_points=-20),
            {
                "error": "too few points",
                "off-by": -10,
                "engine-points": -20,
                "bid-was": "too high",
                "bid": 2,
                "earned": 1,
                "miss": 1,
            },
        ),
        (
            "score.totals",
            mm.TotalsMismatch((0, 0, 0), (20, 30, -10), (20, 30, -10), (20, 30, 0)),
            {"error": "too many points", "off-by": 10, "engine-points": 0},
        ),
        (
            "deck.cards",
            mm.InvalidDeal("deck.cards", "", (), None, 1, surplus_cards=(Card("2H"),)),
            {"spare-card": "2H", "error": "other"},
        ),
        ("deal.shuffle", mm.RepeatedDeals(5), {"bias": "repeats", "error": "other"}),
        (
            "deal.shuffle",
            mm.ShuffleBias("turned card", "Wizards: turned", 100, 7.0, 50),
            {"bias": "turned card", "error": "other"},
        ),
        (
            "protocol.refusal",
            mm.QuestionNotRepeated("bid", 0, "bid", 1, follows_refused_answer=True),
            {"refused": "bid", "error": "other"},
        ),
        (
            "protocol.refusal",
            mm.QuestionNotRepeated("deal", None, "done", None, follows_refused_answer=True),
            {"error": "other"},
        ),
    ],
)
def test_a_mismatch_has_exactly_its_features(clause, mismatch, expected):
    assert extract_features(clause, mismatch) == list(expected.items())


@pytest.mark.parametrize(
    ("clause", "mismatch", "expected"),
    [
        (
            "deck.rank-order",
            mm.TrickMismatch(TRICK, 0, 3, (0, 1, 0), (1, 0, 0)),
            {"card": "2H", "denied": "AH", "favours": "an earlier card", "ranks": "lower wins"},
        ),
        (
            "bid.range",
            mm.BidMismatch("accepts", 0, 2, (None,) * 3, None, (0, 1, 2), (3,), (3,)),
            {"error": "allows too much", "wrong-bid": "over the hand", "lowest-wrong-bid": 3},
        ),
    ],
)
def test_a_mismatch_in_play_has_the_features_of_its_disputed_values(clause, mismatch, expected):
    assert set(extract_features(clause, mismatch, table_state=TABLE_STATE)) >= expected.items()


@pytest.mark.parametrize(
    ("mismatch", "stored_value"),
    [
        (mm.EngineError("KeyError: 'seat 3'"), "keyerror"),
        (mm.EngineError("TH or Wizard is not in the hand [2H]", "score"), "is not in the hand"),
        (mm.EngineError("a b c d e f g h i j"), "a b c d e f g h"),
        (mm.EngineError("42"), "unexplained"),
        (mm.EngineError(""), "the engine failed"),
        (mm.EngineError("", "score"), "the engine failed to answer score"),
        (mm.EngineExit(1), "the engine exited with status"),
        (mm.EngineExit(-9, "Killed"), "the engine was ended"),
        (mm.DuringRound(mm.EngineExit(1), TRICK, 0, ()), "the engine exited with status"),
        (mm.DuringBatch(mm.EngineExit(1)), "the engine exited with status that was at"),
        (mm.DuringBatch(mm.EngineExit(-9, "Killed")), "the engine was ended that was at this"),
        (mm.OnIllegalAnswer(mm.EngineExit(1), -1), "the illegal answer is not refused the engine"),
        (mm.OnIllegalAnswer(mm.EngineError("bad bid -1"), -1), "bad bid"),
    ],
)
def test_stored_crash_conditions_keep_matching(mismatch, stored_value):
    features = extract_features("protocol.crash", mismatch)
    assert features == [("error", "crash"), ("crash", stored_value)]


@pytest.mark.parametrize(
    ("first_crash", "second_crash", "is_same_crash"),
    [
        (mm.EngineError("no card 2H at 3"), mm.EngineError("no card Wizard at 10"), True),
        (mm.EngineError("no card"), mm.EngineError("no bid"), False),
        (mm.EngineExit(1), mm.EngineExit(2), True),
        (mm.EngineExit(1), mm.EngineExit(-9, "Killed"), False),
    ],
)
def test_a_crash_signature_ignores_values(first_crash, second_crash, is_same_crash):
    signatures = {
        Violation(("protocol.crash",), crash).crash_signature
        for crash in (first_crash, second_crash)
    }
    assert (len(signatures) == 1) == is_same_crash


def test_a_leak_path_has_no_indices():
    leak = mm.Leak(0, "value.hands[2][10]", m.Disclosure("value.hands[2][10]", "7"))
    assert Violation(("view.private-hands",), leak).leak_path == "value.hands[][]"
