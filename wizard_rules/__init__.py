"""The rules of Wizard and its Jarvis variant, as pure functions over immutable records."""

from wizard_rules.api import (
    check_deal,
    deal_from,
    first_bidder,
    first_player,
    hand_sizes,
    highest_bid,
    legal_bids,
    legal_cards,
    new_game,
    new_round,
    next_leader,
    score,
    suit_to_follow,
    trick_credits,
    trick_winner,
    trump_options,
)
from wizard_rules.errors import RuleError, WizardError
from wizard_rules.rules.dealing import Deal, shuffled_deck
from wizard_rules.rules.deck import DECK, JESTER, SUITS, WIZARD, Card, Suit
from wizard_rules.rules.game import apply, legal_moves
from wizard_rules.rules.notation import parse_card, parse_cards, parse_suit
from wizard_rules.rules.ruleset import RuleSet
from wizard_rules.rules.scoring import winners
from wizard_rules.rules.state import Game, Move, Result
from wizard_rules.rules.views import View, view
from wizard_rules.variants.bases import parse_rules, standard_rule_sets

__all__ = [
    "DECK",
    "JESTER",
    "SUITS",
    "WIZARD",
    "Card",
    "Deal",
    "Game",
    "Move",
    "Result",
    "RuleError",
    "RuleSet",
    "Suit",
    "View",
    "WizardError",
    "apply",
    "check_deal",
    "deal_from",
    "first_bidder",
    "first_player",
    "hand_sizes",
    "highest_bid",
    "legal_bids",
    "legal_cards",
    "legal_moves",
    "new_game",
    "new_round",
    "next_leader",
    "parse_card",
    "parse_cards",
    "parse_rules",
    "parse_suit",
    "score",
    "shuffled_deck",
    "standard_rule_sets",
    "suit_to_follow",
    "trick_credits",
    "trick_winner",
    "trump_options",
    "view",
    "winners",
]
