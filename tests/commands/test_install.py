"""Test that the wheel contains every file that the commands need."""

import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support import ENVIRONMENT, ROOT


def test_check_runs_from_the_wheel_in_another_directory(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(install_directory := tmp_path / "installed")
    assert [path.name for path in install_directory.iterdir() if path.suffix != ".dist-info"] == [
        "wizard_rules"
    ]

    def run_python(*args):
        environment = ENVIRONMENT | {"PYTHONPATH": str(install_directory)}
        return subprocess.check_output(
            [sys.executable, *args], cwd=tmp_path, env=environment, text=True
        )

    spec_directory = run_python(
        "-c",
        "from wizard_rules.clauses.directories import "
        "locate_data_directory; print(locate_data_directory('spec'))",
    ).strip()
    assert Path(spec_directory) == install_directory / "wizard_rules/spec"
    assert (Path(spec_directory) / "protocol.md").is_file()
    run_python("-m", "wizard_rules.cli", "init")
    assert "PASS" in run_python(
        "-m", "wizard_rules.cli", "check", "--effort", "quick", "--html", "report.html"
    )
