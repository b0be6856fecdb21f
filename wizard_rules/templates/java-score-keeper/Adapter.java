/** Connects a score keeper to wizard-rules. Report only what it keeps or computes itself. */
public class Adapter {
    public static void main(String[] args) {
        new WizardKit("stand-in (not your engine)")
            .can("refuse", "edit", "undo") // remove what it does not do
            .scoreSheet(sheet -> {
                StandInPad pad = new StandInPad(sheet.players); // use your score keeper in its place
                return sheet.drive(() -> new WizardKit.SheetState(pad.getTotals())
                        .size(pad.getHandSize()).over(pad.isOver()).winners(pad.getLeaders()))
                    .addRound(pad::addRound) // bids, tricks; seats and rounds count from 0
                    .editRound(pad::editRound) // index, bids, tricks
                    .undoRound(pad::undoRound)
                    .refusals(IllegalArgumentException.class)
                    .run();
            })
            .serve();
    }
}
