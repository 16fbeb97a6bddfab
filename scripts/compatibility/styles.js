/** Finds the features that a style sheet uses. What is inside `@supports` is the author's business. */

import { readFileSync } from "node:fs";
import { parse, walk } from "css-tree";
import { data } from "./support.js";

const { properties, selectors, types, "at-rules": atRules } = data.css;

/** The data files a function under its type, such as `color`, or by itself. */
const functionNamed = (name) =>
  types[name] ??
  Object.values(types).find((type) => type[name])?.[name] ??
  types.gradient[name] ??
  properties["grid-template-columns"][name];

function unitNamed(unit) {
  const size = { d: "dynamic", l: "large", s: "small" }[unit.match(/^([dls])v/)?.[1]];
  if (size) return types.length[`viewport_percentage_units_${size}`];
  return types.length[unit.startsWith("cq") ? "container_query_length_units" : unit];
}

/** `around` has the nearest rule, block, declaration and function that the node is in. */
function featureOf(node, around) {
  switch (node.type) {
    case "Atrule":
      return [`@${node.name}`, around.rule ? selectors.nesting : atRules[node.name]];
    case "Rule":
      return ["nesting", around.rule && selectors.nesting];
    case "Raw":
      return ["nesting", !around.declaration && node.value.includes("{") && selectors.nesting];
    case "Feature":
      return [`(${node.name})`, atRules.media[node.name]];
    case "PseudoClassSelector":
    case "PseudoElementSelector":
      return [`:${node.name}`, selectors[node.name]];
    case "Function":
      return [`${node.name}()`, functionNamed(node.name)];
    case "Dimension":
      return [node.unit, unitNamed(node.unit)];
    case "Declaration": {
      const prefixed = `-webkit-${node.property}`;
      const hasTwin = around.block?.children.some(({ property }) => property === prefixed);
      return [node.property, properties[node.property], hasTwin ? "-webkit-" : undefined];
    }
    case "Identifier": {
      const { property } = around.declaration ?? {};
      if (node.name === "from") return ["a relative colour", types.color[around.function?.name]?.relative_syntax];
      return [`${property}: ${node.name}`, properties[property]?.[node.name]];
    }
    default:
      return [];
  }
}

export function usedByStyles(paths) {
  const uses = [];
  for (const path of paths) {
    const sheet = parse(readFileSync(path, "utf8"), { positions: true, parseCustomProperty: true });
    walk(sheet, function (node) {
      if (node.type === "Atrule" && node.name === "supports") return walk.skip;
      const [name, feature, prefix] = featureOf(node, this);
      if (feature) uses.push({ path, line: node.loc.start.line, name, feature, prefix });
    });
  }
  return uses;
}
