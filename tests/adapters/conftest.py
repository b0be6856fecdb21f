import shutil

import pytest
from click.testing import CliRunner

from tests.support import ROOT
from wizard_rules.cli import commands


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """An empty temporary directory that is the current working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def template_factory(working_directory):
    """A function that writes the template `kind` and the `examples` to `working_directory`."""

    def write_template(kind, *examples):
        assert CliRunner().invoke(commands, ["init", kind]).exit_code == 0
        for example in examples:
            shutil.copy(ROOT / "docs/examples" / example, working_directory)

    return write_template
