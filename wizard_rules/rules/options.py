"""The option table shared by the rules, the parser, the command line and the site."""

from attrs import field, fields, frozen

MAX_HAND_SIZE = 20
"""The largest hand size in any game: 60 cards dealt to 3 players."""


@frozen
class Option:
    """A configurable rule, with its allowed values."""

    name: str
    field_name: str
    """The `RuleSet` attribute name, with a trailing `_` if a rule method has the same name."""
    clause: str
    """The id of the clause that specifies the option."""
    bases: tuple[str, ...]
    affected_rules: tuple[str, ...]
    """The names of the rule functions whose results the option can change."""
    value_descriptions: tuple[tuple[str, str], ...]
    """The `(value, description)` pairs, with the default value first."""

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(value for value, _ in self.value_descriptions)

    @property
    def default(self) -> str:
        return self.values[0]

    @property
    def is_for_sheets_only(self) -> bool:
        """Whether the option describes a score sheet, and has no rules of card play."""
        return self.clause.startswith("sheet.")

    @property
    def condensed_descriptions(self) -> tuple[tuple[str, str], ...]:
        """The `value_descriptions` for display, with a numeric range collapsed into one entry."""
        default_entry, *other_entries = self.value_descriptions
        if not other_entries[0][0].isdigit():
            return self.value_descriptions
        (first_value, description), (last_value, _) = other_entries[0], other_entries[-1]
        return default_entry, (
            f"N, from {first_value} to {last_value}",
            description.replace(first_value, "N"),
        )


def _define_option(
    clause: str, bases: str, affected_rules: str, descriptions: dict[str, str]
) -> str:
    """Return an attrs field for an option whose default is the first key of `descriptions`."""
    definition = (
        clause,
        tuple(bases.split()),
        tuple(affected_rules.split()),
        tuple(descriptions.items()),
    )
    return field(default=next(iter(descriptions)), metadata={"definition": definition})


@frozen(kw_only=True)
class OptionValues:
    """A value for every option. Each field defines one entry of `OPTIONS`."""

    bid_limit: str = _define_option(
        clause="bid.total",
        bases="classic",
        affected_rules="legal_bids",
        descriptions={
            "none": "the bids may add up to anything",
            "last-bidder": "the last bid may not bring the total to the hand size",
            "canadian": "a dealer who alone has the highest total before the round may not bring "
            "the bids' total to the hand size, except by bidding 0",
            "leader": "a dealer who alone has the highest total before the round may not bring "
            "the bids' total to the hand size, even by bidding 0",
        },
    )
    bid_limit_from: str = _define_option(
        clause="bid.limit-from",
        bases="classic",
        affected_rules="legal_bids",
        descriptions={
            str(hand_size): f"the limit binds from hand size {hand_size} up"
            for hand_size in range(1, MAX_HAND_SIZE + 1)
        },
    )
    bids: str = _define_option(
        clause="view.bids",
        bases="classic jarvis",
        affected_rules="bids_seen",
        descriptions={
            "open": "everyone sees a bid as soon as it is made",
            "hidden": "others' bids are seen once all have bid",
            "delayed": "others' bids are seen only after the last trick",
        },
    )
    first_round: str = _define_option(
        clause="view.first-round",
        bases="classic jarvis",
        affected_rules="hands_seen",
        descriptions={
            "own-hand": "a round of one card is seen like any other",
            "clairvoyant": "in a round of one card, a player sees every hand but their own",
        },
    )
    schedule: str = _define_option(
        clause="game.schedule",
        bases="classic jarvis",
        affected_rules="hand_sizes",
        descriptions={
            "standard": "hands of 1, 2, 3, ... up to the largest",
            "quick": "hands of 2, 4, ... up to the largest; with 4 players 1, 3, ..., 15",
            "tournament": "ten rounds: with 3 players 2, 4, ..., 20; with 4 players 1, 3, ..., 11, "
            "12, 13, 14, 15; with 5 players 2, 4, 5, ..., 12; with 6 players 1 to 10",
        },
    )
    empty_trick: str = _define_option(
        clause="jarvis.empty-trick",
        bases="jarvis",
        affected_rules="trick_credits",
        descriptions={
            "nobody": "with no live card of the final suit, no ordinary card earns",
            "led-suit": "then, unless the suit is wizard, the highest live card in the suit of the "
            "first live card earns 1",
            "highest": "then, unless the suit is wizard, the live card of highest rank earns 1, "
            "the earlier of equals",
        },
    )
    follow: str = _define_option(
        clause="jarvis.follow",
        bases="jarvis",
        affected_rules="legal_cards",
        descriptions={
            "everyone": "every player must follow the trick's suit",
            "after-first": "the first player need not follow the trick's suit",
            "nobody": "no player need follow the trick's suit",
        },
    )
    wizard: str = _define_option(
        clause="jarvis.wizard-beside",
        bases="jarvis",
        affected_rules="trick_credits",
        descriptions={
            "beside": "an ordinary card can earn in the same trick as a Wizard",
            "takes": "no ordinary card earns in a trick that holds a Wizard",
        },
    )
    later_wizards: str = _define_option(
        clause="jarvis.later-wizards",
        bases="jarvis",
        affected_rules="trick_credits",
        descriptions={
            "nothing": "only a trick's first Wizard earns",
            "earn": "unless a Wizard was turned, each Wizard earns 1, up to and including the "
            "first that is played while a change is pending",
        },
    )
    wizard_forced: str = _define_option(
        clause="jarvis.wizard-forced",
        bases="jarvis",
        affected_rules="legal_cards",
        descriptions={
            "no": "while the suit is wizard, any card may be played",
            "yes": "while the suit is wizard and no change is pending, whoever holds a Wizard must "
            "play a Wizard or a Jester, whatever follow says",
        },
    )
    turned_wizard: str = _define_option(
        clause="jarvis.wizard-turned",
        bases="jarvis",
        affected_rules="legal_cards trick_credits",
        descriptions={
            "wizards-only": "a turned Wizard starts each trick in the suit wizard",
            "led-suit": "a turned Wizard starts each trick with no suit and no change pending; the "
            "first Wizard still earns 2",
        },
    )
    last_round: str = _define_option(
        clause="jarvis.last-round",
        bases="jarvis",
        affected_rules="legal_cards trick_credits",
        descriptions={
            "led-suit": "with no card to turn, a trick's first ordinary card gives the suit",
            "as-jester": "with no card to turn, play in every way as if a Jester were turned",
        },
    )
    first_bidder: str = _define_option(
        clause="jarvis.first-bidder",
        bases="jarvis",
        affected_rules="first_bidder",
        descriptions={
            "dealers-left": "bidding starts on the dealer's left",
            "first-player": "bidding starts with the first player, on the dealer's right",
        },
    )
    rounds: str = _define_option(
        clause="game.end",
        bases="classic jarvis",
        affected_rules="hand_sizes",
        descriptions={"all": "every round of the schedule is played"}
        | {
            str(last_round_number): f"the game ends after round {last_round_number} of its "
            "schedule, or sooner if that is shorter"
            for last_round_number in range(1, MAX_HAND_SIZE + 1)
        },
    )
    wizard_trump: str = _define_option(
        clause="trump.wizard-turned",
        bases="classic",
        affected_rules="trump_options",
        descriptions={
            "dealer": "when a Wizard is turned, the dealer chooses trump",
            "none": "when a Wizard is turned, nobody is asked and there is no trump",
            "any": "when a Wizard is turned, nobody is asked, and any suit or none may be trump",
        },
    )
    highest_bid_: str = _define_option(
        clause="jarvis.bid-range",
        bases="jarvis",
        affected_rules="highest_bid legal_bids",
        descriptions={
            "reachable": "under a turned Wizard, the highest bid is the most that a hand can earn",
            "hand-size": "under a turned Wizard too, the highest bid is the hand size",
            "double": "under a turned Wizard, the highest bid is twice the hand size",
        },
    )
    only_jesters: str = _define_option(
        clause="jarvis.only-jesters",
        bases="jarvis",
        affected_rules="trick_credits",
        descriptions={
            "first": "in a trick of only Jesters the first earns 1, unless a Jester was turned",
            "nobody": "in a trick of only Jesters nobody earns",
        },
    )
    bomb: str = _define_option(
        clause="sheet.trick-count",
        bases="classic",
        affected_rules="list_trick_counts",
        descriptions={
            "no": "a round's tricks add up to its hand size",
            "yes": "for sheets and score keepers only: a round may be one trick short",
        },
    )


OPTIONS = tuple(
    Option(
        attribute.name.strip("_").replace("_", "-"),
        attribute.name,
        *attribute.metadata["definition"],
    )
    for attribute in fields(OptionValues)
)
CARD_PLAY_OPTIONS = tuple(option for option in OPTIONS if not option.is_for_sheets_only)
"""The options under which cards can be played."""
OPTIONS_BY_NAME = {option.name: option for option in OPTIONS}
