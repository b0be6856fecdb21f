"""Builds a trick that reaches an uncovered target, or in which a chosen seat earns credits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from wizard_rules.kit.generation import trick_targets
from wizard_rules.kit.generation.coverage import Coverage
from wizard_rules.kit.generation.round_builder import Candidates, RoundBuilder
from wizard_rules.kit.generation.trick_targets import CoverageTarget
from wizard_rules.rules.deck import JESTER, SUITS, WIZARD, Card, Trick
from wizard_rules.rules.seats import rotate_to_seat

_CANDIDATES_BY_LETTER = {"W": (WIZARD,), "N": (JESTER,)}
_MAX_ATTEMPT_COUNT = 3
"""The targets of one family, or the random tricks, to try for one trick."""
_EARLIEST_POSITION_PROBABILITY = 0.5
"""The probability that the first card of a pair is moved to the earliest possible position."""
_SPECIAL_CARD_TRICK_COUNT = 4
"""A trick may use special cards with a probability of this number over the remaining tricks."""
_PRIMARY_FAMILY_COUNT = 3
"""The number of leading families of `list_trick_targets`, which are always tried first."""
_PRIMARY_REVERSAL_PROBABILITY = 0.4
"""The probability of trying the primary families in reverse order, so that none is starved."""
_SECONDARY_REVERSAL_PROBABILITY = 0.5
"""The probability of trying the remaining families in reverse order."""


def _iter_suit_cards(
    builder: RoundBuilder, suits: Iterable[str | None], should_match: bool = True
) -> Iterator[Card]:
    """Return the unplayed cards of `suits`, or of the other suits if `should_match` is false."""
    first_suit_index = builder.rng.getrandbits(2)
    selected_suits = [
        suit
        for suit in SUITS[first_suit_index:] + SUITS[:first_suit_index]
        if (suit in suits) == should_match
    ]
    return chain.from_iterable([builder.unplayed_by_suit[suit] for suit in selected_suits])


def _build_special_pattern_trick(builder: RoundBuilder, pattern: str) -> Trick | None:
    """Return a trick with the special card `pattern`, or None if it is infeasible."""
    return builder.extend_trick(
        (), [_CANDIDATES_BY_LETTER.get(letter, builder.iter_ordinary_cards) for letter in pattern]
    )


def build_suit_pattern_trick(builder: RoundBuilder, pattern: str) -> Trick | None:
    """Return a trick with the suit `pattern`, where `o` is any suit, or None if infeasible."""

    def select_candidates(trick: Trick) -> Candidates:
        letter, key_suit = pattern[len(trick)], builder.round_context.key_suit
        if letter in _CANDIDATES_BY_LETTER:
            return _CANDIDATES_BY_LETTER[letter]
        if letter == "o":
            return builder.iter_ordinary_cards(trick)
        if letter == "k":
            return _iter_suit_cards(builder, [key_suit])
        if (first_index := pattern.index(letter)) < len(trick):
            return _iter_suit_cards(builder, [trick[first_index].suit])
        return _iter_suit_cards(
            builder, [key_suit, *(card.suit for card in trick)], should_match=False
        )

    return builder.extend_trick((), [select_candidates] * len(pattern))


def build_following_trick(
    builder: RoundBuilder, prefix: str, shape: str, specials: str
) -> Trick | None:
    """Return a trick in which the seat after `prefix` holds two suits, or None if infeasible.

    That seat holds `specials`, holds or lacks the relevant suit according to `shape`, and plays
    another suit if it may.
    """
    trick = (
        _build_special_pattern_trick(builder, prefix)
        if builder.remaining_trick_count >= 2 + len(specials)
        else None
    )
    if trick is None:
        return None
    seat, key_suit = builder.get_seat(len(trick)), builder.round_context.key_suit
    relevant_suit = trick_targets.find_relevant_suit(
        builder.rules.suit_to_follow(trick, builder.turned), builder.round_context, trick
    )
    held_kinds = {
        card.suit or trick_targets.encode_special_pattern((card,))
        for card in builder.held_cards[seat]
    }
    excluded_specials = [
        letter
        for letter in "WN"
        if letter not in specials and len(prefix) < trick_targets.HELD_SPECIALS_TRICK_LIMIT
    ]
    if (shape == "void" and relevant_suit in held_kinds) or held_kinds.intersection(
        excluded_specials
    ):
        return None
    if not all(
        builder.ensure_held(seat, _CANDIDATES_BY_LETTER[letter], trick) for letter in specials
    ):
        return None
    if shape == "void" and relevant_suit and builder.undealt_counts[seat]:
        builder.void_suits[seat].add(relevant_suit)
    suits = [relevant_suit] if shape == "holds" and relevant_suit else []
    if suits and not builder.ensure_held(seat, _iter_suit_cards(builder, suits), trick):
        return None
    # A void hand gets a trump where it can, since some engines would force it.
    for suit in sorted(
        SUITS,
        key=lambda candidate_suit: (
            candidate_suit not in held_kinds,
            candidate_suit != key_suit,
            builder.rng.random(),
        ),
    ):
        if (
            len(suits) < 2
            and suit != relevant_suit
            and builder.ensure_held(seat, builder.unplayed_by_suit[suit], trick)
        ):
            suits.append(suit)
    if len(suits) < 2:
        return None
    preferred_cards = chain(
        _iter_suit_cards(builder, [relevant_suit, key_suit], should_match=False),
        builder.iter_ordinary_cards(trick),
    )
    trick = builder.extend_trick(
        trick, [(card for card in preferred_cards if card in builder.held_cards[seat])]
    )
    return trick and builder.complete_trick(trick)


def _build_card_pair_trick(builder: RoundBuilder, target: CoverageTarget) -> Trick | None:
    """Return a trick that the card pair of `target` decides, or None if it is infeasible."""
    _, role, winner, loser, is_winner_first = target
    pair = (winner, loser) if is_winner_first else (loser, winner)
    if any(card.suit and card not in builder.unplayed_by_suit[card.suit] for card in pair):
        return None
    # If another suit must be led, or a Jester is turned, the first card only sets the suit.
    is_same_suit = winner.suit == loser.suit
    needs_separate_lead = (
        role == "key on another" and is_same_suit
    ) or builder.round_context.category == "Jester"
    positions = [_find_holder_position(builder, card) for card in pair]
    random_positions = sorted(
        builder.rng.sample(range(needs_separate_lead, builder.player_count), 2)
    )
    if builder.rng.random() < _EARLIEST_POSITION_PROBABILITY:
        random_positions[0] = int(needs_separate_lead)
    first_position, second_position = (
        random_positions[index] if position is None else position
        for index, position in enumerate(positions)
    )
    if not needs_separate_lead <= first_position < second_position:
        return None
    suit, key_suit = winner.suit or loser.suit, builder.round_context.key_suit
    rank_limit = winner.rank or loser.rank

    def iter_filler_cards(trick: Trick) -> Candidates:
        """Return the candidates after `trick` that leave the pair to decide the trick."""
        lower_cards = (
            card
            for card in builder.unplayed_by_suit[suit]
            if card.rank < rank_limit and card not in pair
        )
        other_suit_cards = (
            card
            for card in _iter_suit_cards(builder, [suit, key_suit], should_match=False)
            if card not in pair
        )
        if trick:
            return (
                chain(other_suit_cards, lower_cards, [JESTER])
                if role == "key on another"
                else chain(lower_cards, other_suit_cards, [JESTER])
            )
        if role == "key on another":
            return other_suit_cards
        return (
            (card for card in builder.unplayed_by_suit[suit] if card not in pair)
            if needs_separate_lead
            else chain(lower_cards, [JESTER])
        )

    candidate_lists = [
        pair[:1]
        if index == first_position
        else pair[1:]
        if index == second_position
        else iter_filler_cards
        for index in range(builder.player_count)
    ]
    trick = builder.extend_trick((), candidate_lists)
    if trick and target in trick_targets.iter_card_pair_targets(
        builder.rules,
        builder.round_context,
        trick,
        builder.turned,
        builder.calculate_credits(trick),
    ):
        return trick
    return None


def _find_holder_position(builder: RoundBuilder, card: Card) -> int | None:
    """Return the position that holds `card`, -1 if none does, or None if it can still be dealt."""
    if builder.stock_counts[card] and any(builder.undealt_counts):
        return None
    holder_positions = (
        index
        for index in range(builder.player_count)
        if card in builder.held_cards[builder.get_seat(index)]
    )
    return next(holder_positions, -1)


def choose_guided_trick(builder: RoundBuilder, coverage: Coverage, is_scarce_only: bool) -> Trick:
    """Return a trick that reaches an uncovered target of `coverage`, or else an arbitrary trick.

    `is_scarce_only` omits the families that ordinary cards reach in many other rounds.
    """
    round_context, draw_random = builder.round_context, builder.rng.random
    # The special cards are spread over the round, so that hands hold them at every stage.
    can_use_specials = draw_random() * builder.remaining_trick_count < _SPECIAL_CARD_TRICK_COUNT
    available_counts = builder.count_available_specials() if can_use_specials else (0, 0)
    families = list(trick_targets.list_trick_targets(round_context))
    if draw_random() < _PRIMARY_REVERSAL_PROBABILITY:
        families[:_PRIMARY_FAMILY_COUNT] = reversed(families[:_PRIMARY_FAMILY_COUNT])
    if draw_random() < _SECONDARY_REVERSAL_PROBABILITY:
        families[_PRIMARY_FAMILY_COUNT:] = reversed(families[_PRIMARY_FAMILY_COUNT:])
    for family in (
        (trick_targets.SPECIAL_PATTERNS, trick_targets.FOLLOWING_HANDS)
        if is_scarce_only
        else families
    ):
        # Special cards are scarce, and go to the smaller families first.
        should_reserve_specials = family == trick_targets.SUIT_PATTERNS and coverage.has_uncovered(
            round_context, trick_targets.SPECIAL_PATTERNS
        )
        special_counts = (0, 0) if should_reserve_specials else available_counts
        uncovered = coverage.iter_uncovered(round_context, family, *special_counts)
        for target in islice(filter(partial(_is_feasible, builder), uncovered), _MAX_ATTEMPT_COUNT):
            if trick := _build_target_trick(builder, target):
                return trick
    return builder.complete_trick(())


def _is_feasible(builder: RoundBuilder, target: CoverageTarget) -> bool:
    """Return False if the hands are fully dealt and lack a special card that `target` needs."""
    if any(builder.undealt_counts) or type(pattern := target[2]) is not str:
        return True
    positions = (
        (index, _CANDIDATES_BY_LETTER[letter][0])
        for index, letter in enumerate(pattern)
        if letter in _CANDIDATES_BY_LETTER
    )
    return all(card in builder.held_cards[builder.get_seat(index)] for index, card in positions)


def _build_target_trick(builder: RoundBuilder, target: CoverageTarget) -> Trick | None:
    """Return a trick that reaches `target`, or None if it is infeasible."""
    family, _, pattern, *arguments = target
    if family == trick_targets.FOLLOWING_HANDS:
        return build_following_trick(builder, pattern, *arguments)
    if family in (trick_targets.ADJACENT_PAIRS, trick_targets.DISTANT_PAIRS):
        return _build_card_pair_trick(builder, target)
    return (
        _build_special_pattern_trick
        if family == trick_targets.SPECIAL_PATTERNS
        else build_suit_pattern_trick
    )(builder, pattern)


def build_trick_won_by(builder: RoundBuilder, seat: int, excluded_seat: int | None = None) -> Trick:
    """Return a trick in which `seat` earns credits and `excluded_seat` does not, if possible."""
    position = (seat - builder.leader) % builder.player_count
    best_trick: Trick = ()
    for candidate_lists in _iter_winning_strategies(builder, position):
        if trick := builder.extend_trick((), candidate_lists):
            credits = rotate_to_seat(-builder.leader, builder.calculate_credits(trick))
            if excluded_seat is None or not credits[excluded_seat]:
                best_trick = trick
                if credits[seat]:
                    break
    return best_trick or builder.complete_trick(())


def _iter_winning_strategies(
    builder: RoundBuilder, position: int
) -> Iterator[Sequence[Candidates | Callable[[Trick], Candidates]]]:
    """Yield strategies for `position` to earn credits, each as candidates by position."""
    positions = range(builder.player_count)
    sorted_cards = {
        suit: sorted(cards, key=lambda card: card.rank)
        for suit, cards in builder.unplayed_by_suit.items()
    }
    suits_by_length = sorted(SUITS, key=lambda suit: -len(sorted_cards[suit]))
    turned_suit = builder.round_context.key_suit if builder.round_context.has_opening_card else None
    losing_cards = [
        card for suit in suits_by_length if suit != turned_suit for card in sorted_cards[suit]
    ]
    if turned_suit:
        yield [
            sorted_cards[turned_suit] if index == position else losing_cards for index in positions
        ]
    elif builder.round_context.category != "Wizard":
        for suit in suits_by_length:
            yield [
                sorted_cards[suit][::-1] if index == position else sorted_cards[suit]
                for index in positions
            ]
    yield [
        [WIZARD] if index == position else [*losing_cards, JESTER, WIZARD] for index in positions
    ]
    for suit in suits_by_length if builder.round_context.has_opening_card and position > 1 else ():
        overrides = {
            position - 2: [JESTER],
            position - 1: sorted_cards[suit],
            position: sorted_cards[suit][::-1],
        }
        yield [overrides.get(index, losing_cards) for index in positions]
    for _ in range(_MAX_ATTEMPT_COUNT):
        yield [builder.iter_any_cards] * builder.player_count
