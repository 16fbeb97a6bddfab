/** Keeping a topic's document up to date. */

/** @import { Update } from "./wire.d.ts" */

/** Returns a new document, and leaves the old one as it was. @param {Record<string, any>} old @param {Update} update */
export function updated(old, { anew, fields, merged = {}, spliced = {} }) {
  const next = { ...(anew ? {} : old), ...fields };
  for (const [name, items] of Object.entries(merged)) next[name] = { ...old[name], ...items };
  for (const [name, steps] of Object.entries(spliced))
    next[name] = steps.flatMap((step) => (Array.isArray(step) ? runOf(old[name], step) : [step]));
  return next;
}

/** @param {{ place: number }[]} rows @param {number[]} run */
function runOf(rows, [start, count, shift]) {
  const kept = rows.slice(start, start + count);
  return shift ? kept.map((row) => ({ ...row, place: row.place + shift })) : kept;
}
