"""Run the CLI with a budget that reaches each phase, and plays nothing more for coverage."""

from wizard_rules.cli import main
from wizard_rules.kit.config.effort import EFFORTS, Effort

if __name__ == "__main__":
    EFFORTS.update(quick=Effort(200, "sample", extra_card_count=0))
    main()
