/** Building pages from elements and text nodes. No markup is ever parsed, so a name stays text. */

/** @typedef {Node | string | number | boolean | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Value */

const HANDLERS = /** @type {const} */ (["onclick", "onsubmit", "onchange", "oninput"]);

/**
 * An absent child keeps its place as empty text, so that its coming doesn't make `fill` replace those after it.
 * @param {Child[]} children @returns {Node[]}
 */
const nodesOf = (children) =>
  children
    .flat(2)
    .map((child) => (child instanceof Node ? child : new Text(typeof child === "boolean" ? "" : String(child ?? ""))));

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element @param {Record<string, Value>} attributes @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") Object.assign(element, { [name]: value });
    // The content security policy forbids the attribute, not the property.
    else if (name === "style") element.style.cssText = String(value);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, Value>} attributes @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, Value>} attributes @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} name */
export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#art-${name}` }));

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {() => void} act */
export const afterPaint = (act) => requestAnimationFrame(() => setTimeout(act));

/** Calls back on each event that some browser counts as the reader's own act. @param {() => void} act */
export function onGesture(act) {
  for (const type of ["mousedown", "touchend", "click", "keydown"]) addEventListener(type, act, { capture: true });
}

/**
 * Make an element hold these children, keeping the nodes that it has where it can: so focus, typing and a press
 * under way survive an update.
 * @param {Element} element @param {Child[]} children
 */
export function fill(element, ...children) {
  const wanted = nodesOf(children);
  const present = [...element.childNodes];
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) element.append(node);
    else if (old.nodeName !== node.nodeName || keyOf(old) !== keyOf(node)) old.replaceWith(node);
    else if (old instanceof Element) update(/** @type {HTMLElement} */ (old), /** @type {HTMLElement} */ (node));
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  });
  for (const surplus of present.slice(wanted.length)) surplus.remove();
}

/** An element is never turned into one with another `data-key`. @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/** @param {HTMLElement} old @param {HTMLElement} wanted */
function update(old, wanted) {
  for (const name of old.getAttributeNames()) {
    // An update must neither close a <details> that the reader has opened, nor free a button whose press is under way.
    if (!wanted.hasAttribute(name) && name !== "open" && name !== "aria-busy") old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) Object.assign(old, { [name]: wanted[name] });
  fill(old, ...wanted.childNodes);
}
