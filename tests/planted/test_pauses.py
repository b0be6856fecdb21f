"""`blocking_pauses` decides which moves are strays at a pause, and what may end a pause."""

import pytest
from attrs import evolve

from tests.planted.server import BlockingServer, Server
from tests.planted.shapes import GAME_LOOP
from tests.planted.test_servers import ROUND_SHAPE, WithBots, WithNoDealer, check_server
from wizard_rules.kit import Interlude
from wizard_rules.rules.steps import set_seat_to_move

ROUNDS = ROUND_SHAPE.add_capabilities("strays interludes")
GAMES = evolve(GAME_LOOP.add_capabilities("strays interludes"), player_counts=(6,))
GAP_NAME = "the capability blocking_pauses"


class AnimatedServer(Server):
    """A conforming server whose pauses are animations, which a rejoin ends."""

    def handle_pause(self, table, game):
        while reply := table.pause():
            game = self.handle_reply(table, game, reply)
            if isinstance(reply, Interlude) and reply.name == "rejoin":
                return self.skip_animation(game, reply.seat)
        return game

    def skip_animation(self, game, seat):
        return game


class BlockingWithBots(BlockingServer, WithBots):
    pass


class BlockingWithNoDealer(BlockingServer, WithNoDealer):
    pass


@pytest.mark.parametrize(
    ("server", "shape", "rules"),
    [
        (AnimatedServer, ROUNDS, "classic"),
        (AnimatedServer, GAMES, "classic"),
        (BlockingServer, GAMES.add_capabilities("blocking_pauses"), "classic,bids=hidden"),
        (BlockingWithBots, ROUNDS.add_capabilities("blocking_pauses"), "classic"),
        (BlockingWithNoDealer, ROUNDS.add_capabilities("blocking_pauses"), "jarvis"),
    ],
)
def test_conforming_pauses_pass(server, shape, rules):
    outcome = check_server(server, shape, rules)
    assert not outcome.findings
    assert {"game.in-turn", "protocol.interlude"} <= set(outcome.passed)
    assert GAP_NAME not in outcome.gaps


def test_game_must_continue_correctly_after_interlude_ends_pause():
    class GivesTheLeadToWhoeverRejoins(AnimatedServer):
        def skip_animation(self, game, seat):
            return set_seat_to_move(game, seat) if game.round.stage == "card" else game

    findings = check_server(GivesTheLeadToWhoeverRejoins, ROUNDS).findings
    assert {finding.clause for finding in findings} == {"protocol.interlude"}


def test_blocking_pauses_is_a_gap_without_strays():
    outcome = check_server(BlockingServer, ROUND_SHAPE.add_capabilities("blocking_pauses"))
    assert "`strays`" in outcome.gaps[GAP_NAME]


def test_blocking_pauses_is_a_gap_without_a_pause():
    class NeverPauses(Server):
        def handle_pause(self, table, game):
            return game

    outcome = check_server(NeverPauses, ROUNDS.add_capabilities("blocking_pauses"))
    assert "`pause`" in outcome.gaps[GAP_NAME]
