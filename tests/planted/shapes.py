"""Exposes a subset of an engine's abilities and optional fields, as real adapters do."""

from random import Random, SystemRandom
from types import SimpleNamespace

from attrs import evolve, field, frozen
from msgspec import UNSET

from wizard_rules import parse_rules
from wizard_rules.kit.commands.case import check_case
from wizard_rules.kit.config.effort import EFFORTS, Effort
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.runner.events import EventHandler
from wizard_rules.kit.runner.rule_set import RuleSetCheck
from wizard_rules.kit.transport.local import LocalEngine

QUESTIONS = "trick_winner trick_credits legal_cards score"
OPTIONAL_FIELDS = "offered sees trump chooser trick credits points totals over"
_CALLBACK_NAMES = ("play_game", "play_round", *QUESTIONS.split())
SERVER_CAPABILITIES = "strays shows interludes"
_ABILITIES = (*_CALLBACK_NAMES, "own_deals", "kit_deals", "refuse", "blocking_pauses")

SMALL_EFFORTS = EFFORTS | {"quick": Effort(3_000, "sample")}
"""`Settings.efforts` with a third of the usual quick budget, for faults that occur frequently."""


def _parse_capabilities(capabilities):
    return frozenset(capabilities.split() if isinstance(capabilities, str) else capabilities)


@frozen
class Shape:
    """The abilities and optional fields of an adapter. `chooser` is the `seat` field of `trump`."""

    capabilities: frozenset = field(converter=_parse_capabilities)
    player_counts: tuple = (3, 4, 5, 6)
    dealer_mode: str = "seeded"
    """How the first dealer is chosen: `fixed`, `seeded`, or `random`, which ignores the seed."""
    is_shuffled: bool = False
    """Whether hands and offered moves are listed in random order."""

    def __attrs_post_init__(self):
        assert self.capabilities <= {
            *_ABILITIES,
            *OPTIONAL_FIELDS.split(),
            *SERVER_CAPABILITIES.split(),
        }

    def add_capabilities(self, capabilities):
        return evolve(self, capabilities=self.capabilities | _parse_capabilities(capabilities))

    def remove_capabilities(self, capabilities):
        return evolve(self, capabilities=self.capabilities - _parse_capabilities(capabilities))

    def build_adapter(self, engine, rules):
        attributes = {
            name: getattr(engine, name) for name in _CALLBACK_NAMES if name in self.capabilities
        }
        for name in {"play_game", "play_round"} & self.capabilities:
            attributes[name] = lambda table, play_callback=attributes[name]: play_callback(
                _Table(table, self)
            )
        declared_capabilities = sorted(
            self.capabilities
            & {"own_deals", "kit_deals", "refuse", "strays", "blocking_pauses", "shows"}
        )
        if "interludes" in self.capabilities:
            attributes["INTERLUDES"] = engine.INTERLUDES
        name = type(engine).__name__
        return SimpleNamespace(
            NAME=name,
            RULES=[rules],
            PLAYERS=self.player_counts,
            CAN=declared_capabilities,
            **attributes,
        )


GAME_LOOP = Shape(f"play_game kit_deals {OPTIONAL_FIELDS}").remove_capabilities("sees")
FULL_SHAPE = Shape([*_ABILITIES, *OPTIONAL_FIELDS.split()])


def build_fault_shape(fault, shape=GAME_LOOP):
    """Return `shape` plus the capabilities that `fault` requires.

    If `fault` requires `own_deals`, remove `kit_deals`.
    """
    return shape.add_capabilities(fault.required_capabilities).remove_capabilities(
        "kit_deals" * ("own_deals" in fault.required_capabilities)
    )


def create_local_engine(engine, shape=None, rules=None):
    """Return an in-process instance of the class `engine` that has `shape` and declares `rules`."""
    return LocalEngine(
        (shape or build_fault_shape(engine)).build_adapter(engine(), rules or engine.rules)
    )


def check_planted_engine(
    engine, shape=None, rules=None, tolerated_clauses=None, event_handler=EventHandler(), **settings
):
    """Check the class `engine` and return the outcome. A `case` setting runs only that case.

    If `tolerated_clauses` is not None, stop at the first finding under any other clause.
    """
    if tolerated_clauses is not None:
        settings |= {
            "stop_at_first": True,
            "known_failures": dict.fromkeys(tolerated_clauses, "known"),
        }
    session, settings = (
        Session.from_engine(create_local_engine(engine, shape, rules)),
        Settings(**settings),
    )
    if settings.case:
        return check_case(session, settings, settings.case)
    return RuleSetCheck(session, settings, parse_rules(rules or engine.rules), event_handler).run()


class _Table:
    """A proxy for `Table` that omits the messages and fields that a `Shape` lacks."""

    def __init__(self, table, shape):
        self._table, self._capabilities, self._shape = table, shape.capabilities, shape
        self.rules, self.players, self.size = table.rules, table.players, table.size
        self.deals, self.deal, self.refused = table.deals, table.deal, table.refused
        self.show, self.shown, self.pause = table.show, table.shown, table.pause
        self.moved = table.moved
        # The reference engine's first dealer is the seed modulo the player count.
        self.seed = table.seed
        if shape.dealer_mode == "fixed":
            self.seed *= table.players
        elif shape.dealer_mode == "random":
            self.seed = SystemRandom().getrandbits(60)
        self._rng = Random(self.seed)

    def _filter_field(self, name, value, default=None):
        return value if name in self._capabilities else default

    def _shuffle_if_enabled(self, values):
        return self._rng.sample(values, len(values)) if self._shape.is_shuffled else values

    def _filter_prompt_fields(self, offered, sees):
        if "sees" in self._capabilities and self._shape.is_shuffled:
            sees = sees | {
                "hands": [hand and self._shuffle_if_enabled(hand) for hand in sees["hands"]]
            }
        return self._filter_field("offered", self._shuffle_if_enabled(offered)), self._filter_field(
            "sees", sees
        )

    def trump(self, seat):
        return self._table.trump(self._filter_field("chooser", seat))

    def dealt(self, dealer, hands, turned, trump):
        self._table.dealt(
            dealer,
            map(self._shuffle_if_enabled, hands),
            turned,
            self._filter_field("trump", trump, UNSET),
        )

    def bid(self, seat, offered, sees):
        return self._table.bid(seat, *self._filter_prompt_fields(offered, sees))

    def card(self, seat, offered, sees):
        return self._table.card(seat, *self._filter_prompt_fields(offered, sees))

    def trick(self, **result):
        if "trick" in self._capabilities:
            self._table.trick(**result)

    def scored(self, credits, points, totals):
        self._table.scored(
            self._filter_field("credits", credits),
            self._filter_field("points", points),
            self._filter_field("totals", totals),
        )

    def over(self, winners):
        if "over" in self._capabilities:
            self._table.over(winners)
