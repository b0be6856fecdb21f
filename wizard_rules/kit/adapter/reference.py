"""The reference engine: an adapter around the package's public rule functions."""

from collections.abc import Callable, Sequence
from operator import sub
from typing import Any

import wizard_rules as wizard
from wizard_rules import Card, Deal, Game, RuleError, RuleSet, Suit
from wizard_rules.kit.adapter.table import Interlude, Stray, Table
from wizard_rules.rules.deck import Hand
from wizard_rules.rules.game import can_move
from wizard_rules.rules.seats import check_player_count, get_left_seat
from wizard_rules.rules.steps import set_seat_to_move
from wizard_rules.variants.house import HouseRules


def _parse_cards(names: Sequence[str]) -> Hand:
    return tuple(map(wizard.parse_card, names))


def _parse_turned_card(name: str | None) -> Card | None:
    return wizard.parse_card(name) if name else None


class Reference:
    """An adapter that plays the reference rules, under any valid rule set and any house rules."""

    NAME = "wizard-rules"
    RULES: Sequence[str] = tuple(map(str, wizard.standard_rule_sets()))
    CAN: Sequence[str] = ("own_deals", "kit_deals", "refuse", "strays", "shows")
    INTERLUDES: Sequence[str] = ("rejoin",)
    house_rules: HouseRules | None = None

    def __init__(self, house_rules: HouseRules | None = None) -> None:
        self.house_rules = house_rules

    def _parse_rules(self, rules_text: str) -> RuleSet:
        return wizard.parse_rules(rules_text, self.house_rules)

    def trick_winner(self, rules: str, cards: list[str], trump: Suit | None, turned: str) -> int:
        return (
            self._parse_rules(rules)
            .trick_credits(_parse_cards(cards), trump, _parse_turned_card(turned))
            .index(1)
        )

    def trick_credits(self, rules: str, cards: list[str], turned: str | None) -> Sequence[int]:
        return self._parse_rules(rules).trick_credits(
            _parse_cards(cards), None, _parse_turned_card(turned)
        )

    def legal_cards(
        self,
        rules: str,
        players: int,
        hand: list[str],
        trick: list[str],
        trump: Suit | None,
        turned: str | None,
    ) -> Hand:
        return self._parse_rules(rules).legal_cards(
            players, _parse_cards(hand), _parse_cards(trick), trump, _parse_turned_card(turned)
        )

    def score(self, rules: str, bid: int, credits: int) -> int:
        return self._parse_rules(rules).score(bid, credits)

    def play_round(self, table: Table) -> None:
        check_player_count(table.players)
        self.play_rounds(table, [table.size or 0])

    def play_game(self, table: Table) -> None:
        totals = self.play_rounds(
            table, self.hand_sizes(self._parse_rules(table.rules), table.players)
        )
        table.over(self.winners(totals))

    def play_rounds(self, table: Table, hand_sizes: Sequence[int]) -> Sequence[int]:
        """Play one round for each of `hand_sizes` on `table`, and return the totals by seat."""
        dealer, totals = table.seed % table.players, (0,) * table.players
        for round_index, hand_size in enumerate(hand_sizes):
            game = self.start_round(
                table, self.deal_round(table, dealer, hand_size, round_index), totals
            )
            while game.round.stage != "over":
                game = self.play_turn(table, game)
            result = game.results[-1]
            table.scored(result.credits, result.points, result.totals)
            dealer, totals = self.get_next_dealer(dealer, table.players), result.totals
        return totals

    def deal_round(self, table: Table, dealer: int, hand_size: int, round_index: int) -> Deal:
        """Return the deal of round `round_index`, from the kit or from a seeded shuffle."""
        if table.deals == "kit":
            hands, turned = table.deal(dealer, hand_size)
            return Deal(dealer, tuple(map(_parse_cards, hands)), _parse_turned_card(turned))
        return wizard.deal_from(
            self.shuffled_deck(table.seed, round_index), table.players, dealer, hand_size
        )

    def start_round(self, table: Table, deal: Deal, totals: Sequence[int]) -> Game:
        """Start a round from `deal` and `totals`, ask for trump if needed, and send `dealt`."""
        game = self.new_round(self._parse_rules(table.rules), deal, totals)
        while game.round.stage == "trump":
            self.broadcast_views(table, game)
            game = self.handle_reply(table, game, table.trump(game.seat))
        table.dealt(deal.dealer, game.hands, deal.turned, game.round.trump)
        return game

    def play_turn(self, table: Table, game: Game) -> Game:
        """Ask `table` for the next bid or card of `game`, and return the resulting state."""
        request_move: Callable[..., Any] = table.bid if game.round.stage == "bid" else table.card
        view = self.view(game, game.seat)
        sees = {"hands": view.hands, "bids": view.bids}
        self.broadcast_views(table, game)
        next_game = self.handle_reply(
            table, game, request_move(game.seat, self.legal_moves(game), sees)
        )
        if game.trick and not next_game.trick:
            credits = list(map(sub, next_game.credits, game.credits, strict=True))
            if game.round.rules.variant.one_winner and 1 in credits:
                table.trick(winner=credits.index(1))
            else:
                table.trick(credits=credits)
        return next_game

    def broadcast_views(self, table: Table, game: Game) -> None:
        """Send each seat's view of `game` through `table`, if the kit requested views."""
        if table.show:
            for seat in range(table.players):
                table.shown(seat, self.build_seat_message(game, seat))

    def build_seat_message(self, game: Game, seat: int) -> dict[str, object]:
        """Return the message that shows `game` to the player of `seat`."""
        view = self.view(game, seat)
        return {"hands": view.hands, "bids": view.bids, "trick": game.trick, "turn": game.seat}

    def handle_reply(self, table: Table, game: Game, reply: Any) -> Game:
        """Apply the kit's `reply` to `game`, and return the resulting state."""
        if type(reply) is Stray:
            return self.handle_stray(table, game, reply)
        if type(reply) is Interlude:
            return self.handle_interlude(table, game, reply)
        return self.try_move(table, game, reply)

    def handle_stray(self, table: Table, game: Game, move: Stray) -> Game:
        """Apply the unrequested `move` to `game` if its seat may move, or else refuse it."""
        if self.can_move(game, move.seat, move.kind):
            return self.try_move(table, set_seat_to_move(game, move.seat), move.value)
        table.refused(f"It is not the turn of seat {move.seat} for a {move.kind}.")
        return game

    def handle_interlude(self, table: Table, game: Game, interlude: Interlude) -> Game:
        """Simulate a reconnection by resending the view of `game` to the seat of `interlude`."""
        table.shown(interlude.seat, self.build_seat_message(game, interlude.seat))
        return game

    def try_move(self, table: Table, game: Game, move: Any) -> Game:
        """Return `game` after `move`. If `move` is illegal, send `refused` and return `game`."""
        try:
            return self.apply(game, move)
        except RuleError as error:
            table.refused(error)
            return game

    # The rule functions are class attributes, so that a subclass can override each one.
    hand_sizes: Callable[[RuleSet, int], Sequence[int]] = staticmethod(wizard.hand_sizes)
    shuffled_deck: Callable[[int, int], Sequence[Card]] = staticmethod(wizard.shuffled_deck)
    get_next_dealer: Callable[[int, int], int] = staticmethod(get_left_seat)
    new_round: Callable[[RuleSet, Deal, Sequence[int]], Game] = staticmethod(wizard.new_round)
    legal_moves: Callable[[Game], Sequence[Any]] = staticmethod(wizard.legal_moves)
    can_move: Callable[[Game, int, str], bool] = staticmethod(can_move)
    apply: Callable[[Game, Any], Game] = staticmethod(wizard.apply)
    view: Callable[[Game, int], wizard.View] = staticmethod(wizard.view)
    winners: Callable[[Sequence[int]], Sequence[int]] = staticmethod(wizard.winners)
