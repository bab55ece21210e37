// The boxes that Genresift adds to an engine's page. Their shadow roots are closed, so the
// engine's scripts can neither read the evidence and corrections inside nor press the buttons.
/* exported Widget, precedes */

// Engines act on keys and clicks anywhere in a result: Enter opens it, a letter starts a search.
const PRIVATE_EVENTS = ["click", "auxclick", "mousedown", "mouseup", "pointerdown", "pointerup", "keydown", "keypress", "keyup"]; // prettier-ignore

const MAX_INSET = 32;

class Widget {
  static styles = "";

  /** @param {"bar" | "chips" | "editor" | "found" | "toast"} kind */
  constructor(kind) {
    // Not a custom element: a page could define its name first, and so reach the shadow root.
    this.host = element("div", { "data-genresift": kind });
    this.root = element("div", { class: `root ${kind}-root`, lang: "en" });
    const style = element("style");
    // Only text that is set this way is exempt from the page's content policy in Firefox.
    style.textContent = Widget.styles;
    this.host.attachShadow({ mode: "closed" }).append(style, this.root);
    for (const type of PRIVATE_EVENTS) {
      this.root.addEventListener(type, (event) => event.stopPropagation());
    }
  }

  /**
   * Take a result's typeface and its theme, which need not be the system's.
   * @param {{node: Element, snippetNode?: Element}} result
   */
  blendWith({ node, snippetNode = node }) {
    this.root.style.fontFamily = getComputedStyle(snippetNode).fontFamily;
    this.root.style.colorScheme = isOnDark(snippetNode) ? "dark" : "light";
  }

  /**
   * Engines pad their results by different amounts.
   * @param {Result[]} results
   */
  alignWith(results) {
    const text = results
      .map(({ node, snippetNode = node }) => snippetNode)
      .find((node) => node.checkVisibility());
    if (!text) return;
    const [outer, inner] = [this.host, text].map((node) => node.getBoundingClientRect());
    const rightToLeft = getComputedStyle(text).direction === "rtl";
    const inset = rightToLeft ? outer.right - inner.right : inner.left - outer.left;
    this.root.style.paddingInline = `${inset > 0 && inset <= MAX_INSET ? inset : 0}px`;
  }
}

/**
 * @param {Element} first
 * @param {Element} second
 */
function precedes(first, second) {
  return Boolean(first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** @param {Element} start */
function isOnDark(start) {
  for (let node = start.parentElement; node; node = node.parentElement) {
    const background = brightness(getComputedStyle(node).backgroundColor);
    if (background !== undefined) return background < 0.5;
  }
  return (brightness(getComputedStyle(document.body).color) ?? 0) > 0.5;
}

/**
 * From 0 to 1; undefined if the colour is mostly transparent or not given as RGB.
 * @param {string} colour
 */
function brightness(colour) {
  if (!colour.startsWith("rgb")) return undefined;
  const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  return alpha < 0.5 ? undefined : (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}
