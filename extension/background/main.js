// Answers the pages and the popup. It keeps nothing in memory: the browser stops it when idle.

import { registerAddedEngines } from "./added-engines.js";
import { showBadge } from "./badge.js";
import { callServer, ServerError } from "./server.js";
import { forgetAllTabs, forgetTab, readFilter, readSettings, writeFilter } from "./settings.js";

const WIDGET_STYLES = [
  "shared/theme.css",
  "shared/controls.css",
  "shared/editor.css",
  "content/widgets.css",
];

/**
 * @type {{[Type in keyof BackgroundRequests]: (
 *   request: Parameters<BackgroundRequests[Type]>[0],
 *   senderTabId: number,
 * ) => Promise<ReturnType<BackgroundRequests[Type]>>}}
 */
const handlers = {
  getFilter: ({ tabId }, senderTabId) => readFilter(tabId ?? senderTabId),

  async setFilter({ tabId, change }, senderTabId) {
    await writeFilter(tabId ?? senderTabId, change);
    await tellTabs("filterChanged");
  },

  pageChanged: ({ report }, senderTabId) => showBadge(senderTabId, report),

  async annotate({ records }, senderTabId) {
    const patient = records.some(({ html }) => html);
    /** @type {{results: Tagging[]}} */
    const { results } = await callServer("POST", "/annotate", {
      body: { results: records },
      patient,
    });
    if (results.some(({ blocked_by }) => blocked_by))
      await writeFilter(senderTabId, { blocks: true });
    return results;
  },

  block: (rule) => changeOnServer("PUT", "/blocks", rule),
  unblock: (rule) => changeOnServer("DELETE", "/blocks", rule),

  async savedPage(page) {
    try {
      const { saved, copies } = await callServer("GET", `/pages?${new URLSearchParams(page)}`);
      return { saved, hasCopy: copies.length > 0 };
    } catch (error) {
      if (error instanceof ServerError && error.status === 404) return null;
      throw error;
    }
  },

  save: ({ record }) => changeOnServer("POST", "/pages", record),
  forget: (page) => changeOnServer("DELETE", "/pages", page),

  async corrections(page) {
    return (await callServer("GET", `/corrections?${new URLSearchParams(page)}`)).corrections;
  },

  correct: (correction) => changeOnServer("PUT", "/corrections", correction),
  // The genres come along, so that the server refuses if the correction has changed meanwhile.
  uncorrect: (correction) => changeOnServer("DELETE", "/corrections", correction),

  async answers(target) {
    return (await callServer("GET", `/answers?${new URLSearchParams(target)}`)).answers;
  },

  answer: (answer) => changeOnServer("PUT", "/answers", answer),
  withdraw: (answer) => changeOnServer("DELETE", "/answers", answer),

  async catalogue() {
    const [{ genres }, { lenses }] = await Promise.all([
      callServer("GET", "/genres"),
      callServer("GET", "/lenses"),
    ]);
    return { genres, lenses };
  },

  addGenre: (genre) => callServer("POST", "/genres", { body: genre, patient: true }),

  saveLens: (lens) => changeOnServer("POST", "/lenses", lens),

  async openServerPage({ path }) {
    await chrome.tabs.create({ url: (await readSettings()).server + path });
  },

  health: () => callServer("GET", "/health"),

  // Handed over as text, so that no file of the extension need be open to web pages.
  async styles() {
    const sheets = WIDGET_STYLES.map(async (path) => (await fetch(`/${path}`)).text());
    return (await Promise.all(sheets)).join("\n");
  },

  async settingsChanged() {
    await registerAddedEngines();
    await tellTabs("tagsChanged");
  },
};

/**
 * Change something on the server, and have every tab ask for its tags again.
 * @param {"POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {object} fields
 */
async function changeOnServer(method, path, fields) {
  const answer = await (method === "DELETE"
    ? callServer(method, `${path}?${new URLSearchParams(Object.entries(fields))}`, {
        patient: true,
      })
    : callServer(method, path, { body: fields, patient: true }));
  await tellTabs("tagsChanged");
  return answer;
}

/** @param {TabRequest} request */
async function tellTabs(request) {
  for (const { id } of await chrome.tabs.query({})) {
    // Most tabs have no content script to answer, and a frozen one answers when it wakes.
    if (id !== undefined) chrome.tabs.sendMessage(id, request).catch(() => {});
  }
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
chrome.permissions.onAdded.addListener(registerAddedEngines);
chrome.tabs.onRemoved.addListener(forgetTab);
chrome.runtime.onStartup.addListener(async () => {
  await forgetAllTabs();
  await tellTabs("filterChanged");
});
chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  // An update drops the scripts that were registered.
  await registerAddedEngines();
  if (reason === "update") return;
  await forgetAllTabs();
  if (reason === "install") await chrome.tabs.create({ url: "/welcome/welcome.html" });
});
