import java.util.List;

/** Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes. */
public class Adapter extends StandIn.Game { // use your engine in its place
    // Its deck, a card's suit and rank (1 to 13 are 2 to A, 14 a Wizard, 0 a Jester), and its suits for C, D, H and S.
    static final WizardKit.Cards<Card, Colour> CARDS =
        new WizardKit.Cards<>(DECK, Card::colour, Card::number, Colour.values());

    public static void main(String[] args) {
        new WizardKit("stand-in (not your engine)")
            .rules("classic") // `wizard-rules rules` lists the options
            .can("own_deals", "kit_deals", "refuse")
            .cards(CARDS)
            .playGame(table -> table.over(new Adapter(table).play()))
            .serve();
    }

    final WizardKit.Table table; // its seats count from 0
    Adapter(WizardKit.Table table) { super(table.players, table.seed); this.table = table; }

    @Override Colour chooseTrump(int seat) { return CARDS.suit(table.trump(seat)); }
    @Override int chooseBid(int seat, List<Integer> allowed) { return table.bid(seat, allowed); }
    @Override Card chooseCard(int seat, List<Card> allowed) {
        return CARDS.card(table.card(seat, CARDS.names(allowed)));
    }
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
