"""Exports questions, games and sheets with their expected answers, for programs' own tests.

Nothing here is random or coverage-guided, so an id names the same case in every release.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import chain, combinations, pairwise, permutations, product
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wizard_rules import RuleSet, parse_rules, standard_rule_sets
from wizard_rules.errors import WizardError
from wizard_rules.kit.adapter.reference import Reference
from wizard_rules.kit.commands.sheet_vectors import iter_sheet_vectors
from wizard_rules.kit.execution.execute import execute_scenario
from wizard_rules.kit.execution.session import Session
from wizard_rules.kit.model.clause_counts import ClauseCounts
from wizard_rules.kit.model.plan import Plan
from wizard_rules.kit.model.scenario import Scenario
from wizard_rules.kit.model.sheet_states import list_expected_states
from wizard_rules.kit.model.violations import REQUEST_ABORTING_CLAUSES
from wizard_rules.kit.oracle.answers import classify_question, compute_expected_answer
from wizard_rules.kit.oracle.sheets import check_sheet
from wizard_rules.kit.protocol import messages as m
from wizard_rules.kit.transport.local import LocalEngine
from wizard_rules.rules.dealing import deal_from, shuffled_deck
from wizard_rules.rules.deck import (
    CARDS_BY_SUIT,
    JESTER,
    WIZARD,
    Card,
    Hand,
    Suit,
    find_excess_cards,
)
from wizard_rules.rules.notation import parse_cards
from wizard_rules.rules.options import MAX_HAND_SIZE
from wizard_rules.rules.seats import PLAYER_COUNTS, rotate_to_seat
from wizard_rules.variants.house import HouseRules
from wizard_rules.variants.scopes import SCORE_KEEPER_REQUIREMENTS

VECTORS_FORMAT = 1

_TURNED_CARDS = (Card("7H"), WIZARD, JESTER, None)
_THREE_CARD_TRICK_POOL = parse_cards("2H AH 5S QS KC")
_LONG_TRICK = parse_cards("9S 2H QS AH 5S KC")
_HAND_POOL = parse_cards("3H 3S 3D Wizard Jester")
_MIN_WINNING_RANK = 12
"""A seat bids one trick for each Wizard and each card of at least this rank, the queen."""
_DEFAULT_PLAYER_COUNT = 4
"""The player count of the games that are exported for every option, and that include views."""
_TIED_SEATS_BY_PLAYER_COUNT = {4: (1, 3), 6: (0, 2, 5)}
"""The winners of the games that end in a tie."""


class VectorFile(Struct):
    """One file of records."""

    path: str
    rules: str
    kind: str
    records: int


class VectorIndex(Struct):
    """`index.json` of the exported vectors."""

    format: int
    files: list[VectorFile]


def _substitute_special_cards(ordinary_cards: Hand) -> Iterator[Hand]:
    """Yield `ordinary_cards` with every combination of Wizards and Jesters substituted."""
    return product(*((card, WIZARD, JESTER) for card in ordinary_cards))


def _iter_trump_and_turned(
    rules: RuleSet, cards: Hand
) -> Iterator[tuple[Suit | None, Card | None]]:
    """Yield a trump and a turned card for each kind of turned card available beside `cards`."""
    for turned in _TURNED_CARDS:
        if not find_excess_cards([*cards, turned]):
            yield rules.trump_options(turned)[-1], turned


def _iter_questions(rules: RuleSet) -> Iterator[m.Question]:
    """Yield the score, trick and legal-card questions to export for `rules`."""
    rules_text, max_bid = str(rules), rules.highest_bid(MAX_HAND_SIZE - 1, WIZARD)
    for bid, credits in product(range(max(max_bid, MAX_HAND_SIZE) + 1), repeat=2):
        yield m.Score(rules=rules_text, bid=bid, credits=credits)

    ordinary_tricks = [
        *permutations(_THREE_CARD_TRICK_POOL, 3),
        *(_LONG_TRICK[:length] for length in (4, 5, 6)),
    ]
    rank_order_tricks = [
        (*pair, JESTER)
        for suit in CARDS_BY_SUIT.values()
        for adjacent_cards in pairwise(suit)
        for pair in permutations(adjacent_cards)
    ]
    for cards in dict.fromkeys(
        chain(*map(_substitute_special_cards, ordinary_tricks), rank_order_tricks)
    ):
        for trump, turned in _iter_trump_and_turned(rules, cards):
            if not rules.variant.one_winner:
                yield m.TrickCredits(rules=rules_text, cards=cards, turned=turned)
            else:
                yield m.TrickWinner(rules=rules_text, cards=cards, trump=trump, turned=turned)

    hands = [
        hand
        for size in (2, 3)
        for hand in combinations(_HAND_POOL, size)
        if hand[1].suit or size == 2
    ]
    for trick in chain(*(_substitute_special_cards(_LONG_TRICK[:length]) for length in range(4))):
        for hand in hands:
            for trump, turned in _iter_trump_and_turned(rules, trick + hand):
                player_count = max(len(trick) + 1, min(PLAYER_COUNTS))
                yield m.LegalCards(
                    rules=rules_text,
                    players=player_count,
                    hand=hand,
                    trick=trick,
                    trump=trump,
                    turned=turned,
                )


def _format_id_prefix(rules: RuleSet) -> str:
    """Return the id prefix for `rules`. House rules change the answers, so their ids differ."""
    return f"house:{rules}" if rules.variant.house_rules else str(rules)


def _format_case_id(rules: RuleSet, question: m.Question) -> str:
    """Return an id built from the fields of `question`, such as `classic/score/3/2`."""
    field_values = msgspec.structs.astuple(question)[len(m.Question.__struct_fields__) :]
    segments = [
        ".".join(value) or "none"
        if isinstance(value, tuple)
        else str(value).replace("None", "none")
        for value in field_values
    ]
    return "/".join([_format_id_prefix(rules), m.get_type_name(question), *segments])


def _iter_question_records(rules: RuleSet) -> Iterator[m.Record]:
    """Yield a record for each question. If `rules` has options, omit the unaffected questions."""
    base_rules = RuleSet(rules.variant)
    for question in _iter_questions(rules):
        value = compute_expected_answer(rules, question)
        if rules == base_rules or value != compute_expected_answer(base_rules, question):
            clauses = tuple(
                sorted({*map(rules.variant.resolve_clause, classify_question(rules, question)[1])})
            )
            yield [
                replace(
                    question,
                    protocol=m.PROTOCOL_VERSION,
                    id=_format_case_id(rules, question),
                    clauses=clauses,
                    value=value,
                )
            ]


def _build_plan(rules: RuleSet, player_count: int, hand_size: int) -> Plan:
    deal = deal_from(shuffled_deck(player_count, hand_size), player_count, 0, hand_size)
    bids = tuple(
        sum(card is WIZARD or card.rank >= _MIN_WINNING_RANK for card in hand)
        for hand in deal.hands
    )
    return Plan(deal.hands, deal.turned, "CDHS"[hand_size % 4], bids)  # type: ignore[arg-type]


def _plan_tie(
    rules: RuleSet, plans: Sequence[Plan], record: m.Record, tied_seats: Container[int]
) -> Iterator[Plan]:
    """Yield `plans`, which gave `record`, with bids that make `tied_seats` share the highest total.

    Those seats miss each bid by one, and the others by as much as they can.
    """
    deals = (message for message in record if isinstance(message, m.Dealt))
    results = (message for message in record if isinstance(message, m.Scored))
    for plan, deal, result in zip(plans, deals, results, strict=True):
        assert deal.dealer is not None
        assert result.credits
        bids = [
            abs(credits - 1) if seat in tied_seats else 0 if 2 * credits > plan.size else plan.size
            for seat, credits in enumerate(map(int, result.credits))
        ]
        yield replace(plan, bids=rotate_to_seat(rules.first_player(deal.dealer, len(bids)), bids))


def _play_game(
    session: Session, rules: RuleSet, plans: Sequence[Plan], name: str, has_views: bool
) -> m.Record:
    """Return the vector with the id suffix `name` for the game that `plans` give under `rules`."""
    player_count, clause_counts = len(plans[0].hands), ClauseCounts()
    request = m.PlayGame(rules=str(rules), players=player_count, deals="kit", seed=player_count - 1)
    record = execute_scenario(session, Scenario(request, tuple(plans)), rules, clause_counts).record
    excluded_prefixes = ("protocol.",) if has_views else ("protocol.", "view.")
    clauses = [
        clause
        for clause in sorted(clause_counts.sum_by_clause())
        if not clause.startswith(excluded_prefixes)
    ]
    return [
        replace(
            request,
            protocol=m.PROTOCOL_VERSION,
            deals=None,
            seed=None,
            id=f"{_format_id_prefix(rules)}/game/{name}",
            clauses=tuple(clauses),
        ),
        *(
            replace(message, sees=None) if hasattr(message, "sees") and not has_views else message
            for message in record[1:]
            if not isinstance(message, m.AskDeal)
        ),
    ]


def _iter_game_records(rules: RuleSet, house_rules: HouseRules | None) -> Iterator[m.Record]:
    """Yield a game under `rules` for each player count, or only one under most options.

    Plain classic also has games that end in a tie.
    """
    session = Session.from_engine(LocalEngine(Reference(house_rules)))
    changed_options = {option.name for option in rules.changed}
    tied_games = []
    for player_count in (
        PLAYER_COUNTS if changed_options <= {"schedule"} else [_DEFAULT_PLAYER_COUNT]
    ):
        plans = [_build_plan(rules, player_count, size) for size in rules.hand_sizes(player_count)]
        has_views = (
            changed_options <= {"bids", "first-round"} and player_count == _DEFAULT_PLAYER_COUNT
        )
        yield (record := _play_game(session, rules, plans, str(player_count), has_views))
        if rules == parse_rules("classic") and player_count in _TIED_SEATS_BY_PLAYER_COUNT:
            plans = [*_plan_tie(rules, plans, record, _TIED_SEATS_BY_PLAYER_COUNT[player_count])]
            tied_games.append(_play_game(session, rules, plans, f"{player_count}/tie", False))
    yield from tied_games


def _iter_sheet_records(rules: RuleSet) -> Iterator[m.Record]:
    """Yield a record for each sheet of `rules`, or none if a sheet cannot show its options."""
    if any(option.clause not in SCORE_KEEPER_REQUIREMENTS for option in rules.changed):
        return
    for vector in iter_sheet_vectors(rules):
        request = m.ScoreSheet(
            protocol=m.PROTOCOL_VERSION,
            id=f"{_format_id_prefix(rules)}/sheet/{vector.name}",
            rules=str(rules),
            players=vector.empty_sheet.player_count,
            entries=tuple(vector.entries),
        )
        states = msgspec.to_builtins(list_expected_states(vector.empty_sheet, vector.entries))
        clause_counts = ClauseCounts()
        check_sheet([request, m.Answer(states)], rules, clause_counts)
        clauses = [
            clause
            for clause in sorted(clause_counts.sum_by_clause())
            if clause not in REQUEST_ABORTING_CLAUSES
        ]
        yield [replace(request, clauses=tuple(clauses), value=states)]


def list_exported_rule_sets() -> list[RuleSet]:
    """Return the standard rule sets, and those with an option that is only for sheets."""
    return [*standard_rule_sets(), parse_rules("classic,bomb=yes")]


def _format_directory_name(rules: RuleSet) -> str:
    return str(rules).replace(",", "_")


def build_vector_files(house_rules: HouseRules | None = None) -> dict[str, bytes]:
    """Return the content of each exported file by its path, including the index."""
    files, index_entries = {}, []
    for rules in (parse_rules(rules_text, house_rules) for rules_text in list_exported_rule_sets()):
        if house_rules and not rules.variant.house_rules:
            continue
        has_cards = not any(option.is_for_sheets_only for option in rules.changed)
        for kind, records in (
            ("cases", has_cards and [*_iter_question_records(rules)]),
            ("games", has_cards and [*_iter_game_records(rules, house_rules)]),
            ("sheets", [*_iter_sheet_records(rules)]),
        ):
            if records:
                path = f"{_format_directory_name(rules)}/{kind}.jsonl"
                files[path] = msgspec.json.Encoder().encode_lines(chain(*records))
                index_entries.append(VectorFile(path, str(rules), kind, len(records)))
    index = msgspec.json.encode(VectorIndex(VECTORS_FORMAT, index_entries))
    return files | {"index.json": msgspec.json.format(index, indent=1) + b"\n"}


def validate_export_directory(directory: Path) -> None:
    """Raise WizardError if `directory` has conflicting files or an export in a newer format."""
    names = ["index.json", *map(_format_directory_name, list_exported_rule_sets())]
    existing_paths = [directory / name for name in names if (directory / name).exists()]
    if not existing_paths:
        return
    try:
        existing_format = msgspec.json.decode(
            (directory / "index.json").read_bytes(), type=VectorIndex
        ).format
    except FileNotFoundError, msgspec.DecodeError:
        raise WizardError(
            f"{existing_paths[0]} exists, and is not from an export. Name another folder."
        ) from None
    if existing_format > VECTORS_FORMAT:
        raise WizardError(
            f"{directory} holds vectors of format {existing_format}; "
            f"this release has {VECTORS_FORMAT}."
        )
