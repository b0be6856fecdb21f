"""Faults in which a server sends a seat information about another seat's hand."""

import base64
import json
from typing import ClassVar

from .engine import JESTER, ORDINARY_CARDS, SUITS, WIZARD, get_suit
from .server import OwnDealsServer, Server

CARD_IDS = {card: index for index, card in enumerate((*ORDINARY_CARDS, WIZARD, JESTER))}

# Servers that also accept the kit's deals


class RejoinReplaysPrivateEvents(Server):
    """A rejoin replays the round's "hand_dealt" events without filtering them by recipient."""

    RULES: ClassVar = ["classic"]
    clause = "view.private-hands"

    def deal_hands(self):
        super().deal_hands()
        self.event_log = [
            {"event": "hand_dealt", "to": seat, "cards": list(self.hands[seat])}
            for seat in self.seats
        ]

    def build_welcome(self, seat):
        return super().build_welcome(seat) | {"missed_events": self.event_log}


class RefusalNamesCardOwner(Server):
    """The error for a card that the seat does not hold names the seat that holds it."""

    RULES: ClassVar = ["jarvis"]
    clause = "view.private-hands"

    def describe_refusal(self, seat, kind, value, code):
        fields = super().describe_refusal(seat, kind, value, code)
        owners = [owner for owner in self.seats if value in self.hands[owner]]
        if code == "card_not_held" and owners:
            fields["message"] = f"{value} belongs to seat {owners[0]}"
        return fields


class TurnTimeoutRevealsForcedMove(Server):
    """The public turn timeout is shorter when the active seat has exactly one legal card."""

    RULES: ClassVar = ["jarvis"]
    clause = "view.private-hands"

    def build_view(self, seat):
        is_forced = self.phase == "card" and len(self.get_legal_moves()) == 1
        return super().build_view(seat) | {"timeout_seconds": 5 if is_forced else 30}


class TrumpSuggestionIsBroadcast(Server):
    """The trump prompt goes to every seat, with the dealer's longest suit as its default."""

    RULES: ClassVar = ["classic"]
    clause = "view.private-hands"

    def enter_phase(self, phase, active_seat=None):
        super().enter_phase(phase, active_seat)
        if phase == "trump":
            held_suits = [get_suit(card) for card in self.hands[self.dealer]]
            self.broadcast_event("trump_requested", default=max(SUITS, key=held_suits.count))


class PlayedCardHasSortedHandIndex(Server):
    """The "card_played" event has the card's index in the sorted hand, for an animation."""

    RULES: ClassVar = ["classic"]
    clause = "view.private-hands"

    def describe_card(self, seat, card):
        hand_index = sorted(self.hands[seat], key=CARD_IDS.get).index(card)
        return super().describe_card(seat, card) | {"from_index": hand_index}


class LastTrickIsAnnouncedEarly(Server):
    """When a trick leaves one card in each hand, all are broadcast for clients to preload."""

    RULES: ClassVar = ["jarvis"]
    clause = "view.private-hands"

    def end_trick(self):
        super().end_trick()
        if len(self.tricks) == self.hand_size - 1:
            images = [f"/cards/{hand[0].lower()}.svg" for hand in self.hands]
            self.broadcast_event("preload", images=images)


# Servers that have only their own deals


class FaceDownCardsKeepTheirIds(OwnDealsServer):
    """Each hand is rendered as face-down cards whose numeric ids identify them."""

    RULES: ClassVar = ["classic"]
    clause = "view.private-hands"

    def describe_player(self, seat):
        cards = [{"id": CARD_IDS[card], "is_face_up": False} for card in self.hands[seat]]
        return super().describe_player(seat) | {"cards": cards}


class OneCardRoundSendsAllHands(OwnDealsServer):
    """The one-card round sends all hands for a variant that only the client disables."""

    RULES: ClassVar = ["classic"]
    clause = "view.first-round"

    def build_view(self, seat):
        view = super().build_view(seat)
        if self.hand_size == 1:
            view["clairvoyant"] = {"is_enabled": False, "hands": [*map(list, self.hands)]}
        return view


class RejoinDuringBiddingSendsActiveSeatsView(OwnDealsServer):
    """A seat that rejoins during bidding is sent the view of the seat whose bid is due."""

    RULES: ClassVar = ["jarvis"]
    clause = "view.private-hands"

    def build_welcome(self, seat):
        return super().build_welcome(self.active_seat if self.phase == "bid" else seat)


class ResumeTokenEncodesAllHands(OwnDealsServer):
    """The resume token sent with each deal is the round's state as unencrypted base64 JSON."""

    RULES: ClassVar = ["jarvis"]
    clause = "view.private-hands"

    def start_round(self):
        super().start_round()
        for seat in self.seats:
            state = json.dumps({"seat": seat, "round": self.hand_size, "hands": self.hands})
            self.send_event(seat, "resume_token", token=base64.b64encode(state.encode()).decode())


class BidEventHasAdvisorEstimate(OwnDealsServer):
    """The public bid event has the advisor's estimate: the bidder's count of Wizards and aces."""

    RULES: ClassVar = ["classic"]
    clause = "view.private-hands"

    def describe_bid(self, seat):
        estimate = sum(card == WIZARD or card[0] == "A" for card in self.hands[seat])
        return super().describe_bid(seat) | {"estimate": estimate}


class OutOfTurnErrorListsActiveSeatsCards(OwnDealsServer):
    """The error for a card played out of turn lists the active seat's legal cards."""

    RULES: ClassVar = ["classic"]
    clause = "view.private-hands"

    def describe_refusal(self, seat, kind, value, code):
        fields = super().describe_refusal(seat, kind, value, code)
        if kind == self.phase == "card":
            fields["message"] += f"; expected one of {', '.join(self.get_legal_moves())}"
        return fields


class PlayerSummaryHasSuitMask(OwnDealsServer):
    """During play, each public player summary has the bitmask of the suits in that hand."""

    RULES: ClassVar = ["jarvis"]
    clause = "view.private-hands"

    def describe_player(self, seat):
        summary = super().describe_player(seat)
        if self.phase == "card":
            held_suits = {get_suit(card) for card in self.hands[seat]} - {None}
            summary["flags"] = sum(1 << SUITS.index(suit) for suit in held_suits)
        return summary


LEAK_FAULTS = [
    RejoinReplaysPrivateEvents,
    RefusalNamesCardOwner,
    TurnTimeoutRevealsForcedMove,
    TrumpSuggestionIsBroadcast,
    PlayedCardHasSortedHandIndex,
    LastTrickIsAnnouncedEarly,
    FaceDownCardsKeepTheirIds,
    OneCardRoundSendsAllHands,
    RejoinDuringBiddingSendsActiveSeatsView,
    ResumeTokenEncodesAllHands,
    BidEventHasAdvisorEstimate,
    OutOfTurnErrorListsActiveSeatsCards,
    PlayerSummaryHasSuitMask,
]
