/** Keeping a tournament's document up to date. Of a large one, that is an excerpt until the reader wants more. */

import { connectedAs, follow, listen } from "../site/connection.js";

/** @import { OwnRows, Player } from "../net/wire.d.ts" */
/** @typedef {import("./scene.js").Scene["event"]} Event */

/** An answer over HTTP can be ahead of the socket. If that lasts longer than this, the server has gone back. */
const LONGEST_LEAD_MS = 5000;

/**
 * Calls `show` with each newer document.
 * @param {Event} first
 * @param {(event: Event) => void} show
 * @param {(isConnected: boolean) => void} connected
 */
export function followEvent(first, show, connected) {
  /** @type {Event | null} */
  let shared = null;
  /** @type {OwnRows | null} */
  let own = null;
  /** @type {(() => void) | null} */
  let stopOwn = null;
  let shown = first;
  let isWide = false;
  let leadTimer = 0;

  /** @param {Event} event */
  function display(event) {
    clearTimeout(leadTimer);
    leadTimer = 0;
    shown = event;
    show(event);
  }

  /** What the socket has said, once that is all that the page needs. */
  const heard = () => (shared?.is_partial && connectedAs ? own && withOwnRows(shared, own) : shared);

  function displayHeard() {
    const event = heard();
    if (!event) return;
    if (event.version >= shown.version) display(event);
    else leadTimer ||= setTimeout(() => display(heard() ?? shown), LONGEST_LEAD_MS);
  }

  /** @param {OwnRows} rows */
  function hearOwn(rows) {
    own = rows;
    displayHeard();
  }

  function followOwn() {
    stopOwn?.();
    own = null;
    stopOwn = follow(`my_rows:${first.id}`, hearOwn);
  }

  /** @param {Event & { racers?: Player[] }} event */
  function hear({ racers = [], ...event }) {
    connected(true);
    shared = { ...event, players: { ...event.players, ...Object.fromEntries(racers.map((it) => [it.id, it])) } };
    if (event.is_partial && !stopOwn) followOwn();
    displayHeard();
  }

  const stopExcerpt = follow(`excerpt:${first.id}`, hear);
  listen({
    // It may be another player's socket now.
    opened() {
      own = null;
    },
    lost() {
      shared = null;
      connected(false);
    },
  });

  return {
    /** Follows the whole tournament from now on. */
    widen() {
      if (isWide || !shown.is_partial) return;
      isWide = true;
      stopExcerpt();
      stopOwn?.();
      follow(`tournament:${first.id}`, hear);
    },

    /** Takes a document that came over HTTP. @param {Event} answer */
    take(answer) {
      if (answer.version <= shown.version || (answer.is_partial && isWide && !shown.is_partial)) return;
      // The player's own rows have no version, so they are read anew, to be no older than the answer.
      if (stopOwn && !isWide) followOwn();
      display(answer);
      displayHeard();
    },
  };
}

/** @param {Event} event @param {OwnRows} own @returns {Event} */
function withOwnRows(event, own) {
  /** @template {{ player: string }} Row @param {Row[]} rows @param {Row[]} more */
  const including = (rows, more) => [...rows, ...more.filter((row) => !rows.some((it) => it.player === row.player))];
  const matches = new Map([...own.matches, ...event.matches].map((match) => [match.id, match]));
  return {
    ...event,
    entrants: including(event.entrants, own.entrants),
    standings: including(event.standings, own.standings),
    matches: [...matches.values()].sort((one, other) => Number(one.id) - Number(other.id)),
    players: { ...own.players, ...event.players },
  };
}
