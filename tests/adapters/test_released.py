"""Test that the first release's adapters, stored unchanged in `released/`, still work."""

import shutil
from pathlib import Path

import pytest

from tests.adapters.helpers import run_doctor, run_shell
from tests.support import ROOT, require_program
from wizard_rules.cli.init import TEMPLATES

RELEASED_DIRECTORY = Path(__file__).with_name("released")


@pytest.mark.parametrize(
    ("kind", "helper_version"),
    [
        ("python", None),
        ("python-stepped", None),
        pytest.param("javascript", "released", marks=require_program("node")),
        pytest.param("javascript", "current", marks=require_program("node")),
        pytest.param("java", "released", marks=require_program("javac")),
        pytest.param("java", "current", marks=require_program("javac")),
    ],
)
def test_a_released_adapter_plays_complete_games_without_a_fault(
    working_directory, kind, helper_version
):
    template = TEMPLATES[kind]
    shutil.copytree(RELEASED_DIRECTORY / kind, working_directory, dirs_exist_ok=True)
    (working_directory / "wizard-rules.toml").write_text(template.engine_setting)
    if helper_version == "current":
        shutil.copy(
            ROOT / "wizard_rules/templates" / kind / template.helper_files[0], working_directory
        )
    for command in template.build_commands:
        run_shell(command.replace("javac", "javac -J-XX:TieredStopAtLevel=1"))  # Faster startup.
    assert "The adapter works" in run_doctor()[1]
