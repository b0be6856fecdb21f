import java.util.List;

/** Connects an engine to wizard-rules. Pass on only what the engine itself keeps or computes. */
public class Adapter extends StandIn { // use your engine in its place
    public static void main(String[] args) {
        new WizardKit("stand-in (not your engine)")
            .rules("classic") // `wizard-rules rules` lists the house rules
            .can("own_deals", "kit_deals", "refuse")
            .playGame(table -> table.over(new Adapter(table).play()))
            .serve();
    }

    // The kit's names for the engine's colours and cards, and back. 1 to 13 are 2 to A.
    static String suit(Colour colour) { return colour == null ? null : "" + "CDHS".charAt(colour.ordinal()); }
    static String name(Card c) {
        if (c == null || c.colour() == null) return c == null ? null : c.equals(WIZARD) ? "Wizard" : "Jester";
        return "23456789TJQKA".charAt(c.number() - 1) + suit(c.colour());
    }
    static Card card(String name) { return DECK.stream().filter(c -> name(c).equals(name)).findAny().orElse(null); }
    static List<String> names(List<Card> cards) { return WizardKit.map(cards, Adapter::name); }

    final WizardKit.Table table; // its seats count from 0
    Adapter(WizardKit.Table table) { super(table.players, table.seed); this.table = table; }

    @Override Deal deal(int dealer, int size) { // the kit's cards take the place of the shuffle
        if (!table.deals.equals("kit")) return super.deal(dealer, size);
        WizardKit.Deal given = table.deal(dealer, size);
        return new Deal(WizardKit.map(given.hands, hand -> WizardKit.map(hand, Adapter::card)), card(given.turned));
    }
    @Override Colour chooseTrump(int seat) { return Colour.values()["CDHS".indexOf(table.trump(seat))]; }
    @Override int chooseBid(int seat, List<Integer> allowed) { return table.bid(seat, allowed); }
    @Override Card chooseCard(int seat, List<Card> allowed) { return card(table.card(seat, names(allowed))); }
    @Override void onIllegal() { table.refused(); }
    @Override void onDeal(int dealer, Deal deal, Colour trump) { // once trump is settled, before the first bid
        table.dealt(dealer, WizardKit.map(deal.hands(), Adapter::names), name(deal.turned()), suit(trump));
    }
    @Override void onTrick(int winner) { table.trick(winner); }
    @Override void onScore(int[] tricks, int[] points, int[] totals) { table.scored(tricks, points, totals); }
}
