"""The exceptions that this package raises."""

MAX_QUOTED_INPUT_LENGTH = 40
"""The number of characters of invalid input that an error message quotes, to keep it short."""


class WizardError(ValueError):
    """An error caused by invalid input. The message states the cause."""


class RuleError(WizardError):
    """An error for a move or a deal that violates a clause of the specification."""

    def __init__(self, clause: str, reason: str) -> None:
        super().__init__(clause, reason)
        self.clause = clause
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.reason} [{self.clause}]"


class HouseRuleError(WizardError):
    """An error in the user's house-rule file, which is never attributed to the engine."""
