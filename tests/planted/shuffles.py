"""Fair and biased shuffles, as edits to the engine that `wizard-rules init python` writes."""

from attrs import evolve

from tests import forked
from wizard_rules import kit
from wizard_rules.kit.config.effort import EFFORTS

SHUFFLE_STATEMENT = "self.random.shuffle(deck)"
BIASED_SHUFFLES = {
    "last card never moves": "deck[:-1] = self.random.sample(deck[:-1], 59)",
    "first card never moves": "deck[1:] = self.random.sample(deck[1:], 59)",
    "swap with any index": "for i in range(60): swap(deck, i, self.random.randrange(60))",
    "random comparator": "deck.sort(key=cmp_to_key(lambda *_: self.random.random() - 0.5))",
    "constant seed": "CONSTANT_RANDOM.shuffle(deck)",
    "no shuffle for a new game": (
        "deck = LAST_DECK[:] = LAST_DECK * (self.size == 1) or self.random.sample(deck, 60)"
    ),
    "Sattolo": "for i in range(59, 0, -1): swap(deck, i, self.random.randrange(i))",
}
FAIR_SHUFFLES = {
    "seeded by the request": SHUFFLE_STATEMENT,
    "seeded by the system": "random.shuffle(deck)",
    "seeded by the clock at launch": "CLOCK_RANDOM.shuffle(deck)",
    "seeded by the clock at each deal": "random.Random(time.time_ns() // 10**6).shuffle(deck)",
}
_DEFINITIONS = """
import time
from functools import cmp_to_key
CONSTANT_RANDOM, CLOCK_RANDOM = random.Random(42), random.Random(int(time.time()))
LAST_DECK = []

def swap(deck, i, j):
    deck[i], deck[j] = deck[j], deck[i]
"""


def write_engine(directory, shuffle_statement=SHUFFLE_STATEMENT, kind="python"):
    """Write the template `kind` to `directory`. A Python one shuffles with `shuffle_statement`."""
    assert forked.run_cli("init", kind, cwd=directory).returncode == 0
    if (path := directory / "stand_in.py").exists():
        source = path.read_text()
        assert SHUFFLE_STATEMENT in source
        path.write_text(source.replace(SHUFFLE_STATEMENT, shuffle_statement) + _DEFINITIONS)


def check_shuffle(directory, effort="default", seed=0):
    """Return the report of a check with the shuffle phase of `effort`, and little other play."""
    reduced_effort = evolve(EFFORTS[effort], card_count=500, extra_card_count=0)
    settings = kit.load_settings(
        directory / "wizard-rules.toml", seed=seed, efforts={"default": reduced_effort}
    )
    return kit.check(None, settings)
