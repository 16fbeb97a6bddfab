/**
 * Fails if a style sheet or a script in the given folder uses what a supported browser lacks. A file that copes without
 * a feature names it in a comment, as in `Optional: Intl.Segmenter, text-wrap.`
 */

import { readdirSync, readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { usedByScripts } from "./scripts.js";
import { usedByStyles } from "./styles.js";
import { lacking } from "./support.js";

/** A browser that lacks one of these has no use for it, or goes on to the next in the list. */
const HARMLESS = /^(:?-|cursor|resize|font-family: |Element\.oncontextmenu)/;

const folder = process.argv[2];
const paths = readdirSync(folder, { recursive: true }).map((path) => resolve(folder, path));
const ending = (extension) => paths.filter((path) => path.endsWith(extension));

const optionalIn = (path) =>
  [...readFileSync(path, "utf8").matchAll(/Optional: (.+?)\.\s/gs)].flatMap(([, names]) => names.split(/,[\s*]+/));

/** Naming a type covers its members, and naming a property its values. */
const isOptional = (name, path) => optionalIn(path).some((each) => [name, name.split(/\.|: /)[0]].includes(each));

for (const { path, line, name, feature, prefix } of [
  ...usedByStyles(ending(".css")),
  ...usedByScripts(ending(".js")),
]) {
  const browsers = lacking(feature, prefix, path);
  if (browsers.length === 0 || HARMLESS.test(name) || isOptional(name, path)) continue;
  console.error(`${relative(".", path)}:${line}: ${name} is missing from ${browsers.join(" and ")}`);
  process.exitCode = 1;
}
