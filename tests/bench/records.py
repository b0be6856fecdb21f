"""Times `replay` against `json.loads` on the same lines."""

import sys
from itertools import cycle, islice
from random import Random

import msgspec

from tests.bench.timing import measure_command
from wizard_rules import apply, legal_moves, new_game

BASELINE_PROGRAM = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"


def generate_record(seed):
    """Yield the messages of a random four-player game generated from `seed`.

    The messages include `offered`, `trick` and every score field.
    """
    game, rng = new_game("classic", 4, seed), Random(seed)
    yield {"type": "play_game", "protocol": 1, "rules": "classic", "players": 4}
    while moves := legal_moves(game):
        round_state, move = game.round, rng.choice(moves)
        if round_state.stage == "bid" and round_state.bids == (None,) * 4:
            yield {
                "type": "dealt",
                "dealer": round_state.dealer,
                "hands": game.hands,
                "turned": round_state.turned,
                "trump": round_state.trump,
            }
        yield {"type": round_state.stage, "seat": game.seat, "value": move} | (
            {} if round_state.stage == "trump" else {"offered": moves}
        )
        previous_game, game = game, apply(game, move)
        is_round_over = len(game.results) > len(previous_game.results)
        if len(previous_game.trick) == 3:
            credits = game.results[-1].credits if is_round_over else game.credits
            yield {
                "type": "trick",
                "winner": next(
                    seat for seat in range(4) if credits[seat] > previous_game.credits[seat]
                ),
            }
        if is_round_over:
            result = game.results[-1]
            yield {
                "type": "scored",
                "credits": result.credits,
                "points": result.points,
                "totals": result.totals,
            }
    yield {"type": "done"}


def generate_rows(directory):
    encoded_games = [
        msgspec.json.Encoder().encode_lines(generate_record(seed)) for seed in range(1000)
    ]
    for game_count in (1, 1_000, 10_000):
        with (directory / "games.jsonl").open("wb") as file:
            file.writelines(islice(cycle(encoded_games), game_count))
        baseline_seconds, _ = measure_command(
            [sys.executable, "-c", BASELINE_PROGRAM, "games.jsonl"], directory
        )
        replay_seconds, peak_megabytes = measure_command(
            ["wizard-rules", "replay", "games.jsonl"], directory
        )
        ratio = f", {replay_seconds / baseline_seconds:.1f} times `json.loads`" * (game_count > 1)
        yield (
            f"`replay`, {game_count:,} game{'s' * (game_count > 1)}",
            f"{replay_seconds:.1f} s{ratio}, {peak_megabytes:.0f} MB",
            "3 times" * (game_count > 1),
        )
