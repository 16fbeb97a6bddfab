import { defineRoom, defineServer, Room } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const Seat = schema({ foundation: t.uint8() }, "Seat");
const Race = schema({ seats: t.map(Seat) }, "Race");

class RaceRoom extends Room {
  maxClients = 2;
  state = new Race();

  messages = {
    move: (client, { n, foundation }, request) => {
      if (n !== client.userData.n + 1) return request.reject("out of order");
      client.userData.n = n;
      this.state.seats.get(client.sessionId).foundation = foundation;
      return n;
    },
  };

  onJoin(client) {
    // Outside the shared state, so that a move which changes no progress sends no patch, as with Impatience.
    client.userData = { n: 0 };
    this.state.seats.set(client.sessionId, new Seat({ foundation: 0 }));
  }
}

const transport = new WebSocketTransport();
await defineServer({ transport, rooms: { race: defineRoom(RaceRoom) }, greet: false }).listen(0, "127.0.0.1");
console.log(`http://127.0.0.1:${transport.server.address().port}`);
