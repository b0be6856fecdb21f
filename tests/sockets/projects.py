"""Writes the socket templates to a directory, and edits their stand-in servers."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from tests.adapters.helpers import edit_file
from tests.support import ROOT, run_cli
from wizard_rules.cli import commands
from wizard_rules.cli.init import TEMPLATES

NODE_MODULES = ROOT / ".cache/sockets/node_modules"
"""Where `.ci/run` installs the JavaScript socket libraries."""
MINIMAL_BUDGET_PROGRAM = (sys.executable, ROOT / "tests/sockets/minimal_budget.py")


class Project(NamedTuple):
    language: str
    directory: Path

    @classmethod
    def from_template(cls, language, directory):
        result = CliRunner().invoke(commands, ["init", f"{language}-socket", str(directory)])
        assert result.exit_code == 0
        if language == "javascript":
            (directory / "node_modules").symlink_to(NODE_MODULES)
        return cls(language, directory)

    def edit_server(self, **replacements_by_language):
        name = TEMPLATES[f"{self.language}-socket"].stub_server
        edit_file(self.directory / name, *replacements_by_language.get(self.language, ()))

    def edit_adapter(self, **replacements_by_language):
        name = TEMPLATES[f"{self.language}-socket"].adapter
        edit_file(self.directory / name, *replacements_by_language.get(self.language, ()))

    def add_server_options(self, *, javascript, python):
        self.edit_adapter(
            javascript=(" transport:", f" {javascript}, transport:"),
            python=(" transport=", f" {python}, transport="),
        )

    def run_check(self, *args):
        """Run a check with a small budget, and return its output and its report."""
        arguments = ["check", "--effort", "quick", "--json", "report.json", *args]
        result = run_cli(*arguments, cwd=self.directory, program=MINIMAL_BUDGET_PROGRAM)
        return result.stdout, json.loads((self.directory / "report.json").read_text())
