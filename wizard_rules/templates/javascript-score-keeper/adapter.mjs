// Connects a score keeper to wizard-rules. Report only what it keeps or computes itself.
import { driveSheet, serve } from "./wizard-kit.mjs";
import * as app from "./stand-in-reducer.mts"; // import your reducer or store in its place

function scoreSheet({ players, entries }) {
  let game = app.newGame(players); // seats and rounds count from 0
  const dispatch = (action) => (game = app.reducer(game, action)); // an ignored action counts as refused
  return driveSheet(entries, {
    // Leave out what it does not have. Only `totals` is required.
    state: () => ({ totals: app.totals(game), size: app.handSize(game), dealer: app.dealer(game),
      over: app.isOver(game), winners: app.leaders(game) }),
    addRound: (bids, tricks) => dispatch({ type: "add", bids, tricks }),
    editRound: (index, bids, tricks) => dispatch({ type: "edit", index, bids, tricks }),
    undoRound: () => dispatch({ type: "undo" }),
  });
}

const can = ["refuse", "edit", "undo"]; // remove what it does not do
serve({ name: "stand-in (not your engine)", can, scoreSheet });
