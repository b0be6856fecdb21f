"""Measures the wall time and peak memory of a command."""

import subprocess
import sys
from statistics import median

from tests.support import ENVIRONMENT

# A child's peak RSS starts at its parent's RSS, so a small intermediate process runs the command.
MEASUREMENT_PROGRAM = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure_command(command, directory, expected_status=0):
    """Run `command` in `directory`, and return its wall time in seconds and peak memory in MB."""
    measurement_command = [sys.executable, "-S", "-c", MEASUREMENT_PROGRAM, *command]
    exit_status, wall_seconds, peak_kilobytes = subprocess.check_output(
        measurement_command, cwd=directory, env=ENVIRONMENT
    ).split()
    assert int(exit_status) == expected_status, command
    return float(wall_seconds), int(peak_kilobytes) / 1024


def measure_median_seconds(command, directory, run_count=3, expected_status=0):
    return median(measure_command(command, directory, expected_status)[0] for _ in range(run_count))
