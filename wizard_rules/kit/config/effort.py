"""The amount of work for one rule set, measured in test cases and never in seconds."""

from typing import Literal

from attrs import frozen

QuestionClasses = Literal["sample", "renamed", "all"]


@frozen
class Effort:
    """The limits of one rule set's check."""

    card_count: int
    """The number of cards to play in games and rounds."""
    question_classes: QuestionClasses
    """Which classes of single question to ask."""
    sampled_hand_count: int = 0
    """The number of hands in the aborted deals of the shuffle phase. 0 omits that phase."""
    extra_card_count: int = 18_000
    """The number of cards that may be played past `card_count` to reach an untested clause."""
    min_sharded_card_count: int = 30_000
    """The smallest `card_count` that is split in two shards. Below it, a worker saves no time."""
    stray_ratio: float = 0.3
    interlude_ratio: float = 0.2
    paired_run_ratio: float = 0.45
    own_deal_view_ratio: float = 0.08
    """Each ratio is a phase's messages per card of `card_count`. Ordinary play takes about 1.5.

    Without kit deals, the search of the engine's own deals for leaks has `paired_run_ratio`.
    """
    is_shared: bool = False
    """Whether this is one rule set's fraction of an effort that several rule sets share."""


EFFORTS = {
    "quick": Effort(9_000, "sample"),
    "default": Effort(70_000, "renamed", 18_000),
    "deep": Effort(800_000, "all", 240_000),
}
