/** What a browser forgets of the solo game when its player goes. */

import { VARIANTS } from "../engine/variants.js";
import { me } from "../site/player.js";
import { allUnsent, keep } from "./saved.js";

/** The offline copy holds the player's name, and would play as them. Their unsent results wait for their next login. */
export async function forgetLogin() {
  keep("statistics", null);
  try {
    for (const name of await caches.keys()) await caches.delete(name);
  } catch {
    // Plain HTTP and private windows keep no copy.
  }
}

/** For a player who has been deleted. Other accounts' unsent results stay. */
export function forgetPlayer() {
  for (const variant of Object.keys(VARIANTS)) keep(variant, null);
  keep(
    "unsent",
    allUnsent().filter(({ account }) => account !== null && account !== me?.id),
  );
  return forgetLogin();
}
