// Building elements. Strings only ever become text nodes or attribute values.
/* exported byId, element, icon, redraw, plural, readable */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | undefined | ((event: Event) => unknown)>} attributes
 *   A function listens to the event of that name. False means absent, except to ARIA.
 * @param {Child[]} children
 */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (typeof value === "string") node.setAttribute(name, value);
    else if (value !== undefined && name.startsWith("aria-")) node.setAttribute(name, `${value}`);
    else if (value) node.setAttribute(name, "");
  }
  node.append(...present(children));
  return node;
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

const ICON_PATHS = {
  logo: "M2 3.5h12M4.5 8h7M7 12.5h2",
  never: "M8 2.75a5.25 5.25 0 1 0 0 10.5 5.25 5.25 0 0 0 0-10.5M4.3 4.3l7.4 7.4",
  away: "M2 8s2.2-3.8 6-3.8S14 8 14 8s-2.2 3.8-6 3.8S2 8 2 8M3.2 13l9.6-10",
  check: "M3 8.5l3.5 3.5L13 4.5",
};

/** @param {keyof typeof ICON_PATHS} name */
function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", `icon ${name}`);
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  const path = svg.appendChild(document.createElementNS(namespace, "path"));
  path.setAttribute("d", ICON_PATHS[name]);
  return svg;
}

/**
 * Replace the children. The keyboard's focus moves to the new control with the same `data-key`,
 * or else to the first one.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
function redraw(parent, ...children) {
  const focused = /** @type {Document | ShadowRoot} */ (parent.getRootNode()).activeElement;
  const key = focused && parent.contains(focused) ? focused.getAttribute("data-key") : null;
  parent.replaceChildren(...present(children));
  if (key === null) return;
  const control =
    parent.querySelector(`[data-key="${CSS.escape(key)}"]`) ?? parent.querySelector("[data-key]");
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
}

/**
 * @param {number} count
 * @param {string} noun
 */
function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} path Of an address, which may be wrongly encoded. */
function readable(path) {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** @param {string} id Of an element in one of the extension's own pages. */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
