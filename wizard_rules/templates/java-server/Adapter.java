import java.util.List;
import java.util.Map;

/** Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes. */
public class Adapter extends StandIn.Server { // use your engine in its place
    // Its deck, a card's suit and rank (1 to 13 are 2 to A, 14 a Wizard, 0 a Jester), and its suits for C, D, H and S.
    static final WizardKit.Cards<Card, Colour> CARDS =
        new WizardKit.Cards<>(DECK, Card::colour, Card::number, Colour.values());

    public static void main(String[] args) {
        new WizardKit("stand-in (not your engine)")
            .rules("classic") // `wizard-rules rules` lists the options
            .can("own_deals", "kit_deals", "refuse", "strays", "shows")
            .interludes("rejoin") // what must leave the game as it was
            .cards(CARDS)
            .playGame(table -> new Adapter(table).play())
            .serve();
    }

    final WizardKit.Table table; // its seats count from 0
    Adapter(WizardKit.Table table) { super(table.players, table.seed); this.table = table; }

    void play() throws Exception {
        nextRound();
        table.drive(this::turn)
            .trump((seat, letter) -> move(seat, "trump", CARDS.suit(letter)))
            .bid((seat, bid) -> move(seat, "bid", bid))
            .card((seat, name) -> move(seat, "card", CARDS.card(name)))
            .resume(this::nextRound) // ends a pause
            .settle(Adapter::awaitWorker)
            .interlude("rejoin", this::rejoin)
            .run();
        table.over(winners());
    }

    static Thread worker;

    /** Waits until the engine's thread has caught up or, if it died and was replaced, has told of its crash. */
    static void awaitWorker() throws Exception {
        Thread before = worker;
        worker = WORKER.submit(Thread::currentThread).get();
        if (before != null && before != worker) before.join();
    }

    WizardKit.Turn turn() {
        return switch (phase) {
            case "trump" -> new WizardKit.Turn("trump", seat);
            case "bid" -> new WizardKit.Turn("bid", seat, allowedBids());
            case "card" -> new WizardKit.Turn("card", seat, CARDS.names(allowedCards()));
            default -> phase.equals("over") ? null : WizardKit.Turn.PAUSE;
        };
    }

    @Override void send(int seat, Map<String, String> view) { table.shown(seat, view); }
    @Override List<Card> shuffledDeck() { // the kit's cards take the place of the shuffle
        return table.deals.equals("kit") ? CARDS.stacked(table.deal(dealer, size), 0, false) : super.shuffledDeck();
    }
    @Override void onIllegal() { table.refused(); }
    @Override void onDeal(int dealer, Deal deal, Colour trump) { // once trump is settled, before the first bid
        table.dealt(dealer, WizardKit.map(deal.hands(), CARDS::names), CARDS.name(deal.turned()), CARDS.letter(trump));
    }
    @Override void onTrick(int winner) { table.trick(winner); }
    @Override void onScore(int[] tricks, int[] points, int[] totals) { table.scored(tricks, points, totals); }
}
