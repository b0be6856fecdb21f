"""The reference engine with one method per decision, so that a fault is a short override."""

from functools import cache

from attrs import evolve

from wizard_rules import Card, parse_rules
from wizard_rules.kit.adapter.reference import Reference
from wizard_rules.rules.play import select_playable_cards
from wizard_rules.rules.scoring import score
from wizard_rules.rules.seats import rotate_to_seat
from wizard_rules.rules.state import Game, Result, Round, ScorePad
from wizard_rules.rules.steps import (
    collect_trick,
    end_game,
    place_bid,
    play_card,
    set_seat_to_move,
    set_trump,
    start_round,
)
from wizard_rules.rules.tricks import trick_winner
from wizard_rules.rules.trump import can_dealer_choose_trump

CATALOGUE = {}
"""The classes of the game-loop faults, by class name."""


class Planted(Reference):
    """A conforming engine. A subclass that passes `clause` is a fault, added to `catalogue`.

    `rules` is the rule set that the fault declares. `required_capabilities` lists what detecting
    the fault requires in addition to a game with the kit's deals and `offered`. `max_hand_size` is
    the hand size that the failing case must shrink to, or None if no limit applies.
    `alternative_clause` is a second clause that the minimal case violates equally.
    `suggested_option` is an option that permits exactly the faulty behavior, so the kit must
    suggest that option. `is_rare` marks a fault that occurs only in rare states.
    """

    rules = "classic"
    required_capabilities = ()
    catalogue = CATALOGUE

    def __init_subclass__(
        cls,
        clause=None,
        alternative_clause=None,
        rules=None,
        required_capabilities="",
        is_rare=False,
        max_hand_size=2,
        suggested_option=None,
    ):
        if clause:
            cls.clause, cls.alternative_clause = clause, alternative_clause
            cls.is_rare, cls.max_hand_size = is_rare, max_hand_size
            cls.rules = rules or ("jarvis" if clause.startswith("jarvis.") else "classic")
            cls.suggested_option = suggested_option
            cls.required_capabilities = tuple(required_capabilities.split())
            assert cls.catalogue.setdefault(cls.__name__, cls) is cls, "duplicate fault name"

    # The decision methods. `game` is the state in which the decision is made.

    def get_trump_options(self, game):
        """Return the single trump of `game`, or the options that the dealer chooses from."""
        return game.round.rules.trump_options(game.round.turned)

    def get_trump_chooser(self, game):
        return game.round.dealer

    def get_next_bidder(self, game):
        return game.seat

    def get_legal_bids(self, game):
        return game.moves

    def get_next_player(self, game):
        return game.seat

    def get_legal_cards(self, game):
        return game.moves

    def is_move_accepted(self, game, move):
        return move in self.legal_moves(game)

    def handle_refusal(self, game, move):
        """Return the state of `game` after the illegal `move` is refused."""
        return game

    def apply_card(self, game, card):
        return play_card(game, card)

    def find_winner_index(self, game):
        """Return the index of the winning card in the complete classic trick of `game`."""
        return trick_winner(game.trick, game.round.trump)

    def compute_trick_credits(self, game):
        """Return the credits for the complete trick of `game`, indexed by trick position."""
        round_state = game.round
        if not round_state.rules.variant.one_winner:
            return round_state.rules.trick_credits(game.trick, None, round_state.turned)
        winner_index = self.find_winner_index(game)
        return tuple([int(index == winner_index) for index in range(len(game.trick))])

    def order_by_seat(self, game, credits_by_position):
        return rotate_to_seat(-game.seat, credits_by_position)

    def get_next_leader(self, game, credits):
        return game.round.rules.next_leader(game.seat, credits) if 1 in credits else game.seat

    def get_round_credits(self, game):
        """Return the credits of the current round of `game`, indexed by seat."""
        return game.credits

    def compute_points(self, bid, credits):
        return score(bid, credits)

    def compute_round_points(self, game, credits):
        return tuple(map(self.compute_points, game.round.bids, credits, strict=False))

    def compute_total(self, previous_total, points):
        return previous_total + points

    def compute_totals(self, game, points):
        return tuple(map(self.compute_total, game.totals, points, strict=False))

    # The game loop, built from the decision methods and the unvalidated steps of a round.

    def new_round(self, rules, deal, totals):
        game = start_round(rules, ScorePad(tuple(totals)), deal)
        trump_options = self.get_trump_options(game)
        if not can_dealer_choose_trump(tuple(trump_options)):
            return self.set_trump(game, trump_options[game.hands[0][0].rank % len(trump_options)])
        round_state = evolve(game.round, stage="trump")
        return evolve(game, round=round_state, seat=self.get_trump_chooser(game))

    def set_trump(self, game, trump):
        return self._advance_turn(set_trump(game, trump))

    def legal_moves(self, game):
        stage = game.round.stage
        if stage == "trump":
            return self.get_trump_options(game)
        return self.get_legal_cards(game) if stage == "card" else self.get_legal_bids(game)

    def try_move(self, table, game, move):
        if self.is_move_accepted(game, move):
            return self.apply(game, move)
        table.refused(f"{move} is not allowed")
        return self.handle_refusal(game, move)

    def apply(self, game, move):
        stage = game.round.stage
        if stage == "trump":
            return self.set_trump(game, move)
        if stage == "bid":
            return self._advance_turn(place_bid(game, move))
        if move not in game.hands[game.seat]:
            game = replace_hand(game, (move, *get_current_hand(game)[1:]))
        game = self.apply_card(game, Card(move))
        if len(game.trick) < len(game.hands):
            return self._advance_turn(game)
        credits = self.order_by_seat(game, self.compute_trick_credits(game))
        game = collect_trick(game, credits, self.get_next_leader(game, credits))
        return self._advance_turn(game) if all(game.hands) else self.score_round(game)

    def score_round(self, game):
        credits = self.get_round_credits(game)
        points = self.compute_round_points(game, credits)
        totals = self.compute_totals(game, points)
        return end_game(game, ScorePad(totals, (Result(game.round.bids, credits, points, totals),)))

    def _advance_turn(self, game):
        seat = (
            self.get_next_player(game) if game.round.stage == "card" else self.get_next_bidder(game)
        )
        seat %= len(game.hands)
        return game if seat == game.seat else set_seat_to_move(game, seat)

    # The single questions, answered by the same decision methods.

    def trick_winner(self, rules, cards, trump, turned):
        credits_by_position = self.compute_trick_credits(
            _build_game(rules, len(cards), (), cards, trump, turned)
        )
        return credits_by_position.index(1) if 1 in credits_by_position else None

    def trick_credits(self, rules, cards, turned):
        return self.compute_trick_credits(_build_game(rules, len(cards), (), cards, None, turned))

    def legal_cards(self, rules, players, hand, trick, trump, turned):
        return self.get_legal_cards(_build_game(rules, players, hand, trick, trump, turned))

    def score(self, rules, bid, credits):
        return self.compute_points(bid, credits)


_parse_rules_cached = cache(parse_rules)


def _build_game(rules, player_count, held_cards, trick, trump, turned):
    rules, turned, zeros = _parse_rules_cached(rules), turned and Card(turned), (0,) * player_count
    held_cards, trick = tuple(map(Card, held_cards)), tuple(map(Card, trick))
    round_state = Round(
        rules, ScorePad(zeros), player_count - 1, len(held_cards) or 1, turned, trump, zeros, "card"
    )
    return Game(round_state, zeros, (held_cards,) * player_count, trick, len(trick) % player_count)


def combine_faults(*faults):
    """Return an engine class that inherits from every class in `faults`."""
    return type("And".join(fault.__name__ for fault in faults), faults, {})


def create_engine_playing(rules, engine_class=Planted):
    """Return a subclass of `engine_class` that plays `rules`, ignoring the requested rule set."""
    played_rules = parse_rules(rules)

    class House(engine_class):
        def new_round(self, _, deal, totals):
            return super().new_round(played_rules, deal, totals)

        def hand_sizes(self, _, player_count):
            return super().hand_sizes(played_rules, player_count)

        def trick_credits(self, rules, cards, turned):
            return super().trick_credits(played_rules, cards, turned)

        def legal_cards(self, rules, players, hand, trick, trump, turned):
            return super().legal_cards(played_rules, players, hand, trick, trump, turned)

    return House


def get_current_hand(game):
    return game.hands[game.seat]


def replace_hand(game, cards):
    hands = list(game.hands)
    hands[game.seat] = tuple(cards)
    return evolve(game, hands=tuple(hands))


def replace_round_fields(game, **changes):
    return evolve(game, round=evolve(game.round, **changes))


def get_following_cards(game, suit):
    return select_playable_cards(get_current_hand(game), suit)


def find_first_suit(cards):
    return next((card.suit for card in cards if card.suit), None)


def find_last_index(trick, card):
    return len(trick) - 1 - trick[::-1].index(card)
