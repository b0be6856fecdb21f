"""Suggests the optional fields and capabilities that an adapter omits, with their benefits."""

from collections.abc import Sequence

from msgspec import UNSET

from wizard_rules.kit.doctor.conversation import CheckedRequest
from wizard_rules.kit.doctor.sheet_errors import suggest_sheet_additions
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.protocol.capabilities import can_play, determine_scope

_BENEFITS_BY_FIELD: dict[tuple[type[m.Message], str], str] = {
    (m.AskCard, "offered"): "legal cards that are withheld, the commonest fault",
    (m.AskBid, "offered"): "the range of bids",
    (m.Dealt, "dealer"): "who deals, and so who bids and leads first",
    (m.Dealt, "turned"): "how trump follows from the turned card",
    (m.Dealt, "trump"): "trump itself, and not only its effect on tricks",
    (m.Scored, "credits"): "the count of tricks",
    (m.Scored, "points"): "a round's score, apart from the totals",
    (m.Scored, "totals"): "the running totals",
    (m.AskCard, "sees"): "what each seat may see",
}
_BENEFITS_BY_PLAY_CAPABILITY = {
    "kit_deals": "rare situations on purpose, and the smallest case of each fault",
    "own_deals": "the deck and the shuffle",
    "play_game": "the schedule, the passing deal and the game's end",
    "play_round": "large hands without a whole game, and smaller cases",
    "refuse": "that illegal moves are rejected, and change nothing",
    "strays": "that a move out of turn is rejected",
    "blocking_pauses": "that no move is taken while players must confirm a trick or a round",
    "shows": "that no player is given what they may not see",
    "abort": "a slight bias in the shuffle",
}
_BENEFITS_BY_QUESTION = {
    "trick_winner": "every class of classic trick",
    "trick_credits": "every class of Jarvis trick",
    "legal_cards": "every class of hand and trick",
    "score": "every bid and result",
}


def suggest_additions(
    capabilities: Sequence[str], interludes: Sequence[str], requests: Sequence[CheckedRequest]
) -> dict[str, str]:
    """Map each feature that the adapter could add to what the kit could then check.

    `capabilities` and `interludes` are those that the adapter declares, and `requests` hold the
    messages that it sent.
    """
    if determine_scope(capabilities) == "score-keeper":
        return suggest_sheet_additions(capabilities, interludes, requests)
    messages = [message for checked_request in requests for message in checked_request.record]
    message_types = set(map(type, messages))
    has_whole_game = any(
        type(request.record[0]) is m.PlayGame and type(request.record[-1]) is m.Done
        for request in requests
    )
    suggestions = {}
    if can_play(capabilities):
        for (message_type, field_name), benefit in _BENEFITS_BY_FIELD.items():
            unset_value = UNSET if field_name in ("turned", "trump") else None
            if all(
                getattr(message, field_name) is unset_value
                for message in messages
                if type(message) is message_type
            ):
                suggestions[f"`{field_name}` in `{m.get_type_name(message_type)}`"] = benefit
        if m.TrickTaken not in message_types:
            suggestions["the `trick` message"] = "which trick went wrong"
        if has_whole_game and m.Over not in message_types:
            suggestions["the `over` message"] = "the winner, and ties"
        if not interludes:
            suggestions["interludes"] = "that saving, rejoining or undoing changes nothing"
        benefits = _BENEFITS_BY_PLAY_CAPABILITY | _BENEFITS_BY_QUESTION
    else:
        benefits = {
            "play_game": "the engine's own loop, where most faults are"
        } | _BENEFITS_BY_QUESTION
    one_winner_flags = [checked_request.rules.variant.one_winner for checked_request in requests]
    is_inapplicable = {
        "trick_winner": not any(one_winner_flags),
        "trick_credits": all(one_winner_flags),
        "blocking_pauses": m.Pause not in message_types,
    }
    missing_capabilities = (
        name for name in benefits if name not in capabilities and not is_inapplicable.get(name)
    )
    return suggestions | {f"`{name}`": benefits[name] for name in missing_capabilities}
