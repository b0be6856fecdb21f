"""The `Variant` record: the rule functions, clause selectors and properties of a variant."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Concatenate

from attrs import field, frozen

from wizard_rules.rules.deck import Card, Hand, Suit, Trick

if TYPE_CHECKING:
    from wizard_rules.rules.ruleset import RuleSet

Bids = tuple[int | None, ...]
"""The bids, indexed by seat, with None for a seat that has not bid."""
ClauseIds = tuple[str, ...]

type RuleFunction[**Parameters, ReturnType] = Callable[Concatenate[RuleSet, Parameters], ReturnType]
"""A rule function. Its first parameter is the `RuleSet`, which supplies options and other rules."""


@frozen
class ClauseSelectors:
    """The clauses that determine a variant's results, ordered from most to least specific."""

    first_bidder_clause: str
    bid_range_clause: str
    first_player_clause: str
    credits_clause: str
    """The clause that specifies which cards of a trick can earn credits."""
    unforced_special_card_clauses: ClauseIds
    """The clauses under which a player who holds no suit to follow need not play a special card."""
    select_trump_clause: Callable[[Card | None], str]
    """Return the clause that determines trump, given the turned card."""
    select_legal_card_clauses: RuleFunction[[Hand, Trick, Card | None], ClauseIds]
    """Return the clauses that determine which ordinary cards of a hand may be played."""
    select_revoke_clause: Callable[[str | None], str]
    """Return the clause that is violated by not following the given suit."""
    select_suit_clauses: Callable[[Trick, Card | None], ClauseIds]
    """Return the clauses that determine a trick's suit, with the turned card's clause last."""
    iter_deciding_clauses: RuleFunction[[Trick, Suit | None, Card | None], Iterable[str]]
    """Yield, for each card of a complete trick, the clause that decides the card's credits."""


@frozen(cache_hash=True)
class Variant:
    """The rule functions of one Wizard variant. Derive another variant with `attrs.evolve`.

    `RuleSet` has a method for each rule function, whose signature names the parameters.
    """

    name: str
    summary: str

    hand_sizes: RuleFunction[[int], tuple[int, ...]]
    trump_options: RuleFunction[[Card | None], tuple[Suit | None, ...]]
    first_to_bid: RuleFunction[[int, int], int]
    highest_bid: RuleFunction[[int, Card | None], int]
    legal_bids: RuleFunction[[int, Card | None, Bids, Sequence[int], int], tuple[int, ...]]
    first_player: RuleFunction[[int, int], int]
    next_leader: RuleFunction[[int, Sequence[int]], int]
    suit_to_follow: RuleFunction[[Trick, Card | None], str | None]
    legal_cards: RuleFunction[[int, Hand, Trick, Suit | None, Card | None], Hand]
    trick_suit: RuleFunction[[Trick, Card | None], str | None]
    contenders: RuleFunction[[Trick, Card | None], Sequence[Card]]
    trick_credits: RuleFunction[[Trick, Suit | None, Card | None], tuple[int, ...]]
    score: RuleFunction[[int, int], int]

    clause_selectors: ClauseSelectors

    has_trump: bool
    one_winner: bool
    """Whether each trick awards exactly one credit, to a winner who leads the next trick."""
    has_opening_card: bool
    """Whether every trick starts from the turned card, and a Jester can change the trick's suit."""

    house_rules: ClauseIds = ()
    """The clause ids of the active house rules."""
    clause_replacements: dict[str, str] = field(factory=dict, eq=False)
    """A mapping from each replaced clause id to the id of the house rule that replaces it."""

    def resolve_clause(self, clause_id: str) -> str:
        """Return the id of the house rule that replaces `clause_id`, or else `clause_id`."""
        return self.clause_replacements.get(clause_id, clause_id)
