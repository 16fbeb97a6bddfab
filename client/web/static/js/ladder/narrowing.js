import { boot } from "../site/boot.js";
import { me } from "../site/player.js";
import { t } from "../site/text.js";
import { h } from "../site/ui/dom.js";

/** Links between this page's board of everyone, and of those whom the player follows. */
export function narrowing() {
  const link = (/** @type {boolean} */ isNarrowed) => {
    const address = new URL(location.href);
    if (isNarrowed) address.searchParams.set("following", "true");
    else address.searchParams.delete("following");
    const marks = { href: address.href, "aria-current": isNarrowed === boot.is_narrowed && "true" };
    return h("a", marks, t(isNarrowed ? "ladder.followed" : "ladder.everyone"));
  };
  return me && h("nav", { class: "tabs", "aria-label": t("ladder.whom") }, link(false), link(true));
}
