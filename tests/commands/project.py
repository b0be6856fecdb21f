"""A temporary user project that has `small_engine.py` as its adapter."""

import json
import shutil
import sys
from pathlib import Path

from tests import forked
from tests.commands.small_budget import run_main_with_small_budget
from tests.support import run_cli
from wizard_rules.cli import main

SETTINGS = 'engine = "adapter.py"\neffort = "quick"\n'


class Project:
    def __init__(self, directory):
        self.directory, self.settings_path = directory, directory / "wizard-rules.toml"
        shutil.copy(Path(__file__).with_name("small_engine.py"), directory / "adapter.py")
        self.settings_path.write_text(SETTINGS)
        self.program = (sys.executable, "-P", Path(__file__).with_name("small_budget.py"))
        self._entry_point = run_main_with_small_budget
        self.set_engine_flags("")

    def set_engine_flags(self, engine_flags):
        (self.directory / "flags").write_text(engine_flags)
        return self

    def set_known_failures(self, *clauses):
        entries = "".join(f'"{clause}" = "ours"\n' for clause in clauses)
        self.settings_path.write_text(f"{SETTINGS}[known-failures]\n{entries}")
        return self

    def run(self, *args, **options):
        if options:  # Subprocess options cannot be applied to a fork.
            result = run_cli(*args, cwd=self.directory, program=self.program, **options)
        else:
            result = forked.run_cli(*args, cwd=self.directory, entry_point=self._entry_point)
        assert "Traceback" not in result.stderr
        return result

    def use_real_budgets(self):
        self._entry_point = main
        return self

    def set_default_budget(self, card_count):
        self._entry_point = lambda: run_main_with_small_budget(card_count)
        return self

    def run_check(self, *args):
        """Run `check` with `args`. Return the exit status, JSON report and single-line stdout."""
        result = self.run("check", *args, "--json", "report.json")
        report = json.loads((self.directory / "report.json").read_text("utf-8"))
        return result.returncode, report, " ".join(result.stdout.split())

    def run_accept(self, *args):
        result = self.run("accept", *args)
        assert result.returncode == 0, result.stdout + result.stderr
        return self
