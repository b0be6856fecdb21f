"""The `RuleSet` class: a variant with a value for every option."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import evolve, frozen

from wizard_rules.errors import MAX_QUOTED_INPUT_LENGTH, WizardError
from wizard_rules.rules.deck import Card, Hand, Suit, Trick
from wizard_rules.rules.options import OPTIONS, Option, OptionValues
from wizard_rules.rules.variant import Bids, Variant


@frozen(repr=False, cache_hash=True)
class RuleSet(OptionValues):
    """A variant with a value for every option. Create one with `parse_rules`.

    `str` returns the shortest text that `parse_rules` accepts for the rule set. The methods apply
    the variant's rules under these options; they take cards as `Card` values and do not validate
    them.
    """

    variant: Variant
    """The variant that supplies the rule functions."""

    def __attrs_post_init__(self) -> None:
        for option in self.changed:
            if self.value(option) not in option.values:
                choices = ", ".join(option.values)
                invalid_value = self.value(option)[:MAX_QUOTED_INPUT_LENGTH]
                raise WizardError(f"{option.name} cannot be {invalid_value!r}: choose {choices}")
            if self.base not in option.bases:
                bases = " and ".join(option.bases)
                raise WizardError(
                    f"{option.name} is for {bases} only: {describe_base_options(self.base)}"
                )
        if self.bid_limit != "none" and self.bids != "open":
            raise WizardError(
                f"bid-limit={self.bid_limit} contradicts bids={self.bids}, since the last bidder "
                "must see the total: choose bids=open or bid-limit=none"
            )

    @property
    def base(self) -> str:
        """The name of the base variant: `classic` or `jarvis`."""
        return self.variant.name

    def value(self, option: Option) -> str:
        """Return the value of `option` in this rule set."""
        return str(getattr(self, option.field_name))

    def with_value(self, option: Option, value: str) -> RuleSet:
        """Return a copy of this rule set with `option` set to `value`."""
        return evolve(self, variant=self.variant, **{option.field_name: value})

    @property
    def changed(self) -> tuple[Option, ...]:
        """The options whose values differ from their defaults."""
        return tuple(option for option in OPTIONS if self.value(option) != option.default)

    def __str__(self) -> str:
        return ",".join(
            [self.base, *(f"{option.name}={self.value(option)}" for option in self.changed)]
        )

    def __repr__(self) -> str:
        return f"parse_rules({str(self)!r})"

    def hand_sizes(self, players: int) -> tuple[int, ...]:
        """Return the hand size of each round, in order, for a game of `players` players."""
        return self.variant.hand_sizes(self, players)

    def trump_options(self, turned: Card | None) -> tuple[Suit | None, ...]:
        """Return the possible trump suits for the `turned` card. None means no trump."""
        return self.variant.trump_options(self, turned)

    def first_to_bid(self, dealer: int, players: int) -> int:
        """Return the seat that bids first when `dealer` deals to `players` players."""
        return self.variant.first_to_bid(self, dealer, players)

    def highest_bid(self, size: int, turned: Card | None) -> int:
        """Return the maximum bid for hand size `size` and the `turned` card, ignoring limits."""
        return self.variant.highest_bid(self, size, turned)

    def legal_bids(
        self, size: int, turned: Card | None, bids: Bids, totals: Sequence[int], dealer: int
    ) -> tuple[int, ...]:
        """Return the next bidder's legal bids, given `bids` and the `totals` before the round."""
        return self.variant.legal_bids(self, size, turned, bids, totals, dealer)

    def first_player(self, dealer: int, players: int) -> int:
        """Return the seat that plays the round's first card when `dealer` deals."""
        return self.variant.first_player(self, dealer, players)

    def next_leader(self, leader: int, credits: Sequence[int]) -> int:
        """Return the seat that leads after a trick led by `leader`, with `credits` by seat."""
        return self.variant.next_leader(self, leader, credits)

    def suit_to_follow(self, trick: Trick, turned: Card | None) -> str | None:
        """Return the suit to follow in `trick`: one of the four suits, `wizard` or None."""
        return self.variant.suit_to_follow(self, trick, turned)

    def legal_cards(
        self, players: int, hand: Hand, trick: Trick, trump: Suit | None, turned: Card | None
    ) -> Hand:
        """Return the cards of `hand` that may be played to the incomplete `trick`."""
        return self.variant.legal_cards(self, players, hand, trick, trump, turned)

    def trick_suit(self, trick: Trick, turned: Card | None) -> str | None:
        """Return the current suit of `trick`, whether or not players must follow that suit."""
        return self.variant.trick_suit(self, trick, turned)

    def contenders(self, trick: Trick, turned: Card | None) -> Sequence[Card]:
        """Return the cards of `trick` that are ranked against each other."""
        return self.variant.contenders(self, trick, turned)

    def trick_credits(
        self, trick: Trick, trump: Suit | None, turned: Card | None
    ) -> tuple[int, ...]:
        """Return the credits earned by each card of the complete `trick`, in play order."""
        return self.variant.trick_credits(self, trick, trump, turned)

    def score(self, bid: int, credits: int) -> int:
        """Return the points for a round in which a seat bid `bid` and earned `credits`."""
        return self.variant.score(self, bid, credits)


def describe_base_options(base: str) -> str:
    """Return the list of options that `base` accepts, formatted for an error message."""
    return f"{base} takes " + ", ".join(option.name for option in OPTIONS if base in option.bases)


def require_card_play(rules: RuleSet) -> RuleSet:
    """Return `rules`, or raise `WizardError` if one of its options is only for score sheets."""
    for option in rules.changed:
        if option.is_for_sheets_only:
            raise WizardError(
                f"{option.name}={rules.value(option)} is for score sheets and score keepers only"
            )
    return rules


def iter_neighbor_rule_sets(rules: RuleSet) -> Iterator[tuple[Option, RuleSet]]:
    """Yield each valid rule set that differs from `rules` in one option, with that option."""
    for option in OPTIONS:
        for value in option.values:
            if value != rules.value(option):
                with suppress(WizardError):
                    yield option, rules.with_value(option, value)
