import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A score keeper that stands in for yours. Delete it once the adapter uses your own. */
class StandInPad {
    private final int playerCount;
    private final List<int[]> pointsByRound = new ArrayList<>();

    StandInPad(int playerCount) { this.playerCount = playerCount; }

    int getHandSize() { return pointsByRound.size() + 1; }
    boolean isOver() { return getHandSize() * playerCount > 60; }

    int[] getTotals() {
        return IntStream.range(0, playerCount)
            .map(seat -> pointsByRound.stream().mapToInt(points -> points[seat]).sum())
            .toArray();
    }

    int[] getLeaders() {
        int[] totals = getTotals();
        int bestTotal = IntStream.of(totals).max().getAsInt();
        return IntStream.range(0, playerCount).filter(seat -> totals[seat] == bestTotal).toArray();
    }

    void addRound(int[] bids, int[] tricks) {
        if (isOver()) throw new IllegalArgumentException("The game is over.");
        pointsByRound.add(scoreRound(getHandSize(), bids, tricks));
    }

    void editRound(int index, int[] bids, int[] tricks) { pointsByRound.set(index, scoreRound(index + 1, bids, tricks)); }
    void undoRound() { pointsByRound.remove(pointsByRound.size() - 1); }

    private int[] scoreRound(int handSize, int[] bids, int[] tricks) {
        boolean isInRange = IntStream.concat(IntStream.of(bids), IntStream.of(tricks))
            .allMatch(count -> count >= 0 && count <= handSize);
        if (!isInRange || IntStream.of(tricks).sum() != handSize) {
            throw new IllegalArgumentException("These numbers do not fit hand size " + handSize + ".");
        }
        return IntStream.range(0, playerCount)
            .map(seat -> bids[seat] == tricks[seat] ? 20 + 10 * tricks[seat] : -10 * Math.abs(bids[seat] - tricks[seat]))
            .toArray();
    }
}
