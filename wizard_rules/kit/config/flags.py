"""The flags of `check` as data, from which the CLI and the pytest plugin build their options."""

from pathlib import Path
from typing import NamedTuple


class Flag(NamedTuple):
    """A command-line option. `name` is a keyword of `load_settings`, or a report format."""

    name: str
    help: str
    type: type = str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    is_repeatable: bool = False

    @property
    def option(self) -> str:
        return "-x" if self.name == "stop_at_first" else f"--{self.name.replace('_', '-')}"

    @property
    def pytest_option(self) -> str | None:
        """The option string in the pytest plugin, or None if the plugin omits this flag.

        pytest defines its own `-x` and `--pdb`, and the plugin does not run a single case.
        """
        if self.type is bool or self.name == "case":
            return None
        if self in REPORT_FLAGS:
            return f"--report-{self.name}"
        return "--engine-timeout" if self.name == "timeout" else self.option


HOUSE_RULES_FLAG = Flag("house_rules", "A Python file that replaces single rules.", metavar="FILE")
SETTINGS_FLAG = Flag("settings", "The settings, if not ./wizard-rules.toml.", Path, "FILE")
ENGINE_FLAGS = (
    Flag("engine", "A Python adapter.", metavar="FILE"),
    Flag("command", "Any program that speaks the protocol.", metavar="COMMAND"),
    SETTINGS_FLAG,
    HOUSE_RULES_FLAG,
    Flag(
        "timeout",
        "The time for each message, 10 by default. Starting, and the first request of each kind, "
        "may take twice that.",
        float,
        "SECONDS",
    ),
)
BUDGET_FLAGS = (
    Flag("effort", "How many cases to try.", choices=("quick", "default", "deep")),
    Flag("seed", "Changes the cases that are tried; 0 by default.", int),
)
NARROWING_FLAGS = (
    Flag("players", "Check only this number of players. Repeatable.", int, "N", is_repeatable=True),
    Flag("max_rounds", "End each game after this many rounds.", int, "N"),
)
CHECK_FLAGS = (
    *ENGINE_FLAGS,
    Flag("reference", "Check the kit's own rules, in place of an engine.", bool),
    Flag(
        "rules",
        "A rule set to check, in place of those declared. Repeatable.",
        metavar="RULES",
        is_repeatable=True,
    ),
    *NARROWING_FLAGS,
    *BUDGET_FLAGS,
    Flag("two_copies", "Run two engine processes at once. They must share no file or port.", bool),
    Flag("one_copy", "Run one engine process at a time, which is the default.", bool),
    Flag("stop_at_first", "Stop at the first finding.", bool),
    Flag(
        "case", "Play only one case: the latest under a clause, or that of a word.", metavar="CASE"
    ),
    Flag(
        "pdb",
        "Run a Python adapter in this process. Debug it where it raises, or with --case at the "
        "disputed decision.",
        bool,
    ),
)
REPORT_FLAGS = (
    Flag("json", "Write the report as JSON.", Path, "FILE"),
    Flag("junit", "Write the report as JUnit XML.", Path, "FILE"),
    Flag("html", "Write the report as one web page.", Path, "FILE"),
)
