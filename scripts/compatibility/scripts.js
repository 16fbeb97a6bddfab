/** Finds the built-ins that modules use. TypeScript says whose member a name is. New syntax is left to `tsc`. */

import { readFileSync } from "node:fs";
import { SyntaxKind } from "typescript/ast";
import { API } from "typescript/sync";
import { data } from "./support.js";

const { builtins } = data.javascript;

/** Where the data has the members of a type that TypeScript names otherwise. */
const ALIASES = { IteratorObject: "Iterator", ReadonlyArray: "Array", ReadonlySet: "Set", Uint8Array: "TypedArray" };

const memberOf = (owner, name) =>
  owner?.[name] ?? owner?.[`${name}_static`] ?? owner?.[name.replace(/^on(.+)/, "$1_event")];

function ownerNamed(type = "") {
  const name = type.replace(/Constructor$/, "");
  return builtins[ALIASES[name] ?? name] ?? builtins.Intl[name] ?? data.api[name];
}

function featureOf(node, symbol, checker) {
  const { name } = symbol;
  const owner = symbol.getParent()?.name;
  if (!owner) return [name, builtins[name] ?? data.api[name] ?? memberOf(data.api.Window, name)];
  // The data has no mixins, such as `ParentNode`. It lists their members under each type that has them.
  const { expression } = node.parent;
  const type = expression && checker.getTypeAtLocation(expression)?.getNonNullableType().getSymbol()?.name;
  const owners = [owner, type, expression?.text, ...(ownerNamed(owner) ? [] : ["HTMLElement", "Element"])];
  const found = owners.find((each) => memberOf(ownerNamed(each), name));
  return [`${found?.replace(/Constructor$/, "")}.${name}`, memberOf(ownerNamed(found), name)];
}

function namesIn(node, found = []) {
  if (node.kind === SyntaxKind.Identifier) found.push(node);
  node.forEachChild((child) => void namesIn(child, found));
  return found;
}

const isBuiltIn = (symbol) => symbol?.declarations.some(({ path }) => /\/lib\.[\w.]+\.d\.ts$/.test(path));

export function usedByScripts(paths) {
  const api = new API();
  const { config } = api.readConfigFile(new URL("../../tsconfig.json", import.meta.url).pathname);
  const { options } = api.parseJsonConfigFileContent(
    { compilerOptions: { ...config.compilerOptions, lib: ["esnext", "dom", "dom.iterable"] }, files: paths },
    { configDirectory: process.cwd() },
  );
  const program = api.createProgram(paths, options);
  const { checker } = program.getProject();
  const uses = paths.flatMap((path) => {
    const text = readFileSync(path, "utf8");
    const names = namesIn(program.getSourceFile(path));
    return checker.getSymbolAtLocation(names).flatMap((symbol, index) => {
      if (!isBuiltIn(symbol)) return [];
      const [name, feature] = featureOf(names[index], symbol, checker);
      return { path, line: text.slice(0, names[index].end).split("\n").length, name, feature };
    });
  });
  api.close();
  return uses;
}
