/** The kinds of race, as pages treat them. Other code asks a kind for a trait, and never for its name. */

/**
 * Where a trait is text, it is the key of a phrase.
 * @typedef {object} Kind
 * @property {"rematch" | "ghost" | "duel" | "board" | "event"} next What its result leads to.
 * @property {boolean} [isRoom] It has a host, and anyone with the link may sit down.
 * @property {boolean} [isCasual] Nothing is at stake in it.
 * @property {boolean} [isDaily]
 * @property {boolean} [isQueued] Its players have just asked for any rival, and so are ready.
 * @property {boolean} [offersRival] If it is called off, the queue is offered.
 * @property {string} [title]
 * @property {string} [called] Calls a player to it.
 * @property {string} [sealed] Why it has no replay yet.
 * @property {boolean} [hasBoard] Raced alone, its result can go on a board.
 * @property {Record<"alone" | "void" | "undealt", string> & { dealt?: string }} [apart] Set if its players race at different times.
 */

/** @type {Record<string, Kind>} */
const KINDS = {
  room: { next: "rematch", isRoom: true, hasBoard: true },
  queue: { next: "rematch", isQueued: true, offersRival: true },
  challenge: { next: "rematch", offersRival: true, called: "challenge.called" },
  ghost: { next: "ghost", isCasual: true },
  tournament: { next: "event", called: "event.called" },
  daily: { next: "board", isDaily: true, title: "deal.daily", sealed: "deal.sealed", hasBoard: true },
  duel: {
    next: "duel",
    offersRival: true,
    title: "duel.title",
    sealed: "duel.sealed",
    hasBoard: true,
    apart: { alone: "duel.alone", void: "duel.void", undealt: "duel.undealt" },
  },
  league: {
    next: "event",
    title: "deal.league",
    sealed: "league.sealed",
    apart: { alone: "league.alone", dealt: "league.dealt", void: "league.void", undealt: "league.undealt" },
  },
};

/** @param {{ origin: string }} race */
export const kindOf = ({ origin }) => KINDS[origin];

/** A room for one. @param {{ origin: string, capacity: number }} race */
export const isAgainstTheClock = (race) => Boolean(kindOf(race).isRoom) && race.capacity === 1;
