"""Format the result, or the rival result, of a specification example as a sentence."""

from collections.abc import Callable

from wizard_rules.clauses.examples import Example
from wizard_rules.clauses.explain import describe_legal_cards, format_series
from wizard_rules.rules.notation import SUIT_NAMES, parse_cards


def _describe_credits(example: Example, result: str) -> str:
    credits_by_card = zip(example.parse_cards("trick"), result.split(), strict=True)
    phrases = [f"{card} earns {credits}" for card, credits in credits_by_card if credits != "0"]
    return format_series(phrases) if phrases else "nobody earns"


def _describe_trump(_: Example, result: str) -> str:
    if result == "none":
        return "there is no trump"
    suits = [SUIT_NAMES.get(suit, "no trump") for suit in result.split()]
    chooser_phrase = "the engine picks" if "no trump" in suits else "the dealer names"
    return (
        f"{chooser_phrase} {format_series(suits, 'or')}" if suits[1:] else f"{suits[0]} are trump"
    )


def _describe_winners(_: Example, result: str) -> str:
    if result == "none":
        return "nobody wins"
    seats = result.split()
    return f"seats {format_series(seats)} share the win" if seats[1:] else f"seat {result} wins"


def _describe_move_permission(example: Example, result: str) -> str:
    action = {"trump": "name trump", "bid": "bid", "card": "play"}[example.get_text("move")]
    return f"seat {example.get_text('seat')} {'may' if result == 'yes' else 'may not'} {action} now"


def _describe_visible_hands(example: Example, result: str) -> str:
    visible_hands = [hand for hand in result.split(" / ") if hand != "-"]
    return (
        f"seat {example.get_text('seat')} sees only "
        f"{format_series(' '.join(visible_hands).split())}"
    )


def _describe_visible_bids(example: Example, result: str) -> str:
    visible_bids = [
        f"seat {seat} bid {bid}" for seat, bid in enumerate(result.split()) if bid != "-"
    ]
    bids_text = f"that {format_series(visible_bids)}" if visible_bids else "no bid"
    return f"seat {example.get_text('seat')} sees {bids_text}"


_FORMATTERS_BY_KIND: dict[str, Callable[[Example, str], str]] = {
    "winner": lambda example, result: f"{example.parse_cards('trick')[int(result)]} wins",
    "credits": _describe_credits,
    "legal": lambda example, result: describe_legal_cards(
        example.parse_cards("hand"), parse_cards(result)
    ),
    "trump": _describe_trump,
    "bids": lambda _, result: f"the next player may bid {format_series(result.split(), 'or')}",
    "score": lambda _, result: f"{int(result):+} points",
    "winners": _describe_winners,
    "sizes": lambda _, result: f"the hand sizes are {format_series(result.split())}",
    "dealers": lambda _, result: f"the dealers are seats {format_series(result.split())}",
    "count": lambda _, result: f"the deck holds {result}",
    "shuffles": lambda _, result: result,
    "turn": lambda _, result: "the round is over" if result == "over" else f"next, {result}",
    "may": _describe_move_permission,
    "tally": lambda _, result: f"the credits, by seat, are {format_series(result.split())}",
    "totals": lambda _, result: f"the totals become {format_series(result.split())}",
    "sees-hands": _describe_visible_hands,
    "sees-bids": _describe_visible_bids,
}
_FORMATTERS_BY_KIND |= {
    "sheet": _FORMATTERS_BY_KIND["totals"],
    "sheet-sizes": _FORMATTERS_BY_KIND["sizes"],
}


def describe_example_result(example: Example, result: str) -> str:
    """Return a sentence that states `result`, the result or the rival result of `example`."""
    if result.startswith("refused "):
        subject = (
            "The last move"
            if example.moves
            else "The last entry"
            if example.entries
            else "This deal"
            if example.get_text("hands")
            else "This"
        )
        return f"{subject} is refused."
    sentence = _FORMATTERS_BY_KIND[example.kind](example, result)
    return f"{sentence[0].upper()}{sentence[1:]}."
