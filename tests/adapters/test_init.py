"""Test `wizard-rules init`, and that each template passes a check."""

import pytest

from tests.adapters.helpers import is_pass, run_documented_script, run_shell
from tests.support import ROOT, require_program, run_cli
from wizard_rules.cli.init import TEMPLATES


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


def assert_template_engine_passed(output):
    assert "The adapter works: stand-in (not your engine)" in output
    assert is_pass(output)
    assert "stand-in (not your engine): 0 findings" in output


def test_the_quick_start_script_passes(working_directory):
    assert_template_engine_passed(run_documented_script("start.sh"))


@pytest.mark.parametrize(
    "kind", ["python-stepped", pytest.param("javascript", marks=require_program("node"))]
)
def test_the_steps_that_init_prints_end_in_a_pass(working_directory, kind):
    steps = run_cli("init", kind, "my engine/kit").stdout.partition("Next:")[2].partition("\n\n")[0]
    assert_template_engine_passed(run_shell(f"{steps} --effort quick"))


@require_program("javac")
def test_java_passes_after_the_compile_command_that_init_prints(working_directory):
    build_command = (ROOT / "docs/examples/java/start.sh").read_text().splitlines()[0]
    assert f"  {build_command}\n" in run_cli("init", "java").stdout
    assert_template_engine_passed(run_documented_script("java/start.sh"))


@pytest.mark.parametrize("kind", TEMPLATES)
def test_a_template_engine_does_not_import_the_reference_rules(
    working_directory, template_factory, kind
):
    template_factory(kind)
    assert "wizard_rules" not in (working_directory / TEMPLATES[kind].stub_engine).read_text()


@pytest.mark.parametrize("kind", ["python", "python-stepped", "javascript"])
def test_an_adapter_has_under_30_lines(working_directory, template_factory, kind):
    template_factory(kind)
    assert len((working_directory / TEMPLATES[kind].adapter).read_text().splitlines()) < 30


@pytest.mark.parametrize("name", ["adapter.mjs", "stand-in.cjs", "wizard-kit.mjs"])
def test_a_conflicting_file_is_reported_and_nothing_is_written(working_directory, name):
    (working_directory / name).write_text("mine")
    result = run_cli("init", "javascript")
    assert result.returncode == 2
    assert name in result.stderr
    assert read_files(working_directory) == {name: b"mine"}


def test_a_dangling_symlink_is_a_conflict(working_directory):
    (working_directory / "adapter.py").symlink_to("elsewhere.py")
    assert run_cli("init").returncode == 2
    assert [path.name for path in working_directory.iterdir()] == ["adapter.py"]


def test_settings_and_unchanged_helper_files_are_kept(working_directory, template_factory):
    template_factory("javascript")
    (working_directory / "wizard-rules.toml").write_text("seed = 5\n")
    original_files = read_files(working_directory)
    (working_directory / "adapter.mjs").unlink()
    (working_directory / "stand-in.cjs").unlink()
    result = run_cli("init", "javascript")
    assert result.returncode == 0
    assert read_files(working_directory) == original_files
    assert 'it needs: command = "node adapter.mjs"' in result.stdout


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [(["cobol"], "python-stepped"), (["python", "file/below"], "file/below")],
)
def test_invalid_arguments_give_an_error_message(working_directory, args, expected_text):
    (working_directory / "file").touch()
    result = run_cli("init", *args)
    assert result.returncode == 2
    assert expected_text in result.stderr
    assert "Traceback" not in result.stderr
