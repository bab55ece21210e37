// Answers the pages and the popup. It keeps nothing in memory: the browser stops it when idle.

import { registerSearxng } from "./searxng.js";
import { callServer, ServerError } from "./server.js";
import { forgetTab, readFilter, writeFilter } from "./settings.js";

const WIDGET_STYLES = ["shared/theme.css", "shared/controls.css", "content/widgets.css"];

/**
 * @type {{[Type in keyof BackgroundRequests]: (
 *   request: Parameters<BackgroundRequests[Type]>[0],
 *   senderTabId: number,
 * ) => Promise<ReturnType<BackgroundRequests[Type]>>}}
 */
const handlers = {
  async getFilter({ tabId }, senderTabId) {
    const filter = await readFilter(tabId ?? senderTabId);
    // Pages of results ask whenever they load or the filter changes, so the badge follows both.
    if (tabId === undefined) await showBadge(senderTabId, filter);
    return filter;
  },

  async setFilter({ tabId, change }, senderTabId) {
    await writeFilter(tabId ?? senderTabId, change);
    await tellTabs("filterChanged");
  },

  async annotate({ records }) {
    const wholePage = records.some(({ html }) => html);
    const { results } = await callServer("POST", "/annotate", {
      body: { results: records },
      wholePage,
    });
    return results;
  },

  save: ({ record }) => callServer("POST", "/pages", { body: record, wholePage: true }),

  async corrections(page) {
    return (await callServer("GET", `/corrections?${new URLSearchParams(page)}`)).corrections;
  },

  async correct({ target, genres }) {
    await callServer("PUT", "/corrections", { body: { ...target, genres } });
    await tellTabs("tagsChanged");
  },

  async uncorrect({ target: { url = "", site = "" } }) {
    await callServer("DELETE", `/corrections?${new URLSearchParams({ url, site })}`);
    await tellTabs("tagsChanged");
  },

  genres: async () => (await callServer("GET", "/genres")).genres,

  health: () => callServer("GET", "/health"),

  // Handed over as text, so that no file of the extension need be open to web pages.
  async styles() {
    const sheets = WIDGET_STYLES.map(async (path) => (await fetch(`/${path}`)).text());
    return (await Promise.all(sheets)).join("\n");
  },

  async settingsChanged() {
    await registerSearxng();
    await tellTabs("tagsChanged");
  },
};

/** @param {TabRequest} request */
async function tellTabs(request) {
  for (const { id } of await chrome.tabs.query({})) {
    // Most tabs have no content script to answer, and a frozen one answers when it wakes.
    if (id !== undefined) chrome.tabs.sendMessage(id, request).catch(() => {});
  }
}

/**
 * @param {number} tabId
 * @param {Filter} filter
 */
async function showBadge(tabId, { enabled, only, excluded }) {
  const filtering = enabled && only.length + excluded.length > 0;
  const state = filtering ? ": a filter is on" : enabled ? "" : " is off";
  await Promise.all([
    chrome.action.setBadgeText({ tabId, text: filtering ? "on" : "" }),
    chrome.action.setBadgeBackgroundColor({ tabId, color: "#ffc857" }),
    chrome.action.setTitle({ tabId, title: `Genresift${state}` }),
  ]);
}

chrome.runtime.onMessage.addListener(({ type, request }, sender, respond) => {
  const handler = handlers[/** @type {keyof BackgroundRequests} */ (type)];
  handler(request, sender.tab?.id ?? chrome.tabs.TAB_ID_NONE).then(
    (answer) => respond({ answer }),
    (error) => {
      const kind = error instanceof ServerError ? error.kind : "refused";
      respond({ problem: { kind, message: error.message } });
    },
  );
  return true;
});
chrome.tabs.onRemoved.addListener(forgetTab);
// An update drops the scripts that were registered.
chrome.runtime.onInstalled.addListener(registerSearxng);
