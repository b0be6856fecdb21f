import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** A stand-in for your engine: one game of Wizard, in two shapes. Delete it when done. */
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

    final int players;
    private final Random random;
    private final int[] totals;
    private int[] tricks;
    private Colour trump;
    private Deal deal;

    /** "deal", "trump", "bid", "card" or "over". */
    String phase = "deal";
    int dealer, seat, size = 1;
    final Map<Integer, Integer> bids = new TreeMap<>();
    final List<Card> trick = new ArrayList<>();

    StandIn(int players, long seed) {
        this.players = players;
        random = new Random(seed);
        totals = new int[players];
    }

    abstract void onDeal(int dealer, Deal deal, Colour trump);
    abstract void onTrick(int winner);
    abstract void onScore(int[] tricks, int[] points, int[] totals);
    abstract void onIllegal();

    /** A game that runs its own loop and calls its players. */
    abstract static class Game extends StandIn {
        Game(int players, long seed) { super(players, seed); }

        abstract Colour chooseTrump(int seat);
        abstract int chooseBid(int seat, List<Integer> allowed);
        abstract Card chooseCard(int seat, List<Card> allowed);

        /** Plays every round, and returns the winners. */
        int[] play() {
            while (!phase.equals("over")) playRound(size);
            return winners();
        }

        void playRound(int size) {
            this.size = size;
            startRound();
            while (phase.equals("trump")) step(chooseTrump(seat));
            while (phase.equals("bid")) step(chooseBid(seat, allowedBids()));
            while (phase.equals("card")) step(chooseCard(seat, allowedCards()));
        }
    }

    /** A server that accepts a move from any client, handles it on a worker thread, and sends each client its view. */
    abstract static class Server extends StandIn {
        static final ExecutorService WORKER = Executors.newSingleThreadExecutor();

        Server(int players, long seed) { super(players, seed); }

        abstract void send(int seat, Map<String, String> view);

        void move(int from, String kind, Object value) {
            WORKER.execute(() -> {
                if (!kind.equals(phase) || from != seat) onIllegal();
                else if (step(value)) broadcast();
            });
        }

        void nextRound() { WORKER.execute(() -> { startRound(); broadcast(); }); }
        void rejoin(int client) { WORKER.execute(() -> sendView(client)); }
        private void broadcast() { IntStream.range(0, players).forEach(this::sendView); }

        private void sendView(int client) {
            send(client, Map.of("hand", hand(client).toString(), "bids", bids.toString(), "trick", trick.toString()));
        }
    }

    List<Card> shuffledDeck() {
        List<Card> deck = new ArrayList<>(DECK);
        Collections.shuffle(deck, random);
        return deck;
    }

    void startRound() {
        List<Card> deck = shuffledDeck();
        List<List<Card>> hands = new ArrayList<>();
        for (int to = 0; to < players; to++) hands.add(new ArrayList<>(deck.subList(to * size, (to + 1) * size)));
        deal = new Deal(hands, players * size < deck.size() ? deck.get(players * size) : null);
        tricks = new int[players];
        bids.clear();
        phase = "trump";
        seat = dealer;
        if (!WIZARD.equals(deal.turned())) startBidding(deal.turned() == null ? null : deal.turned().colour());
    }

    List<Card> hand(int of) { return deal.hands().get(of); }
    List<Integer> allowedBids() { return IntStream.rangeClosed(0, size).boxed().toList(); }
    List<Card> allowedCards() { return playable(hand(seat), trick); }

    /** Applies the current seat's move, if it is legal. */
    boolean step(Object move) {
        if (move instanceof Colour colour) {
            startBidding(colour);
        } else if (move instanceof Integer bid && allowedBids().contains(bid)) {
            bids.put(seat, bid);
            if (seat == dealer) phase = "card";
            seat = (seat + 1) % players;
        } else if (move instanceof Card card && allowedCards().contains(card)) {
            hand(seat).remove(card);
            trick.add(card);
            seat = (seat + 1) % players;
            if (trick.size() == players) endTrick();
        } else {
            onIllegal();
            return false;
        }
        return true;
    }

    int[] winners() {
        int best = IntStream.of(totals).max().orElseThrow();
        return IntStream.range(0, players).filter(each -> totals[each] == best).toArray();
    }

    private void startBidding(Colour chosen) {
        trump = chosen;
        phase = "bid";
        seat = (dealer + 1) % players;
        onDeal(dealer, deal, trump);
    }

    private void endTrick() {
        seat = (seat + winningPosition(trick, trump)) % players; // from the leader
        tricks[seat]++;
        trick.clear();
        onTrick(seat);
        if (hand(seat).isEmpty()) endRound();
    }

    private void endRound() {
        int[] points = IntStream.range(0, players).map(each -> score(bids.get(each), tricks[each])).toArray();
        for (int each = 0; each < players; each++) totals[each] += points[each];
        onScore(tricks, points, totals);
        dealer = (dealer + 1) % players;
        phase = ++size * players <= DECK.size() ? "deal" : "over";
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
