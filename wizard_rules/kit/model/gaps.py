"""Gaps, and the names under which reports and settings list them."""

from msgspec import Struct

from wizard_rules.kit.model.reasons import Reason

_RULES_SEPARATOR = " under "


class Gap(Struct, frozen=True):
    """A test that a pass requires and that did not run."""

    subject: str
    """A clause id, or the label of a player count, capability, interlude or saved case."""
    reason: Reason
    player_count: int | None = None
    """The untested player count, if that is the subject."""

    @classmethod
    def from_player_count(cls, player_count: int, reason: Reason) -> Gap:
        """Return the gap for a `player_count` with which no round was completed."""
        return cls(f"{player_count} players", reason, player_count)

    def format_qualified_name(self, rules_text: str) -> str:
        """Return the name that restricts this gap to the rule set `rules_text`."""
        return f"{self.subject}{_RULES_SEPARATOR}{rules_text}"


def parse_gap_subject(entry_name: str) -> str:
    """Return the subject of `entry_name`, a key in the settings such as `game.tie under jarvis`."""
    return entry_name.partition(_RULES_SEPARATOR)[0]
