import { t } from "../text.js";
import { h } from "../ui/dom.js";

/** Whether someone who is followed is online, or racing. @param {import("../../net/wire.d.ts").Followed} followed */
export function whereabouts({ online, racing, race }) {
  if (!racing) return h("small", { class: online ? "good" : "muted" }, t(online ? "people.online" : "people.offline"));
  const text = t("people.racing", { variant: t(`variant.${racing}_short`) });
  return h("small", { class: "good" }, race ? h("a", { href: `/watch/${race}` }, text) : text);
}
