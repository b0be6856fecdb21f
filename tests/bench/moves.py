"""Random four-player games through `legal_moves` and `apply`, against OpenSpiel's `oh_hell`."""

from functools import partial
from random import Random
from statistics import median
from time import perf_counter

from wizard_rules import apply, legal_moves, new_game

TRICK_COUNT = 12


def play_wizard_games(rules, player_count, rng):
    card_play_count = 0
    for _ in range(10):
        game = new_game(rules, player_count, rng.getrandbits(30))
        while moves := legal_moves(game):
            game = apply(game, rng.choice(moves))
        card_play_count += player_count * sum(range(len(game.results) + 1))
    return card_play_count


def play_oh_hell_games(game, rng):
    for _ in range(100):
        state, deck = game.new_initial_state(), list(range(52))
        rng.shuffle(deck)
        for action in (TRICK_COUNT, 0, *deck[: 4 * TRICK_COUNT + 1]):
            state.apply_action(action)
        while moves := state.legal_actions():
            state = state.clone()
            state.apply_action(rng.choice(moves))
    return 100 * 4 * TRICK_COUNT


def generate_rows(_):
    import pyspiel

    options = {
        "players": 4,
        "num_tricks_fixed": TRICK_COUNT,
        "off_bid_penalty": True,
        "points_per_trick": 10,
    }
    workloads = {
        "baseline": partial(play_oh_hell_games, pyspiel.load_game("oh_hell", options)),
        "classic": partial(play_wizard_games, "classic", 4),
        "jarvis": partial(play_wizard_games, "jarvis", 4),
        "three": partial(play_wizard_games, "classic", 3),
        "six": partial(play_wizard_games, "classic", 6),
    }
    rng, rates = Random(0), {name: [] for name in workloads}
    for _ in range(100):  # Interleaved, so that background load affects all workloads equally.
        for name, run_workload in workloads.items():
            start_time = perf_counter()
            rates[name].append(run_workload(rng) / (perf_counter() - start_time))
    medians = {name: median(samples) for name, samples in rates.items()}
    rate_texts = {name: f"{round(rate, -3):,.0f}" for name, rate in medians.items()}
    classic_ratio = medians["classic"] / medians["baseline"]
    jarvis_slowdown = 1 - medians["jarvis"] / medians["classic"]
    yield "OpenSpiel `oh_hell`, card plays a second", rate_texts["baseline"], "baseline"
    yield (
        "Classic, 4 players",
        f"{rate_texts['classic']}, {classic_ratio:.2f} of it",
        "0.65",
    )
    yield (
        "Jarvis, 4 players",
        f"{rate_texts['jarvis']}, {jarvis_slowdown:.0%} under classic",
        "25%",
    )
    yield "Classic, 3 and 6 players", f"{rate_texts['three']} and {rate_texts['six']}", ""
