"""Run the CLI with reduced budgets and no tracing, for tests that depend on neither."""

from unittest.mock import patch

from wizard_rules.cli import main
from wizard_rules.kit.config.effort import EFFORTS, Effort


def run_main_with_small_budget(default_card_count=1_500):
    EFFORTS.update(quick=Effort(500, "sample"), default=Effort(default_card_count, "sample"))
    with patch("wizard_rules.kit.commands.check.add_source_locations"):
        main()


if __name__ == "__main__":
    run_main_with_small_budget()
