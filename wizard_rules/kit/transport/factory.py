"""Creates the engine that the settings specify."""

from pathlib import Path

from wizard_rules.errors import WizardError
from wizard_rules.kit.adapter.reference import Reference
from wizard_rules.kit.config.command_line import build_host_command, split_command
from wizard_rules.kit.config.settings import Settings
from wizard_rules.kit.transport.debugged import Breakpoint, DebuggedEngine
from wizard_rules.kit.transport.engine import Engine
from wizard_rules.kit.transport.local import LocalEngine
from wizard_rules.kit.transport.piped import PipedEngine


def open_engine(settings: Settings, initial_breakpoint: Breakpoint | None = None) -> Engine:
    """Return the engine that `settings` specifies. It starts lazily; the caller closes it."""
    if settings.reference:
        return LocalEngine(Reference(settings.house()))
    if settings.engine is not None:
        adapter_path = (settings.folder or Path()) / settings.engine
        if not adapter_path.is_file():
            raise WizardError(
                f"There is no adapter file {adapter_path}. `wizard-rules init` writes one."
            )
        if settings.pdb:
            return DebuggedEngine(adapter_path, initial_breakpoint)
        return PipedEngine(
            build_host_command(adapter_path.resolve()), settings.timeout, settings.folder
        )
    if settings.command is None:
        raise WizardError(
            f"No engine is named, by --engine, --command or {settings.file.absolute()}. "
            "`wizard-rules init` writes an adapter and its settings."
        )
    return PipedEngine(split_command(settings.command), settings.timeout, settings.folder)
