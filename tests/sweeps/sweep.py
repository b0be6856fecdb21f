"""The argument parser, process pool and table output that the sweeps share."""

import gc
import os
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor

from wizard_rules.kit.config.effort import EFFORTS
from wizard_rules.kit.config.garbage_collection import GC_THRESHOLD


def create_parser(description, default_seed_count):
    parser = ArgumentParser(description=description)
    if default_seed_count:
        parser.add_argument(
            "--seeds",
            type=int,
            default=default_seed_count,
            help=f"seed count (default {default_seed_count})",
        )
    parser.add_argument("--effort", choices=list(EFFORTS), default="default")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="worker process count")
    return parser


def run_tasks(function, tasks, process_count):
    """Yield each argument tuple in `tasks` with the result of calling `function` on that tuple."""
    with ProcessPoolExecutor(
        process_count, initializer=gc.set_threshold, initargs=[GC_THRESHOLD]
    ) as pool:
        yield from zip(tasks, pool.map(function, *zip(*tasks, strict=True)), strict=True)


def print_table(*rows):
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(
                f"{cell!s:<{width}}" for cell, width in zip(row, widths, strict=True)
            ).rstrip()
        )
