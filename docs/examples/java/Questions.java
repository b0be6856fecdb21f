import java.util.List;

/** One round and the single questions. It runs beside the files of `wizard-rules init java`. */
public class Questions {
    public static void main(String[] args) {
        // --8<-- [start:questions]
        new WizardKit("stand-in (not your engine)")
            .can("own_deals", "kit_deals", "refuse")
            .playRound(table -> new Adapter(table).playRound(table.size))
            .trickWinner(q -> StandIn.winningPosition(cards(q.cards), Adapter.CARDS.suit(q.trump)))
            .legalCards(q -> Adapter.CARDS.names(StandIn.playable(cards(q.hand), cards(q.trick))))
            .score(q -> StandIn.score(q.bid, q.credits))
            .serve();
        // --8<-- [end:questions]
    }

    static List<StandIn.Card> cards(List<String> names) {
        return WizardKit.map(names, Adapter.CARDS::card);
    }
}
