"""Test that each house rule replaces its standard rule, and that file errors are reported."""

import pytest

import wizard_rules as wizard
from wizard_rules import Deal, RuleError, WizardError, apply, legal_moves, new_game, new_round
from wizard_rules.clauses.chapters import load_clauses
from wizard_rules.variants.replaceable_rules import REPLACEABLE_RULES


@pytest.fixture
def house_rules_factory(tmp_path):
    def parse_house_rules(source, base="classic"):
        (tmp_path / "house.py").write_bytes(source.encode())
        return wizard.parse_rules(base, tmp_path / "house.py")

    return parse_house_rules


def play_to_end(game):
    while moves := legal_moves(game):
        game = apply(game, moves[-1])
    return game


def test_each_replaceable_rule_has_a_clause_and_replaces_real_ones():
    assert {f"house.{name}" for name in REPLACEABLE_RULES} == {
        clause.id for clause in load_clauses().values() if clause.chapter == "house"
    }
    assert {
        clause for rule in REPLACEABLE_RULES.values() for clause in rule.replaced_clauses.split()
    } <= set(load_clauses())


@pytest.mark.parametrize("base", ["classic", "jarvis", "classic,bid-limit=leader,rounds=9"])
def test_calling_the_usual_rule_changes_nothing(house_rules_factory, base):
    rules = house_rules_factory(
        "".join(f"def {name}(usual): return usual()\n" for name in REPLACEABLE_RULES), base
    )
    assert len(rules.variant.house_rules) >= 8
    assert play_to_end(new_game(rules, 3, 5)).results == play_to_end(new_game(base, 3, 5)).results


def test_a_game_is_played_by_the_house_rules(house_rules_factory):
    rules = house_rules_factory(
        "\ufeffdef hand_sizes(): return [3, 1, 3]\r\n"
        "def trump(): return 'hearts'\r\n"
        "def first_bidder(dealer): return dealer\r\n"
        "def first_player(rules, dealer, players): return dealer\r\n"
        "def legal_bids(usual): return [bid for bid in usual() if bid]\r\n"
        "def score(r, b, c): return c\r\n"
    )
    game = new_game(rules, 4)
    assert (game.round.trump, game.seat, legal_moves(game)) == ("H", 3, (1, 2, 3))
    assert [sum(result.points) for result in play_to_end(game).results] == [3, 1, 3]


def test_the_usual_rule_can_be_called_with_other_arguments(house_rules_factory):
    rules = house_rules_factory(
        "def trick_winner(cards, usual): return usual(trump='S', cards=['2S', *cards[1:]])"
    )
    assert wizard.trick_credits(rules, "2H AH 3H", None, None) == (1, 0, 0)


def test_a_rule_for_cards_receives_the_trump_and_the_players(house_rules_factory):
    rules = house_rules_factory(
        "def legal_cards(hand, trump, players):\n"
        "    return [card for card in hand if (card[1], players) == (trump, 3)] or hand"
    )
    game = new_round(rules, Deal(2, ("2C AH", "3C 3D", "4C 4D"), "7H"))
    assert legal_moves(apply(apply(apply(game, 0), 0), 0)) == ("AH",)


def test_an_illegal_move_names_the_house_rule(house_rules_factory):
    rules = house_rules_factory("def legal_cards(hand): return [max(hand)]")
    game = new_round(rules, Deal(2, ("2C AC", "3C 3D", "4C 4D"), "7H"))
    for bid in (0, 0, 0):
        game = apply(game, bid)
    with pytest.raises(RuleError, match=r"the rules allow AC. \[house.legal_cards\]"):
        apply(game, "2C")


@pytest.mark.parametrize(
    ("source", "expected_text"),
    [
        ("\ndef score(:", "line 2: SyntaxError"),
        ("\nimport nothing_such", "line 2: ModuleNotFoundError"),
        ("\nopen('nothing-such')", "line 2: FileNotFoundError"),
        ("x = 1", "defines none of the rules"),
        (
            "def score(): return 0\ndef legal_card(): pass",
            "line 2: `legal_card` is no rule. Call it `legal_cards`",
        ),
        (
            "def score(bid):\n    return {}[bid]",
            r"line 2: score\(bid=1, credits=.\) raised KeyError",
        ),
        ("def score(bid, won): return 0", "line 1: score.* raised TypeError"),
        ("def score(): exit(3)", "line 1: .* raised SystemExit"),
        ("def score(): return 0.5", "line 1: .* gave 0.5"),
        ("\ndef legal_cards(): return []", "line 2: .* at least one legal card"),
        ("def legal_cards(): pass", "gave None"),
        ("def legal_cards(): return ['2C', '3C']", "does not hold"),
        ("def trick_winner(cards): return len(cards)", "4 is not a whole number from 0 to 3"),
        ("def legal_bids(size): return [size + 1]", "from 0 to 1"),
        ("def hand_sizes(): return [16]", "from 1 to 15"),
        ("def trump(): return 'X'", "'X' is not a suit"),
        ("def first_player(dealer): return dealer + 1", "from 0 to 3"),
    ],
)
def test_an_error_in_the_file_is_reported_with_its_line(house_rules_factory, source, expected_text):
    with pytest.raises(WizardError, match=f"house.py.*{expected_text}"):
        play_to_end(new_game(house_rules_factory(source)))


def test_a_missing_file_is_named():
    with pytest.raises(WizardError, match=r"gone\.py: No such file"):
        wizard.parse_rules("classic", "gone.py")
