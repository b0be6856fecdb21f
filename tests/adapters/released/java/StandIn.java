import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A stand-in for your engine: it runs its own loop and calls its players. Delete it when done. */
abstract class StandIn {
    enum Colour { GREEN, YELLOW, RED, BLUE }
    record Card(Colour colour, int number) {}
    record Deal(List<List<Card>> hands, Card turned) {}

    static final Card WIZARD = new Card(null, 14);
    static final Card JESTER = new Card(null, 0);
    static final List<Card> DECK = new ArrayList<>();
    static {
        for (Colour colour : Colour.values()) {
            for (int number = 1; number <= 13; number++) DECK.add(new Card(colour, number));
            Collections.addAll(DECK, WIZARD, JESTER);
        }
    }

    private final int players;
    private final Random random;
    private final int[] totals;
    private int dealer;

    StandIn(int players, long seed) {
        this.players = players;
        random = new Random(seed);
        totals = new int[players];
    }

    abstract Colour chooseTrump(int seat);
    abstract int chooseBid(int seat, List<Integer> allowed);
    abstract Card chooseCard(int seat, List<Card> allowed);
    abstract void onIllegal();
    abstract void onDeal(int dealer, Deal deal, Colour trump);
    abstract void onTrick(int winner);
    abstract void onScore(int[] tricks, int[] points, int[] totals);

    /** Plays every round, and returns the winners. */
    int[] play() {
        for (int size = 1; size * players <= DECK.size(); size++) playRound(size);
        int best = IntStream.of(totals).max().orElseThrow();
        return IntStream.range(0, players).filter(seat -> totals[seat] == best).toArray();
    }

    void playRound(int size) {
        Deal deal = deal(dealer, size);
        Colour trump = deal.turned() == null ? null : deal.turned().colour();
        if (WIZARD.equals(deal.turned())) trump = chooseTrump(dealer);
        onDeal(dealer, deal, trump);

        int leader = (dealer + 1) % players;
        int[] bids = new int[players], tricks = new int[players], points = new int[players];
        List<Integer> allowedBids = IntStream.rangeClosed(0, size).boxed().toList();
        for (int step = 0; step < players; step++) {
            int seat = (leader + step) % players;
            bids[seat] = insist(allowedBids, () -> chooseBid(seat, allowedBids));
        }
        for (int played = 0; played < size; played++) {
            List<Card> trick = new ArrayList<>();
            for (int step = 0; step < players; step++) {
                int seat = (leader + step) % players;
                List<Card> allowed = playable(deal.hands().get(seat), trick);
                trick.add(insist(allowed, () -> chooseCard(seat, allowed)));
                deal.hands().get(seat).remove(trick.get(step));
            }
            leader = (leader + winningPosition(trick, trump)) % players;
            tricks[leader]++;
            onTrick(leader);
        }

        for (int seat = 0; seat < players; seat++) {
            points[seat] = score(bids[seat], tricks[seat]);
            totals[seat] += points[seat];
        }
        onScore(tricks, points, totals);
        dealer = (dealer + 1) % players;
    }

    Deal deal(int dealer, int size) {
        List<Card> deck = new ArrayList<>(DECK);
        Collections.shuffle(deck, random);
        List<List<Card>> hands = new ArrayList<>();
        for (int seat = 0; seat < players; seat++) {
            hands.add(new ArrayList<>(deck.subList(seat * size, (seat + 1) * size)));
        }
        return new Deal(hands, players * size < deck.size() ? deck.get(players * size) : null);
    }

    private <T> T insist(List<T> allowed, Supplier<T> choose) {
        for (;;) {
            T choice = choose.get();
            if (allowed.contains(choice)) return choice;
            onIllegal();
        }
    }

    static Colour colourLed(List<Card> trick) {
        return trick.stream().filter(card -> !card.equals(JESTER)).findFirst().map(Card::colour).orElse(null);
    }

    static List<Card> playable(List<Card> hand, List<Card> trick) {
        Colour led = colourLed(trick);
        boolean canFollow = led != null && hand.stream().anyMatch(card -> card.colour() == led);
        return hand.stream().filter(card -> !canFollow || card.colour() == led || card.colour() == null).toList();
    }

    static int winningPosition(List<Card> trick, Colour trump) {
        Colour led = colourLed(trick);
        List<Integer> strengths = trick.stream().map(card -> {
            if (card.colour() == null) return card.equals(WIZARD) ? 100 : 0;
            return card.number() + (card.colour() == trump ? 40 : card.colour() == led ? 20 : 0);
        }).toList();
        return strengths.indexOf(Collections.max(strengths));
    }

    static int score(int bid, int tricks) {
        return bid == tricks ? 20 + 10 * tricks : -10 * Math.abs(bid - tricks);
    }
}
