"""Times `replay` on score sheets of two sizes, to show linear time and constant memory."""

import csv
import json
from itertools import chain, count, islice

from tests.bench.timing import measure_command
from tests.sheet_files.builders import generate_game_rows

ROW_COUNTS = (100_000, 1_000_000)


def generate_sheet_rows(row_count):
    """Yield `row_count` rows of four-player games, each of which has one wrong total."""
    games = (generate_game_rows(f"game-{seed}", player_count=4, seed=seed) for seed in count())
    for row in islice(chain.from_iterable(games), row_count):
        row["total"] += 10 * (row["round"] == 7 and row["player"] == "Bo")
        yield row


def write_csv(file, rows):
    first_row = next(rows)
    writer = csv.DictWriter(file, list(first_row))
    writer.writeheader()
    writer.writerows(chain([first_row], rows))


def write_json(file, rows):
    file.write("[" + json.dumps(next(rows)))
    file.writelines(f",\n{json.dumps(row)}" for row in rows)
    file.write("]")


def generate_rows(directory):
    for name, write_rows in (("sheet.csv", write_csv), ("sheet.json", write_json)):
        for row_count in ROW_COUNTS:
            with (directory / name).open("w", newline="") as file:
                write_rows(file, generate_sheet_rows(row_count))
            seconds, peak_megabytes = measure_command(
                ["wizard-rules", "replay", name], directory, expected_status=1
            )
            yield (
                f"`replay {name}`, {row_count:,} rows",
                f"{seconds:.1f} s, {row_count / seconds:,.0f} rows/s, {peak_megabytes:.0f} MB",
                "linear time, constant memory",
            )
