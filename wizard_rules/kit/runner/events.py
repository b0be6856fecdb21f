"""The events that a check emits while it runs."""

from collections.abc import Callable

from attrs import frozen

from wizard_rules.kit.analysis.profile import Profile
from wizard_rules.kit.model.report import Finding


@frozen
class EventHandler:
    """The callbacks that receive the events of a running check."""

    on_progress: Callable[[float], None] = lambda fraction: None
    """Receives the completed fraction of the work."""
    on_early_finding: Callable[[Finding], None] | None = None
    """Receives each of the first few findings when it is detected. Its clause may still change."""
    on_profile: Callable[[Finding, Profile], None] = lambda finding, profile: None
    """Receives each finding, with the features that its violations share."""
    on_phase: Callable[[str], None] = lambda phase: None
    """Receives the label of each phase when it starts."""
    should_localize: bool = True
    """Whether to search for each finding's source location in the engine, which is slow."""
