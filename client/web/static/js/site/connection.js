/** The page's one socket. It carries the topics that the page follows, and a player's inbox and seek. */

import { Socket } from "../net/socket.js";
import { updated } from "../net/updates.js";

/** @import { Listener } from "../net/socket.js" */
/** @import { ToSeeker } from "../net/wire.d.ts" */

/** @typedef {{ show: (document: any) => void, refused?: (code: string) => void }} Follower */
/** @typedef {{ followers: Set<Follower>, building: Record<string, any>, whole: object | null }} Topic */

const OWN_TOPIC = /^(me$|my_)/;

/** @type {Map<string, Topic>} */
const topics = new Map();
/** @type {Set<Partial<Listener<ToSeeker>>>} */
const listeners = new Set();
/** @type {Socket<ToSeeker> | null} */
let socket = null;
let isOpen = false;
let isFirstTry = false;
/** Whose socket it is, and whose it should be. @type {string | null} */
export let connectedAs = null;
/** @type {string | null} */
let wanted = null;

/** @param {string | null} player The id of the player whose cookie this browser has. */
export function connectAs(player) {
  wanted = player;
  // A browser logs a socket that is closed before it has opened, so the change waits for that.
  if (socket && (player === connectedAs || isFirstTry)) return;
  socket?.close();
  [connectedAs, isOpen, isFirstTry] = [player, false, true];
  const mine = new Socket(player ? "/ws/lobby" : "/ws/topics", {
    opened() {
      if (!settle(mine)) return;
      isOpen = true;
      for (const label of topics.keys()) askFor(label);
      for (const listener of [...listeners]) listener.opened?.();
    },
    lost() {
      isOpen = false;
      if (settle(mine)) for (const listener of [...listeners]) listener.lost?.();
    },
    closed(code) {
      [socket, isOpen, isFirstTry] = [null, false, false];
      if (player) connectAs(null);
      for (const listener of [...listeners]) listener.closed?.(code);
    },
    heard,
  });
  socket = mine;
}

/** Returns whether that socket is still the page's. @param {Socket<ToSeeker>} tried */
function settle(tried) {
  isFirstTry = false;
  connectAs(wanted);
  return socket === tried;
}

/** @param {ToSeeker} message */
function heard(message) {
  if ((message.t !== "update" && message.t !== "error") || !message.topic) {
    for (const listener of [...listeners]) listener.heard?.(message);
    return;
  }
  const [label, topic] = [message.topic, topics.get(message.topic)];
  if (!topic) return;
  if (message.t === "error") {
    if (message.retry_after_s) setTimeout(askFor, message.retry_after_s * 1000, label);
    else for (const { refused } of [...topic.followers]) refused?.(message.code);
  } else if (message.anew || Object.keys(topic.building).length) {
    // Otherwise it is left over from when the page last followed this topic.
    topic.building = updated(topic.building, message);
    if (message.more) return;
    topic.whole = topic.building;
    for (const { show } of [...topic.followers]) show(topic.whole);
  }
}

/** @param {string} label */
function askFor(label) {
  if (topics.has(label) && (connectedAs || !OWN_TOPIC.test(label))) send({ t: "follow", topic: label });
}

/** Does nothing while there is no connection. @param {{ t: string } & Record<string, unknown>} message */
export const send = (message) => isOpen && socket?.send(message);

/** `opened` is called at once if the socket is open. Returns the way to stop. @param {Partial<Listener<ToSeeker>>} listener */
export function listen(listener) {
  listeners.add(listener);
  if (isOpen) listener.opened?.();
  return () => void listeners.delete(listener);
}

/**
 * Calls `show` with a topic's document and after each change, but never before this returns. Returns the way to stop.
 * @param {string} label Such as `tv` or `race:ID`. The server's `web/topics.py` lists them.
 * @param {Follower["show"]} show @param {Follower["refused"]} [refused]
 */
export function follow(label, show, refused) {
  const follower = { show, refused };
  const known = topics.get(label);
  const topic = known ?? { followers: new Set(), building: {}, whole: null };
  topic.followers.add(follower);
  topics.set(label, topic);
  if (topic.whole) queueMicrotask(() => topic.followers.has(follower) && show(topic.whole));
  if (!socket) connectAs(wanted);
  else if (!known) askFor(label);
  return () => {
    if (!topic.followers.delete(follower) || topic.followers.size) return;
    topics.delete(label);
    send({ t: "unfollow", topic: label });
  };
}

/** A topic's document as it is now, or null if it is refused. @param {string} label @returns {Promise<any>} */
export const readOnce = (label) =>
  new Promise((resolve) => {
    const finish = (/** @type {unknown} */ document) => {
      stop();
      resolve(document);
    };
    const stop = follow(label, finish, () => finish(null));
  });

/** For a page that shows more than the topic holds, and so must ask again. @param {string} label @param {() => unknown} changed */
export function whenChanged(label, changed) {
  let last = "";
  return follow(label, (document) => {
    const [before, now] = [last, JSON.stringify(document)];
    last = now;
    if (before && before !== now) changed();
  });
}
