"""Builds the command line that repeats a check."""

from collections.abc import Mapping

from wizard_rules.kit.config.command_line import join_command
from wizard_rules.kit.config.settings import Settings


def format_rerun_command(settings: Settings, extra_flags: Mapping[str, object]) -> str:
    """Return the `check` command for the engine of `settings`, followed by `extra_flags`."""
    defaults = Settings()
    flags: dict[str, object] = {
        "engine": None if settings.folder else settings.engine,
        "command": None if settings.folder else settings.command,
        "settings": None if settings.file == defaults.file else settings.file,
        "house-rules": settings.house_rules,
        "timeout": None if settings.timeout == defaults.timeout else settings.timeout,
        "max-rounds": settings.max_rounds,
        **extra_flags,
    }
    argv = ["wizard-rules", "check", *["--reference"] * settings.reference]
    for name, value in flags.items():
        if value is not None:
            argv += [f"--{name}", str(value)]
    if "case" not in flags:  # a case has its own player count
        argv += [token for count in settings.players for token in ("--players", str(count))]
    return join_command(argv)
