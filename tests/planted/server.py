"""A conforming game server that receives moves from any seat, pauses, and sends client messages."""

from attrs import evolve

from tests.planted.engine import Planted
from wizard_rules.kit import Interlude

SERVER_CATALOGUE = {}
_CAPABILITY_BY_CLAUSE = {
    "game.in-turn": "strays",
    "protocol.refusal": "strays",
    "protocol.interlude": "interludes",
}


class Server(Planted):
    """A server that pauses after each trick and round. A subclass with a `clause` is a fault."""

    INTERLUDES = ("rejoin", "reload")
    catalogue = SERVER_CATALOGUE

    def __init_subclass__(cls, clause=None, required_capabilities="", **fault_options):
        required_capabilities = (
            f"{required_capabilities} {_CAPABILITY_BY_CLAUSE.get(clause, 'shows')}"
        )
        super().__init_subclass__(
            clause=clause, required_capabilities=required_capabilities, **fault_options
        )

    def play_rounds(self, table, hand_sizes):
        dealer, totals = table.seed % table.players, (0,) * table.players
        for round_index, hand_size in enumerate(hand_sizes):
            game = self.start_round(
                table, self.deal_round(table, dealer, hand_size, round_index), totals
            )
            while game.round.stage != "over":
                previous_game, game = game, self.play_turn(table, game)
                if previous_game.trick and not game.trick and game.round.stage == "card":
                    game = self.handle_pause(table, game)
            result = game.results[-1]
            table.scored(result.credits, result.points, result.totals)
            totals = self.handle_pause(table, game).totals
            dealer = self.get_next_dealer(dealer, table.players)
        return totals

    def handle_pause(self, table, game):
        while reply := table.pause():
            game = self.handle_reply(table, game, reply)
        return game

    def handle_stray(self, table, game, move):
        if self.is_stray_accepted(game, move):
            return game  # The kit aborts the request at the next message.
        table.refused("not your turn")
        return self.handle_refused_stray(game, move)

    def is_stray_accepted(self, game, move):
        return self.can_move(game, move.seat, move.kind)

    def handle_refused_stray(self, game, move):
        return game

    def handle_interlude(self, table, game, interlude):
        if interlude.name == "reload":
            return self.reload_game(game)
        table.shown(interlude.seat, self.build_rejoin_message(game, interlude.seat))
        return self.rejoin_seat(game, interlude.seat)

    def reload_game(self, game):
        return evolve(game)

    def rejoin_seat(self, game, seat):
        return game

    def build_rejoin_message(self, game, seat):
        """Return the message that is sent to `seat` when its player rejoins `game`."""
        return self.build_seat_message(game, seat)


class BlockingServer(Server):
    """A server that refuses every move during a pause."""

    def __init_subclass__(cls, required_capabilities="", **fault_options):
        super().__init_subclass__(
            required_capabilities=f"{required_capabilities} blocking_pauses", **fault_options
        )

    def handle_pause(self, table, game):
        while reply := table.pause():
            if isinstance(reply, Interlude):
                game = self.handle_interlude(table, game, reply)
                if self.does_interlude_end_pause(game, reply):
                    break
            elif self.is_accepted_in_pause(game, reply):
                break
            else:
                table.refused("the players have not confirmed")
        return game

    def does_interlude_end_pause(self, game, interlude):
        return False

    def is_accepted_in_pause(self, game, move):
        return False
