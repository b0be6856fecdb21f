"""Divides an effort among rule sets, and one rule set's effort into shards."""

from collections.abc import Collection, Sequence

from attrs import evolve, frozen

from wizard_rules import RuleSet
from wizard_rules.kit.config.effort import Effort
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.generation.requests import PLAYER_COUNT_WEIGHTS
from wizard_rules.kit.protocol.messages import PLAY_REQUEST_NAMES

_MAX_FULL_EFFORT_RULE_SETS = 4
"""With more rule sets than this, only the first of each base gets the full effort."""
_MIN_NARROWED_CARD_COUNT = 500
"""The smallest budget of a narrowed run, which still reaches the clauses of small rounds."""
_CARD_FRACTION_BY_PLAY_CAPABILITIES = {("play_round",): 0.75, PLAY_REQUEST_NAMES: 0.88}
"""The fraction of a sharded budget to play. Rounds reach a target in fewer cards than games do."""


@frozen
class Shard:
    """A part of one rule set's check that is independent of the other part."""

    rules_text: str
    """The text by which the engine declared the rule set."""
    seed: str
    player_counts: Sequence[int]
    effort: Effort
    question_types: Sequence[str]
    is_first: bool = True


def allocate_effort(settings: Settings, rules: RuleSet, rule_sets: Collection[RuleSet]) -> Effort:
    """Return the effort for `rules`, which is one of the `rule_sets` that are checked."""
    effort = settings.efforts[settings.effort]
    first_of_base = next(other for other in rule_sets if other.base == rules.base)
    if rules == first_of_base or len(rule_sets) <= _MAX_FULL_EFFORT_RULE_SETS:
        return effort
    return evolve(
        effort,
        card_count=effort.card_count // len(rule_sets),
        question_classes="all" if settings.effort == "deep" else "sample",
        sampled_hand_count=0,
        is_shared=True,
    )


def narrow_effort(effort: Effort, session: Session, rules: RuleSet) -> Effort:
    """Return `effort` without the cards of the players and rounds that `session` leaves out."""
    declared_counts = PLAYER_COUNT_WEIGHTS.keys() & {
        *session.player_counts,
        *session.excluded_player_counts,
    }
    selected_weight, is_truncated = 0.0, False
    for player_count in session.player_counts:
        hand_sizes = rules.hand_sizes(player_count)
        round_fraction = sum(hand_sizes[: session.max_round_count]) / sum(hand_sizes)
        selected_weight += PLAYER_COUNT_WEIGHTS[player_count] * round_fraction
        is_truncated |= round_fraction < 1
    if not (is_truncated or (session.player_counts and session.excluded_player_counts)):
        return effort
    fraction = selected_weight / _sum_weights(declared_counts)
    min_card_count = min(effort.card_count, _MIN_NARROWED_CARD_COUNT)
    return evolve(
        effort,
        card_count=max(round(fraction * effort.card_count), min_card_count),
        # The clauses of a game's end stay untested, so extra cards would always be spent.
        extra_card_count=0 if is_truncated else effort.extra_card_count,
    )


def plan_shards(
    session: Session, effort: Effort, rules: RuleSet, rules_text: str, seed: int
) -> list[Shard]:
    """Return one shard, or two for a large `effort`.

    The shards determine which cases are generated, so they never depend on the machine.
    """
    trick_type = "trick_winner" if rules.variant.one_winner else "trick_credits"
    question_types = [
        name for name in ("score", trick_type, "legal_cards") if name in session.capabilities
    ]
    single_shard = Shard(
        rules_text, f"{seed} {rules}", session.player_counts, effort, question_types
    )
    if not session.player_counts:  # a score keeper, narrowed to counts at which no game is played
        return [evolve(single_shard, question_types=())]
    if effort.card_count < effort.min_sharded_card_count:
        return [single_shard]
    play_types = tuple(name for name in PLAY_REQUEST_NAMES if name in session.capabilities)
    card_count = int(_CARD_FRACTION_BY_PLAY_CAPABILITIES.get(play_types, 1) * effort.card_count)
    # The first shard gets a large player count too, since it produces the early findings.
    first_player_counts, second_player_counts = (
        session.player_counts[::2],
        session.player_counts[1::2],
    )
    second_card_count = int(
        _sum_weights(second_player_counts) / _sum_weights(session.player_counts) * card_count
    )
    if not (question_types[2:] or (second_player_counts and play_types)):
        return [evolve(single_shard, effort=evolve(effort, card_count=card_count))]
    first_effort = evolve(effort, card_count=card_count - second_card_count, sampled_hand_count=0)
    second_effort = evolve(
        effort, card_count=second_card_count, extra_card_count=0, is_shared=False
    )
    second_seed = f"{single_shard.seed} 2"
    return [
        Shard(rules_text, single_shard.seed, first_player_counts, first_effort, question_types[:2]),
        Shard(
            rules_text, second_seed, second_player_counts, second_effort, question_types[2:], False
        ),
    ]


def _sum_weights(player_counts: Collection[int]) -> float:
    return sum(PLAYER_COUNT_WEIGHTS[count] for count in player_counts)
