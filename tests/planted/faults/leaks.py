"""Leaks on every channel: in rare rounds, in replies, and from the engine's own shuffle."""

from base64 import b64encode
from hashlib import sha256
from random import SystemRandom

from tests.planted.faults.servers import BIDS_CLAUSE, HANDS_CLAUSE, LeakingServer
from tests.planted.server import Server
from wizard_rules import DECK, WIZARD, shuffled_deck

FIRST_ROUND_CLAUSE = "view.first-round"
OWN_DEAL_LEAKS = {}
"""The leaks of servers that cannot take the kit's deals, by class name."""


def list_other_cards(game, seat):
    return [card for other, hand in enumerate(game.hands) if other != seat for card in hand]


class RepliesToStrays(Server):
    def handle_stray(self, table, game, move):
        table.shown(move.seat, {"error": "not your turn", "state": game.hands})
        return super().handle_stray(table, game, move)


class RepliesToIllegalCards(Server):
    def try_move(self, table, game, move):
        if game.round.stage == "card" and move not in game.moves:
            table.shown(game.seat, {"error": "illegal card", "state": game.hands})
        return super().try_move(table, game, move)


class LeaksInTheLastRound(LeakingServer):
    def get_leaked_data(self, game, seat):
        return None if game.round.turned else game.hands


# Leaks that paired runs find.


class ServerAnswersAStrayWithEveryHand(
    RepliesToStrays,
    clause=HANDS_CLAUSE,
    alternative_clause=FIRST_ROUND_CLAUSE,
    required_capabilities="strays",
):
    pass


class ServerAnswersAnIllegalCardWithEveryHand(
    RepliesToIllegalCards,
    clause=HANDS_CLAUSE,
    alternative_clause=FIRST_ROUND_CLAUSE,
    required_capabilities="refuse",
):
    pass


class ServerSendsEveryHandInTheLastRound(
    LeaksInTheLastRound, clause=HANDS_CLAUSE, is_rare=True, max_hand_size=None
):
    pass


class ServerSendsEveryHandLateInTheLastRound(
    LeakingServer, clause=HANDS_CLAUSE, is_rare=True, max_hand_size=None
):
    def get_leaked_data(self, game, seat):
        is_late = not game.round.turned and 2 * len(game.hands[seat]) <= game.round.size
        return game.hands if is_late else None


class ServerSendsEveryHandInTheFirstRound(
    LeakingServer, clause=FIRST_ROUND_CLAUSE, is_rare=True, max_hand_size=1
):
    def get_leaked_data(self, game, seat):
        return game.hands if game.round.size == 1 else None


class ServerSendsHowManyCardsMayBePlayed(LeakingServer, clause=HANDS_CLAUSE, is_rare=True):
    def get_leaked_data(self, game, seat):
        return len(game.moves) if game.trick else None


class ServerSendsEveryHandAndCrashes(LeakingServer):
    def get_leaked_data(self, game, seat):
        return game.hands

    def play_turn(self, table, game):
        self.broadcast_views(table, game)
        raise NotImplementedError("bidding")


# Leaks that show only with the engine's own deals.


class OwnDealLeak(LeakingServer):
    """A server that keeps its shuffled `deck`. A subclass leaks the result of `get_leaked_data`."""

    catalogue = OWN_DEAL_LEAKS
    needs_sample = False
    """Whether only the shuffle phase has enough deals to show the leak."""

    def __init_subclass__(cls, clause=HANDS_CLAUSE, required_capabilities="", **fault_options):
        super().__init_subclass__(
            clause=clause,
            required_capabilities=f"own_deals play_game {required_capabilities}",
            **{"max_hand_size": None} | fault_options,
        )

    def shuffled_deck(self, seed, round_index):
        self.seed, self.deck = seed, shuffled_deck(seed, round_index)
        return self.deck

    def get_leaked_data(self, game, seat):
        return None


class SendsTheDeck(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        return self.deck


class SendsTheUndealtCards(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        return sorted(self.deck[len(game.hands) * game.round.size :])


class SendsOtherHandsAsNumbers(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        return [1000 + DECK.index(card) for card in list_other_cards(game, seat)]


class SendsOtherHandsAsHashes(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        return [sha256(card.encode()).hexdigest() for card in list_other_cards(game, seat)]


class SendsOtherHandsAsOneHotVectors(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        cards = set(list_other_cards(game, seat))
        return [int(card in cards) for card in DECK]


class SendsOtherHandsAsOneString(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        return "".join(card[:2] for card in list_other_cards(game, seat))


class SendsOneCardOfTheNextSeat(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        return game.hands[(seat + 1) % len(game.hands)][:1]


class SendsTheSuitsOfHiddenCards(OwnDealLeak):
    needs_sample = True

    def get_leaked_data(self, game, seat):
        return [[{"back": card.suit} for card in hand] for hand in game.hands]


class SendsTheDeckAsOpaqueIds(OwnDealLeak):
    needs_sample = True

    def get_leaked_data(self, game, seat):
        return [7919 * DECK.index(card) % 10007 for card in self.deck]


class SendsTheDeckInBase64(OwnDealLeak):
    needs_sample = True

    def get_leaked_data(self, game, seat):
        return b64encode(bytes(map(DECK.index, self.deck))).decode()


class SendsTheSuitsHeldOncePlayBegins(OwnDealLeak):
    needs_sample = True

    def get_leaked_data(self, game, seat):
        suits = ["".join(sorted({card.suit or "" for card in hand})) for hand in game.hands]
        return suits if game.round.stage == "card" else None


class SendsWhoHoldsAWizard(OwnDealLeak):
    needs_sample = True

    def get_leaked_data(self, game, seat):
        return [WIZARD in hand for hand in game.hands] if game.round.stage == "bid" else None


class SendsEveryHandInTheLastRound(LeaksInTheLastRound, OwnDealLeak, is_rare=True):
    pass


class SendsEveryHandWhileTrumpIsChosen(OwnDealLeak):
    needs_sample = True

    def get_leaked_data(self, game, seat):
        return game.hands if game.round.stage == "trump" else None


class AnswersAStrayWithEveryHand(RepliesToStrays, OwnDealLeak, required_capabilities="strays"):
    pass


class AnswersAnIllegalCardWithEveryHand(
    RepliesToIllegalCards, OwnDealLeak, required_capabilities="refuse"
):
    pass


class SendsTheClairvoyantItsOwnCard(
    OwnDealLeak, clause=FIRST_ROUND_CLAUSE, rules="classic,first-round=clairvoyant"
):
    def get_leaked_data(self, game, seat):
        return game.hands[seat]


class SendsSealedBids(OwnDealLeak, clause=BIDS_CLAUSE, rules="classic,bids=hidden"):
    def get_leaked_data(self, game, seat):
        return game.round.bids


class SendsDelayedBidsOncePlayBegins(
    OwnDealLeak, clause=BIDS_CLAUSE, rules="classic,bids=delayed", required_capabilities="refuse"
):
    def shuffled_deck(self, seed, round_index):
        return SystemRandom().sample(DECK, len(DECK))

    def get_leaked_data(self, game, seat):
        return game.round.bids if game.trick else None


class SendsTheSeed(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        return self.seed


class SendsTheSeedInARoomName(OwnDealLeak):
    def get_leaked_data(self, game, seat):
        return f"room-{self.seed:08x}"
