// Reading the organic results off an engine's page. Links are decoded, never followed.
/* exported findResults, identityOf */

/**
 * @typedef {object} Result
 * @property {Element} node
 * @property {Element[]} parts Everything to hide in order to hide it.
 * @property {Element | undefined} snippetNode
 * @property {string} url Empty where the engine hides it.
 * @property {string} href Where the engine's own link leads.
 * @property {PageRecord} record
 * @property {string} key The same for results that read the same.
 */

const MAX_TEXT_LENGTH = 2000;

/**
 * @param {Engine} engine
 * @param {Document} page This one, or a later page of the same engine.
 * @returns {Result[]}
 */
function findResults(engine, page = document) {
  /** @type {Map<HTMLAnchorElement, Element>} */
  const byLink = new Map();
  for (const node of page.querySelectorAll(engine.result)) {
    const link = node.querySelector(engine.link);
    if (!(link instanceof HTMLAnchorElement) || (engine.skip && link.closest(engine.skip)))
      continue;
    // Of nested boxes around one link, the innermost comes last and stays.
    byLink.set(link, node);
  }
  const nodes = [...byLink.values()];
  return [...byLink].map(([link, node]) => {
    const inner = nodes.filter((other) => other !== node && node.contains(other));
    const parts = engine.rows
      ? rowsFrom(node, engine.result)
      : around(inner, wrapperOf(node, engine));
    return readResult(node, parts, link, engine);
  });
}

/**
 * The same for one page, however its snippet is cut.
 * @param {Result} result
 */
function identityOf({ url, record }) {
  return url || `${record.url} ${record.title}`;
}

/**
 * @param {Element} node
 * @param {Element[]} parts
 * @param {HTMLAnchorElement} link
 * @param {Engine} engine
 * @returns {Result}
 */
function readResult(node, parts, link, engine) {
  /** @param {string} [selector] */
  const find = (selector) =>
    selector
      ? parts.flatMap((part) =>
          part.matches(selector) ? part : (part.querySelector(selector) ?? []),
        )[0]
      : undefined;
  const snippetNode = find(engine.snippet);
  const url = unwrapLink(link.href, engine.redirect);
  const record = {
    url: url || guessAddress(textOf(find(engine.breadcrumb)), textOf(find(engine.siteName))),
    title: textOf(find(engine.title) ?? link),
    // Links in a snippet are the engine's own words, such as "Read more".
    snippet: textOf(snippetNode, "a"),
  };
  return { node, parts, snippetNode, url, href: link.href, record, key: JSON.stringify(record) };
}

/**
 * The pieces of a box that hold none of its sub-results, which are filtered on their own.
 * @param {Element[]} subResults
 * @param {Element} box
 * @returns {Element[]}
 */
function around(subResults, box) {
  if (subResults.includes(box) || box.hasAttribute("data-genresift")) return [];
  if (!subResults.some((result) => box.contains(result))) return [box];
  return [...box.children].flatMap((child) => around(subResults, child));
}

/**
 * @param {Element} node
 * @param {Engine} engine
 */
function wrapperOf(node, { wrapper, result }) {
  const box = wrapper && node.closest(wrapper);
  return box && box.querySelectorAll(result).length === 1 ? box : node;
}

/**
 * @param {Element} first
 * @param {string} startOfNext
 */
function rowsFrom(first, startOfNext) {
  const rows = [first];
  let row = first.nextElementSibling;
  for (; row && !row.matches(`${startOfNext}, :has(form)`); row = row.nextElementSibling)
    rows.push(row);
  return rows;
}

/**
 * @param {Element | undefined} node
 * @param {string[]} skippedTags
 */
function textOf(node, ...skippedTags) {
  const skipped = ["style", "script", ...skippedTags];
  /** @type {(child: Node) => string} */
  const read = (child) => {
    if (child instanceof Text) return child.data;
    if (child !== node && skipped.includes(child.nodeName.toLowerCase())) return "";
    return [...child.childNodes].map(read).join("");
  };
  return node ? read(node).replace(/\s+/g, " ").trim().slice(0, MAX_TEXT_LENGTH) : "";
}

// For these sites Google shows a count of comments or views where the breadcrumb would be.
const HOSTS_BY_SITE_NAME = new Map([
  ["Facebook", "www.facebook.com"],
  ["Instagram", "www.instagram.com"],
  ["LinkedIn", "www.linkedin.com"],
  ["Medium", "medium.com"],
  ["Quora", "www.quora.com"],
  ["Reddit", "www.reddit.com"],
  ["Stack Overflow", "stackoverflow.com"],
  ["TikTok", "www.tiktok.com"],
  ["X", "x.com"],
  ["YouTube", "www.youtube.com"],
]);

/**
 * The web address behind a link, without its fragment; empty if the engine hides it.
 * @param {string} href
 * @param {Redirect} [redirect]
 */
function unwrapLink(href, redirect) {
  try {
    let url = new URL(href);
    if (redirect?.address.test(url.hostname + url.pathname)) {
      const target = redirect.target.exec(url.pathname + url.search)?.[1] ?? "";
      url = new URL(redirect.base64 ? decodeBase64(target) : decodeURIComponent(target));
    }
    url.hash = "";
    return /^https?:$/.test(url.protocol) ? url.href : "";
  } catch {
    return "";
  }
}

/** @param {string} text In the URL-safe alphabet. */
function decodeBase64(text) {
  const bytes = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

/**
 * A stand-in for a hidden address, from "https://example.com › poems › au..." or the site's name;
 * empty if neither gives a host. It ends in "/…" so that it is never taken for a real page.
 * @param {string} breadcrumb
 * @param {string} siteName
 */
function guessAddress(breadcrumb, siteName) {
  const [start = "", ...crumbs] = breadcrumb.split("›").map((crumb) => crumb.trim());
  const shown = /^(https?:\/\/)?((?:[\p{L}\d-]+\.)+\p{L}[\p{L}\d-]+)(?:\/\S*)?$/u.exec(start);
  const host = shown?.[2] ?? HOSTS_BY_SITE_NAME.get(siteName.replace(/\s*·.*/, ""));
  if (!host || !URL.canParse(`https://${host}`)) return "";
  const subreddit = /^Reddit\s*·\s*(r)\/(\w+)/.exec(siteName)?.slice(1);
  const path = (subreddit ?? crumbs)
    .filter((crumb) => crumb && !/(\.\.\.|…)$/.test(crumb))
    .map((crumb) => crumb.toLowerCase().replace(/[^\p{L}\d_.@]+/gu, "-"));
  return [(shown?.[1] ?? "https://") + host, ...path, "…"].join("/");
}
