// What the extension remembers. Nothing is synced: the token and the filters stay in this browser.

/**
 * @typedef {object} Settings
 * @property {string} server Its address, without a final slash.
 * @property {string} token
 * @property {string[]} searxng The addresses of the user's SearXNG instances.
 */

/** An engine that is not in the manifest, so that only those who use it are asked for access. */
export const YAHOO_JAPAN = "https://search.yahoo.co.jp/*";

/** @type {Omit<Filter, keyof Choice>} */
const DEFAULT_FILTER = { enabled: true, mode: "hide", excluded: [], blocks: false };

/** @typedef {Pick<Filter, "only" | "without">} Choice The part of the filter that a tab has. */
const CHOICE = "choice ";

/** @returns {Promise<Settings>} */
export async function readSettings() {
  const setup = await readSetup();
  /** @type {Settings & {afterSetup: string}} */
  const stored = await chrome.storage.local.get({
    server: "",
    afterSetup: "",
    token: "",
    searxng: [],
  });
  const { server, afterSetup, token, searxng } = stored;
  // An address on this machine that was typed before the latest `genresift setup` is out of date.
  const holds = server && (afterSetup === setup.written || !isOnThisMachine(server));
  return { server: holds ? server : setup.address, token, searxng };
}

/**
 * `genresift setup` writes this file anew, also while the extension runs.
 * @returns {Promise<{address: string, written: string}>}
 */
export async function readSetup() {
  return (await fetch("/server.json", { cache: "no-store" })).json();
}

/** @param {string} address */
export function isOnThisMachine(address) {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(address).hostname);
}

/** @param {Partial<Settings>} change */
export async function writeSettings(change) {
  const dated = change.server ? { afterSetup: (await readSetup()).written } : {};
  await chrome.storage.local.set({ ...change, ...dated });
}

// Reads and changes of the filter take turns, so that the last click wins.
let writing = Promise.resolve();

/** @param {number} tabId */
export function readFilter(tabId) {
  const read = () => storedFilter(tabId);
  return writing.then(read, read);
}

/**
 * @param {number} tabId
 * @returns {Promise<Filter>}
 */
async function storedFilter(tabId) {
  const key = CHOICE + tabId;
  /** @type {typeof DEFAULT_FILTER} */
  const standing = await chrome.storage.local.get(DEFAULT_FILTER);
  /** @type {Record<string, Choice>} */
  const byTab = {
    ...(await chrome.storage.local.get(key)),
    ...(await chrome.storage.session.get(key)),
  };
  return { ...standing, ...(byTab[key] ?? { only: [], without: [] }) };
}

/**
 * @param {number} tabId
 * @param {Partial<Filter>} change
 */
export function writeFilter(tabId, { only, without, ...standing }) {
  const write = async () => {
    await chrome.storage.local.set(standing);
    if (!only && !without) return;
    const [before, { incognito }] = await Promise.all([
      storedFilter(tabId),
      chrome.tabs.get(tabId),
    ]);
    const choice = { only: only ?? before.only, without: without ?? before.without };
    // An update empties the session's storage, but a private window must leave nothing on disk.
    await chrome.storage[incognito ? "session" : "local"].set({ [CHOICE + tabId]: choice });
  };
  writing = writing.then(write, write);
  return writing;
}

/** @param {number} tabId */
export async function forgetTab(tabId) {
  await chrome.storage.local.remove(CHOICE + tabId);
  await chrome.storage.session.remove(CHOICE + tabId);
}

/** A browser that starts again gives the old numbers to new tabs. */
export async function forgetAllTabs() {
  const keys = Object.keys(await chrome.storage.local.get());
  await chrome.storage.local.remove(keys.filter((key) => key.startsWith(CHOICE)));
}

/**
 * The match pattern for everything under an address. Firefox's patterns cannot name a port.
 * @param {string} address
 */
export function patternFor(address) {
  const { protocol, hostname, pathname } = new URL(address);
  return `${protocol}//${hostname}${pathname.replace(/\/?$/, "/")}*`;
}
