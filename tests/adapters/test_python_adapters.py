"""Test the value types and imports that a Python adapter may use, and debugging with `--pdb`."""

from pathlib import Path

import pytest

from tests.adapters.helpers import edit_file, has_no_findings, is_pass, run_quick_check


def test_tuples_sets_and_numpy_integers_are_accepted(template_factory):
    pytest.importorskip("numpy")
    template_factory("python")
    edit_file(
        "adapter.py",
        *("from stand_in", "import numpy as np\nfrom stand_in"),
        *("table.bid(seat, allowed)", "table.bid(np.int8(seat), tuple(map(np.int64, allowed)))"),
        *("    table = CARDS", "    named, table = table, CARDS"),
        *(
            "table.card(seat, allowed)",
            "CARDS.card(named.card(seat, set(map(np.str_, CARDS.names(allowed)))))",
        ),
        *("table.trick(winner)", "table.trick(np.intp(winner))"),
        *(
            "scored(tricks, points, totals)",
            "scored(np.array(tricks), tuple(points), iter(totals))",
        ),
        *("over(game.play())", "over(frozenset(game.play()))"),
    )
    assert is_pass(run_quick_check().stdout)


parametrize_execution_mode = pytest.mark.parametrize(
    "mode_args", [[], ["--pdb"]], ids=["child", "pdb"]
)
SCORE_SOURCE = "def score(bid, credits): return -10 * abs(bid - credits) or 20 + 10 * bid"


def test_an_annotation_may_name_what_only_a_type_checker_imports(working_directory):
    (working_directory / "adapter.py").write_text(
        SCORE_SOURCE.replace("(bid, credits)", "(credits: Tricks, bid)")
    )
    assert has_no_findings(run_quick_check("--engine", "adapter.py").stdout)


@parametrize_execution_mode
@pytest.mark.parametrize(
    "module_path",
    ["wizard_rules.py", "wizard_rules/__init__.py", "types.py", "token.py", "attrs.py"],
)
def test_a_module_that_the_kit_would_shadow_is_rejected_by_name(
    working_directory, module_path, mode_args
):
    module_name = Path(module_path).parts[0].removesuffix(".py")
    (working_directory / module_path).parent.mkdir(exist_ok=True)
    (working_directory / module_path).write_text(SCORE_SOURCE)
    (working_directory / "engine.py").write_text(f"from {module_name} import score")
    (working_directory / "adapter.py").write_text("from engine import score")
    result = run_quick_check("--engine", "adapter.py", *mode_args)
    assert result.returncode == 2
    assert f"another module called `{module_name}`. Rename it" in result.stdout


@parametrize_execution_mode
def test_a_shadowed_name_is_allowed_inside_a_package_or_if_never_imported(
    working_directory, mode_args
):
    (working_directory / "mine").mkdir()
    (working_directory / "mine/types.py").write_text(SCORE_SOURCE)
    (working_directory / "token.py").write_text("raise SystemExit")
    (working_directory / "adapter.py").write_text(
        "import dataclasses\nfrom mine.types import score"
    )
    assert has_no_findings(run_quick_check("--engine", "adapter.py", *mode_args).stdout)


@parametrize_execution_mode
def test_modules_called_game_and_src_next_to_the_adapter_are_importable(
    working_directory, mode_args
):
    (working_directory / "mine/src").mkdir(parents=True)
    (working_directory / "mine/src/points.py").write_text("BONUS = 20")
    (working_directory / "mine/game.py").write_text(
        "from src.points import BONUS\n"
        "def points(bid, won): return BONUS + 10 * won if bid == won else -10 * abs(bid - won)"
    )
    (working_directory / "mine/adapter.py").write_text(
        "from game import points\nscore = lambda bid, credits: points(bid, credits)"
    )
    assert has_no_findings(run_quick_check("--engine", "mine/adapter.py", *mode_args).stdout)


def test_pdb_stops_where_the_engine_raises(template_factory):
    template_factory("python")
    edit_file(
        "stand_in.py", "    return 20 +", "    clue = 6 * 7\n    raise KeyError\n    return 20 +"
    )
    result = run_quick_check("--pdb", input="p clue * 100\nq\n")
    assert "(Pdb) 4200" in result.stdout
    assert result.returncode == 2
