"""`python -m tests.sweeps.mutants` runs mutmut on the rules, with conformance/ and the API's tests.

The run fails if a surviving mutant is missing from `EQUIVALENT_MUTANTS`, which gives the reason why
each listed mutant preserves behavior.
"""

import shutil
import subprocess
import sys
import tempfile
from collections import Counter

from tests.support import ENVIRONMENT, ROOT

EQUIVALENT_MUTANTS = {
    "best, top = None, 1": "no ordinary card has rank 1",
    "len(options) > 2": "there is one option, or there are four",
    "len(pad.results), )": "the count only avoids drawing cards that are not dealt",
    "players * size + 2": "as for the previous mutant",
    "(type(move) is str) or True": "any other move parses to itself; the condition only saves time",
    "highest_bid(now.size, None)": "only Jarvis reads the turned card, and Jarvis has no bid limit",
}


def run_mutmut(directory, *args):
    process = subprocess.run(
        ["mutmut", *args],
        cwd=directory,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        check=False,
    )
    if process.returncode:
        sys.exit(process.stdout[-3000:] + process.stderr[-3000:])
    return process.stdout


def main():
    outcome_counts, unexplained_diffs = Counter(), []
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(ROOT / "pyproject.toml", directory)
        for name in ("wizard_rules", "spec", "conformance", "tests"):
            shutil.copytree(
                ROOT / name, f"{directory}/{name}", ignore=shutil.ignore_patterns("__pycache__")
            )
        run_mutmut(directory, "run")
        for line in run_mutmut(directory, "results", "--all", "true").splitlines():
            name, outcome = line.strip().split(": ")
            if outcome not in ("killed", "timeout"):
                diff = run_mutmut(directory, "show", name)
                added_text = "".join(
                    diff_line for diff_line in diff.splitlines() if diff_line.startswith("+")
                )
                if outcome == "survived" and any(text in added_text for text in EQUIVALENT_MUTANTS):
                    outcome = "equivalent"
                else:
                    unexplained_diffs.append(diff)
            outcome_counts[outcome] += 1
    print(*unexplained_diffs, sep="\n")
    print(
        f"{outcome_counts.total():,} mutants: "
        + ", ".join(f"{count:,} {outcome}" for outcome, count in outcome_counts.most_common())
    )
    return bool(unexplained_diffs or not outcome_counts)


if __name__ == "__main__":
    sys.exit(main())
