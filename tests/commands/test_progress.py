"""A check reports its phase and its progress, and the display estimates the time left."""

from threading import Event

import click
import pytest
from attrs import evolve

from tests.planted.server import Server
from tests.planted.shapes import FULL_SHAPE, SERVER_CAPABILITIES, create_local_engine
from wizard_rules import kit
from wizard_rules.cli import progress
from wizard_rules.kit.config.effort import Effort
from wizard_rules.kit.runner.events import EventHandler
from wizard_rules.kit.runner.progress import Phase


def create_state(*timed_fractions, current_time=None):
    """Return a state that has received each fraction at its time, in seconds."""
    times = [0]
    state = progress.ProgressState("Checking", lambda: times[-1])
    state.set_phase("playing")
    for time, fraction in timed_fractions:
        times.append(time)
        state.set_fraction(fraction)
    times.append(current_time or times[-1])
    return state


@pytest.mark.parametrize(
    ("timed_fractions", "current_time", "expected_seconds"),
    [
        ([(5, 0), (15, 0.25)], None, 30),
        ([(5, 0), (15, 0.25)], 25, 20),
        ([(0, 0), (10, 0.9), (20, 0), (30, 0.5)], None, 10),
        ([(0, 0), (1, 0.1)], None, None),
        ([(0, 0), (10, 0.5)], 30, None),
        ([(0, 0), (10, 0)], None, None),
    ],
    ids=["start-up", "countdown", "second-run", "too-early", "overdue", "no-progress"],
)
def test_time_left_follows_the_speed_so_far(timed_fractions, current_time, expected_seconds):
    state = create_state(*timed_fractions, current_time=current_time)
    assert state.estimate_seconds_left() == pytest.approx(expected_seconds)


def test_a_slow_run_without_a_terminal_prints_a_hint_and_plain_lines(monkeypatch, capsys):
    printed_texts, has_printed = [], Event()

    def record_text(text, nl=True, **_):
        printed_texts.append(text + "\n" * nl)
        if len(printed_texts) == 3:
            has_printed.set()

    monkeypatch.setattr(progress, "_LOG_INTERVAL_SECONDS", 0.001)
    monkeypatch.setattr(click, "echo", record_text)
    with progress.display_progress(create_state((0, 0), (60, 0.1)), can_be_shortened=True):
        assert has_printed.wait(60)
    assert "--max-rounds" in printed_texts[0]
    assert printed_texts[1:3] == ["Checking 10%: playing, 60 s so far, about 9 min left\n"] * 2


def test_progress_increases_within_a_game_and_through_the_phases_of_both_shards():
    phases, fractions = [], []
    shape = evolve(FULL_SHAPE.add_capabilities(SERVER_CAPABILITIES), player_counts=(5, 6))
    effort = Effort(600, "sample", extra_card_count=0, min_sharded_card_count=0)
    report = kit.check(
        create_local_engine(Server, shape.remove_capabilities("play_round own_deals")),
        kit.Settings(efforts={"default": effort}),
        onlooker=EventHandler(fractions.append, on_phase=phases.append),
    )
    assert phases[:3] == [Phase.PLAY, Phase.PROBES, Phase.LEAKS]
    assert phases.count(Phase.QUESTIONS) == 2
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, pytest.approx(1))
    assert len(set(fractions)) > 10 * report.outcomes[0].cases["games"]
