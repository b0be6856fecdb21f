"""`python -m tests.bench [NAME...]` times each public interface and compares it with a baseline."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from tests.bench import commands, moves, records, score_keepers, sheet_files, sockets, verdicts

BENCHMARKS = {
    "moves": moves.generate_rows,
    "start": commands.measure_startup,
    "check": verdicts.generate_rows,
    "shrink": commands.measure_shrinking,
    "suite": commands.measure_suite,
    "deep": commands.measure_deep_effort,
    "replay": records.generate_rows,
    "keeper": score_keepers.generate_rows,
    "sheets": sheet_files.generate_rows,
    "sockets": sockets.generate_rows,
    "others": commands.measure_other_commands,
}

print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
print("| What | Measured | Goal |\n|---|---|---|")
for benchmark_name in sys.argv[1:] or BENCHMARKS:
    with tempfile.TemporaryDirectory() as directory:
        for row in BENCHMARKS[benchmark_name](Path(directory)):
            print(f"| {' | '.join(row)} |", flush=True)
