"""Applies the settings `players` and `max-rounds`, which leave part of a check out."""

from attrs import evolve
from msgspec.structs import replace

from wizard_rules import RuleSet
from wizard_rules.errors import WizardError
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.gaps import Gap
from wizard_rules.kit.model.reasons import LeftOut, NotReached
from wizard_rules.kit.model.report import Outcome
from wizard_rules.kit.protocol.capabilities import can_play, determine_scope


def narrow_session(session: Session, settings: Settings) -> Session:
    """Return `session` for the player counts and rounds that `settings` select."""
    declared_counts = sorted(set(session.hello.players))
    if undeclared_counts := set(settings.players).difference(declared_counts):
        raise WizardError(
            f"--players is {min(undeclared_counts)}, and the engine declares only "
            f"{', '.join(map(str, declared_counts))}."
        )
    selected_counts = tuple(sorted(set(settings.players or declared_counts)))
    narrowed_session = evolve(
        session,
        hello=replace(session.hello, players=selected_counts),
        excluded_player_counts=tuple(
            count for count in declared_counts if count not in selected_counts
        ),
        max_round_count=settings.max_rounds,
    )
    if determine_scope(session.capabilities) == "engine" and not narrowed_session.player_counts:
        raise WizardError("--players must include one of 3 to 6, which the rules of play are for.")
    return narrowed_session


def add_narrowing_gaps(outcome: Outcome, session: Session, rules: RuleSet) -> None:
    """Add to `outcome` a gap for each part of the check of `rules` that `session` leaves out."""
    for player_count in session.excluded_player_counts:
        outcome.add_gap(Gap.from_player_count(player_count, LeftOut("--players")))
    round_counts = [len(rules.hand_sizes(count)) for count in session.player_counts]
    max_round_count, reason = session.max_round_count, LeftOut("--max-rounds")
    if not (max_round_count and can_play(session.capabilities)) or max_round_count >= max(
        round_counts, default=0
    ):
        return
    # A clause that no case reached needs a later round, or the cards that those would have played.
    for gap in outcome.details.gaps[:]:
        if gap.reason is NotReached.IN_GENERATED_CASES and gap.subject in outcome.unexercised:
            outcome.details.gaps.remove(gap)
            outcome.add_untested(gap.subject, reason)
            outcome.add_gap(Gap(gap.subject, reason))
    outcome.add_gap(Gap(f"the rounds after round {max_round_count}", reason))
