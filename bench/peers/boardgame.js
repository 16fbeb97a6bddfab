// The package has no exports map, so an ES module must name its files.
import { ActivePlayers, INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Origins, Server } from "boardgame.io/dist/cjs/server.js";

const race = {
  name: "race",
  setup: ({ ctx }) => ({ seats: ctx.playOrder.map(() => ({ n: 0, foundation: 0 })) }),
  turn: { activePlayers: ActivePlayers.ALL },
  // Its undo is refused while both players are active, and would keep a copy of the state for every move.
  disableUndo: true,
  moves: {
    move: {
      move: ({ G, playerID }, { n, foundation }) => {
        if (n !== G.seats[playerID].n + 1) return INVALID_MOVE;
        G.seats[playerID] = { n, foundation };
      },
      // Or a move that crossed the rival's would be dropped.
      ignoreStaleStateID: true,
    },
  },
};

// It has no setting for the host, but hands `port` to Node's listen() as it is.
const address = { host: "127.0.0.1", port: 0 };
const { appServer } = await Server({ games: [race], origins: [Origins.LOCALHOST] }).run({ port: address });
console.log(`http://127.0.0.1:${appServer.address().port}`);
