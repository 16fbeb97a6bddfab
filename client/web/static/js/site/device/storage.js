/** Browser storage, which a private mode may refuse. Nothing kept here is needed to play. */

/** @param {() => Storage} storage */
const keptIn = (storage) => ({
  /** @param {string} key */
  get(key) {
    try {
      return storage().getItem(key);
    } catch {
      return null;
    }
  },
  keys() {
    try {
      return Object.keys(storage());
    } catch {
      return [];
    }
  },
  /** @param {string} key @param {string | null} value */
  set(key, value) {
    try {
      if (value === null) storage().removeItem(key);
      else storage().setItem(key, value);
    } catch {}
  },
});

export const thisTab = keptIn(() => sessionStorage);
export const thisBrowser = keptIn(() => localStorage);
