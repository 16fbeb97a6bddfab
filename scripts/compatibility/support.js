/** The oldest browsers that the site supports, and what MDN's data says they lack. */

import data from "@mdn/browser-compat-data/forLegacyNode";

const OLDEST = { safari_ios: "16.4", firefox: "115", chrome: "103" };
/** Chromium 103 is in OBS 30, which shows only overlays. So of the style sheets, only theirs must suit it. */
const FOR_OBS = /(\.js|3-cards\.css|screen\.css)$/;

const isAtMost = (version, limit) =>
  /^≤?\d/.test(version) && version.replace("≤", "").localeCompare(limit, "en", { numeric: true }) <= 0;

function supports(browser, feature, prefix) {
  const version = OLDEST[browser];
  return [feature.__compat.support[browser] ?? []]
    .flat()
    .some(
      ({ version_added, version_removed, flags, alternative_name, prefix: needed }) =>
        isAtMost(version_added, version) &&
        !isAtMost(version_removed, version) &&
        !flags &&
        !alternative_name &&
        (!needed || needed === prefix),
    );
}

/** Names the browsers that lack a feature of the data. `prefix` is one that the source also gives it with. */
export const lacking = (feature, prefix, path) =>
  Object.keys(OLDEST)
    .filter((browser) => browser !== "chrome" || FOR_OBS.test(path))
    .filter((browser) => feature?.__compat && !supports(browser, feature, prefix))
    .map((browser) => `${data.browsers[browser].name} ${OLDEST[browser]}`);

export { data };
