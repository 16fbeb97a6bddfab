/** What the server put in the page. */

import { byId } from "./dom.js";

export const boot = JSON.parse(byId("boot").textContent ?? "");
