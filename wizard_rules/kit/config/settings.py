"""Loads and validates the settings of a run from `wizard-rules.toml` and from flags."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from math import inf
from os import PathLike, fspath
from os.path import lexists, realpath
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import asdict, replace

from wizard_rules import parse_rules
from wizard_rules.errors import WizardError
from wizard_rules.kit.config.command_line import join_command, split_command
from wizard_rules.kit.config.effort import EFFORTS, Effort
from wizard_rules.kit.model.conditions import (
    FREQUENCY_CARD_COUNT,
    FREQUENCY_FEATURE,
    Features,
    Interval,
    matches_condition,
    parse_condition,
)
from wizard_rules.variants.house import HouseRules, read_house_rules

SETTINGS_FILE = Path("wizard-rules.toml")
SETTINGS_FORMAT = 1
CASES_DIRECTORY = "wizard-cases"
_ENTRY_LABELS_BY_KEY = {"known-failures": "known failure", "known-gaps": "known gap"}
_MAX_TIMEOUT_SECONDS = 86400
"""One day. The limit rejects infinite timeouts and those that overflow system calls."""
_EMPTY_ENGINE_FIELDS: dict[str, Any] = {
    "engine": None,
    "command": None,
    "reference": False,
    "folder": None,
}


class Sampling(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The `effort` and `seed` of a run that reproduces a known failure until it is fixed."""

    effort: Literal["default", "deep"] = "default"
    seed: int = 0


class KnownFailure(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An accepted fault, with conditions that distinguish it from other faults of its clause."""

    reason: str
    only: str | tuple[str, ...] = ()
    """A condition that the fault's violations match, or one for each of several faults."""

    def __str__(self) -> str:
        return self.reason

    @property
    def conditions(self) -> tuple[str, ...]:
        return (self.only,) if isinstance(self.only, str) else self.only

    def matches_features(self, features: Features) -> bool:
        """Return whether `features` match any of `conditions`, or True if there are none."""
        conditions = map(parse_condition, self.conditions)
        return not self.conditions or any(
            matches_condition(features, condition) for condition in conditions
        )

    def calculate_max_round_count(self, card_count: int) -> float:
        """Return the limit on rounds with this fault, for a run of `card_count` cards."""
        intervals = [parse_condition(text).get(FREQUENCY_FEATURE) for text in self.conditions] or [
            None
        ]
        max_round_count = sum(
            interval.upper_bound if isinstance(interval, Interval) else inf
            for interval in intervals
        )
        return max_round_count * max(1, card_count / FREQUENCY_CARD_COUNT)


class SettingsFile(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The contents of `wizard-rules.toml`. Paths and commands are relative to its directory."""

    format: int = SETTINGS_FORMAT
    engine: str | None = None
    """The path of a Python adapter."""
    command: str | None = None
    """The command line of a program that implements the protocol."""
    rules: tuple[str, ...] = ()
    """The rule sets to check. If empty, all that the engine declares are checked."""
    players: tuple[int, ...] = ()
    """The player counts to check. If empty, all that the engine declares are checked."""
    max_rounds: Annotated[int, Meta(ge=1)] | None = None
    """The rounds after which each game is ended. It also limits the hand size of single rounds."""
    house_rules: str | None = None
    """The path of a Python file whose functions replace individual rules."""
    effort: Literal["quick", "default", "deep"] = "default"
    seed: int = 0
    timeout: Annotated[float, Meta(gt=0, le=_MAX_TIMEOUT_SECONDS)] = 10.0
    one_copy: bool = True
    """If false, a second engine process runs part of the check in parallel."""
    known_failures: dict[str, str | KnownFailure] = field(default_factory=dict)
    """Accepted faults by clause id. A plain reason accepts every violation of its clause."""
    known_gaps: dict[str, str] = field(default_factory=dict)
    """The checks that may remain untested, each mapped to a reason."""
    found_with: dict[str, Sampling] = field(default_factory=dict)
    """The effort and seed of each known failure found at deep effort or with a nonzero seed."""


class Settings(SettingsFile, kw_only=True, frozen=True):
    """The configuration of a run: the fields of a settings file, and those that only flags set."""

    reference: bool = False
    """Whether to check the kit's reference implementation instead of an engine."""
    stop_at_first: bool = False
    case: str | None = None
    """The token of a single case to run instead of the full check."""
    pdb: bool = False
    narrowed: bool = False
    """Whether a flag set `rules`, so that a known failure may belong to an excluded rule set."""
    part: str | None = None
    """The only rule set to check. It is checked exactly as in the full run."""
    file: Path = SETTINGS_FILE
    folder: Path | None = None
    """The engine's working directory, if the settings file specifies the engine."""
    saved: Path | None = None
    """The directory of the saved cases, which run first."""
    left_out: int | None = None
    """If the settings file is for another engine, the count of its known failures and gaps."""

    efforts: Mapping[str, Effort] = field(default_factory=lambda: EFFORTS)

    def __post_init__(self) -> None:
        if (self.engine is not None) + (self.command is not None) + self.reference > 1:
            raise WizardError("Give --engine or --command, not both; --reference takes neither.")
        if not 0 < self.timeout <= _MAX_TIMEOUT_SECONDS:
            raise WizardError(f"--timeout must be above 0, and {_MAX_TIMEOUT_SECONDS} s at most.")
        if self.max_rounds is not None and self.max_rounds < 1:
            raise WizardError(f"--max-rounds must be at least 1, not {self.max_rounds}.")
        if self.effort not in EFFORTS:
            raise WizardError(f"--effort must be one of {', '.join(EFFORTS)}.")
        for rules_text in self.rules:
            parse_rules(rules_text)

    @property
    def has_engine(self) -> bool:
        return self.engine is not None or self.command is not None

    @property
    def is_narrowed(self) -> bool:
        """Whether a known failure or gap may belong to a part of the check that is left out."""
        return bool(self.narrowed or self.players or self.max_rounds)

    @property
    def known_failures_by_clause(self) -> dict[str, KnownFailure]:
        return {
            clause: KnownFailure(entry) if isinstance(entry, str) else entry
            for clause, entry in self.known_failures.items()
        }

    def house(self) -> HouseRules | None:
        """Execute the file `house_rules` and return its rules, or None if no file is set."""
        return None if self.house_rules is None else read_house_rules(self.house_rules)

    def sampling_for(self, known_failure: str) -> Sampling | None:
        """Return the effort and seed needed to verify that `known_failure` is fixed.

        Return None if the effort and seed of these settings are sufficient.
        """
        sampling = self.found_with.get(known_failure, Sampling())
        is_same_run = (self.effort, self.seed) == (sampling.effort, sampling.seed)
        is_deeper_run = (self.effort, sampling.effort) == ("deep", "default")
        return None if is_same_run or is_deeper_run else sampling


def load_settings(settings: str | PathLike[str] | None = None, **flags: Any) -> Settings:
    """Read the file `settings`, or ./wizard-rules.toml if it exists, and override it with `flags`.

    A flag is any field of `Settings`, such as `effort="quick"`. A value of None is ignored.
    """
    settings_path = Path(settings or SETTINGS_FILE)
    file_settings = (
        read_settings(settings_path) if settings or settings_path.exists() else SettingsFile()
    )
    overrides = {name: value for name, value in flags.items() if value not in (None, (), [])}
    if rules := overrides.get("rules"):
        overrides |= {
            "rules": (rules,) if isinstance(rules, str) else tuple(rules),
            "narrowed": True,
        }
    if players := overrides.get("players"):
        overrides["players"] = (players,) if isinstance(players, int) else tuple(players)
    if overrides.get("case"):  # a case may need a later round, so only a flag limits it
        overrides.setdefault("max_rounds", None)
    if overrides.pop("two_copies", False):
        if overrides.get("one_copy"):
            raise WizardError("Give --one-copy or --two-copies, not both.")
        overrides["one_copy"] = False
    if file_settings.house_rules is not None:
        overrides.setdefault("house_rules", str(settings_path.parent / file_settings.house_rules))
    engine_fields = {
        key: overrides.pop(key) for key in ("engine", "command", "reference") if key in overrides
    }
    overrides.setdefault("saved", settings_path.parent / CASES_DIRECTORY)
    merged_settings = Settings(
        **asdict(file_settings) | overrides, file=settings_path, folder=settings_path.parent
    )
    if engine_fields in ({}, {"reference": False}):
        return merged_settings
    return _replace_engine(merged_settings, **engine_fields)


def _compute_engine_key(settings: Settings) -> tuple[str, ...]:
    """Return a key that identifies the engine in `settings`, with all paths resolved."""
    argv = [settings.engine] if settings.engine else split_command(settings.command or "")
    directory = settings.folder or Path()
    return tuple(
        realpath(directory / argument) if lexists(directory / argument) else argument
        for argument in argv
    )


def _replace_engine(settings: Settings, **engine_fields: Any) -> Settings:
    """Return `settings` with the engine that `engine_fields` specify.

    Known failures, known gaps and saved cases belong to one engine, and are dropped if it changes.
    """
    new_settings = Settings(**asdict(settings) | _EMPTY_ENGINE_FIELDS | engine_fields)
    if not new_settings.reference and (
        not settings.has_engine
        or _compute_engine_key(new_settings) == _compute_engine_key(settings)
    ):
        return new_settings
    dropped_entry_count = len(settings.known_failures) + len(settings.known_gaps)
    return replace(
        new_settings,
        known_failures={},
        known_gaps={},
        found_with={},
        saved=None,
        left_out=dropped_entry_count,
    )


def select_engine(engine: str | PathLike[str] | Sequence[str], settings: Settings) -> Settings:
    """Return `settings` for `engine`, which is an adapter path, a command line or an argv list."""
    if isinstance(engine, str | PathLike):
        text = fspath(engine)
        is_path = isinstance(engine, PathLike) or " " not in text or Path(text).is_file()
        if is_path and text.endswith(".py"):
            return _replace_engine(settings, engine=text)
        if not isinstance(engine, PathLike):
            return _replace_engine(settings, command=text)
        engine = [realpath(text)]
    return _replace_engine(settings, command=join_command(list(map(str, engine))))


def _flatten_table(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the entries of `table` with dotted keys, each prefixed with `prefix`.

    TOML parses an unquoted clause id as nested tables.
    """
    for key, value in table.items():
        if isinstance(value, Mapping) and {"reason", "only"}.isdisjoint(map(normalize_key, value)):
            yield from _flatten_table(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".lower(), value


def normalize_key(key: str) -> str:
    """Return `key` in lowercase kebab case."""
    return key.lower().replace("_", "-")


def _validate_entry(entry_label: str, entry: Any) -> Any:
    """Return the known failure or gap `entry` with normalized keys.

    If `entry` is invalid, raise a `WizardError` that refers to it by `entry_label`.
    """
    table = (
        {normalize_key(key): value for key, value in entry.items()}
        if isinstance(entry, Mapping)
        else {}
    )
    reason = table.get("reason", entry)
    if not isinstance(reason, str) or not reason.strip():
        raise WizardError(f"{entry_label} needs a reason, in quotes")
    try:
        conditions = msgspec.convert(table, KnownFailure).conditions if table else ()
        if "only" in table and not conditions:
            raise WizardError("it is empty")
        for condition in conditions:
            parse_condition(condition)
    except msgspec.ValidationError as error:
        raise WizardError(f"{entry_label} takes a reason and `only`: {error}") from None
    except WizardError as error:
        raise WizardError(f"in the condition of {entry_label}, {error}") from None
    return table or entry


def parse_settings(text: str) -> SettingsFile:
    """Parse and validate the TOML `text` of a settings file."""
    fields = {normalize_key(key): value for key, value in tomllib.loads(text).items()}
    if isinstance(fields.get("format"), str):
        raise WizardError(f"`format` is a number: write {SETTINGS_FORMAT}, without quotes")
    if fields.get("format", SETTINGS_FORMAT) != SETTINGS_FORMAT:
        raise WizardError(
            f"`format` is {fields['format']!r}, and this release reads format {SETTINGS_FORMAT}"
        )
    if isinstance(fields.get("rules"), str):
        fields["rules"] = [fields["rules"]]
    if isinstance(fields.get("players"), int):
        fields["players"] = [fields["players"]]
    if isinstance(fields.get("effort"), str):
        fields["effort"] = fields["effort"].lower()
    for key, label in _ENTRY_LABELS_BY_KEY.items():
        if isinstance(fields.get(key), dict):
            entries = _flatten_table(fields[key])
            fields[key] = {
                name: _validate_entry(f"the {label} `{name}`", entry) for name, entry in entries
            }
    settings = msgspec.convert(fields, SettingsFile)
    if settings.engine is not None and settings.command is not None:
        raise WizardError("give `engine` or `command`, not both")
    for rules_text in settings.rules:
        try:
            parse_rules(rules_text)
        except WizardError as error:
            raise WizardError(f"in `rules`, {error}") from None
    return settings


def read_settings(path: Path) -> SettingsFile:
    """Read and validate the settings file at `path`.

    A `WizardError` names the file and, if they can be determined, the line and the field.
    """
    text = ""
    try:
        text = path.read_text("utf-8-sig")
        return parse_settings(text)
    except OSError as error:
        raise WizardError(f"{path}: {error.strerror}") from None
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        message = str(error).replace("`$.", "`")
        keys = [
            normalize_key(re.sub(r"""["'\s\[\]]|=.*""", "", line)) for line in text.splitlines()
        ]
        for quoted_name in map(normalize_key, message.split("`")[1::2]):
            for line_number, key in enumerate(keys, 1):
                if f".{key}".endswith(f".{quoted_name}"):
                    raise WizardError(f"{path}: line {line_number}: {message}") from None
        raise WizardError(f"{path}: {message}") from None
