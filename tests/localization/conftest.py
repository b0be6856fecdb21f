import shutil

import pytest

from tests.support import ROOT

TEMPLATES = ROOT / "wizard_rules/templates"


@pytest.fixture
def python_engine(tmp_path, monkeypatch):
    """The template engine in a subdirectory, with an adapter that plays single rounds."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game").mkdir()
    shutil.copy(TEMPLATES / "python/stand_in.py", "game/rules.py")
    shutil.copy(ROOT / "tests/localization/round_adapter.py", "adapter.py")
    (tmp_path / "wizard-rules.toml").write_text('format = 1\nengine = "adapter.py"\n')


@pytest.fixture
def node_engine(tmp_path, monkeypatch):
    directory = shutil.copytree(TEMPLATES / "javascript", tmp_path / "a b")
    monkeypatch.chdir(directory)
    (directory / "wizard-rules.toml").write_text('format = 1\ncommand = "node adapter.mjs"\n')
