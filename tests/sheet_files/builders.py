"""Build score sheets without the rule functions, and replay them."""

import csv
import io
from random import Random

from wizard_rules.kit.commands.replay import replay_files
from wizard_rules.kit.protocol.sheet_files.columns import parse_column_overrides

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lu"]
HEADER_LINE_COUNT = 1


def generate_game_rows(game="1", player_count=3, sizes=None, seed=0, bomb_rounds=(), names=NAMES):
    """Yield the rows of a correct game. Each round in `bomb_rounds` is one trick short."""
    rng, totals = Random(seed), [0] * player_count
    for number, size in enumerate(sizes or range(1, 60 // player_count + 1), 1):
        winners = rng.choices(range(player_count), k=size - (number in bomb_rounds))
        for seat in range(player_count):
            tricks = winners.count(seat)
            bid = rng.choice([tricks, rng.randint(0, min(tricks + 2, size))])
            points = 20 + 10 * bid if bid == tricks else -10 * abs(bid - tricks)
            totals[seat] += points
            yield {
                "game": game,
                "round": number,
                "cards": size,
                "dealer": names[(number - 1) % player_count],
                "player": names[seat],
                "bid": bid,
                "tricks": tricks,
                "points": points,
                "total": totals[seat],
            }


def build_rows(**options):
    return list(generate_game_rows(**options))


def drop_columns(rows, *names):
    return [{key: value for key, value in row.items() if key not in names} for row in rows]


def rename_columns(rows, **new_names):
    return [{new_names.get(key, key): value for key, value in row.items()} for row in rows]


def format_csv(rows, **dialect):
    output = io.StringIO()
    writer = csv.DictWriter(output, list(rows[0]), **{"lineterminator": "\n"} | dialect)
    writer.writeheader()
    writer.writerows(rows)
    return output.getvalue()


def get_line_number(row_index):
    return row_index + HEADER_LINE_COUNT + 1


def replay_sheet(directory, content, *columns, name="sheet.csv", rules=None, **options):
    """Return the report for `content`: rows, text or bytes. `columns` are `--column` values."""
    content = format_csv(content) if isinstance(content, list) else content
    (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    overrides = parse_column_overrides(columns)
    return replay_files(
        [directory / name], sheet_rules=rules, column_overrides=overrides, **options
    )


def list_findings(report):
    assert not report.incomplete
    return [(finding.clause, finding.line, finding.summary) for finding in report.findings]
