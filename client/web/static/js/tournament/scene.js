/** @import { Tournament } from "../net/wire.d.ts" */

/**
 * What the parts of a tournament's page are drawn from.
 * @typedef {object} Scene
 * @property {Tournament & { is_partial?: boolean }} event
 * @property {() => void} showAll Has a partial event loaded whole, and then redraws.
 * @property {boolean} isOrganiser
 * @property {(path: string, body?: object, method?: string) => Promise<void>} send Under the tournament's address.
 * @property {Record<string, number>} rounds The round that the reader has chosen in each section.
 * @property {{ name: string, pages: number }} finding Which matches the reader has asked for, where there are no rounds.
 * @property {() => void} redraw
 */

export {};
