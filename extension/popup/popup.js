// The toolbar popup: the filter on a page of results, and the page's own genres anywhere else.

import { readSettings } from "../background/settings.js";
import { FilterPanel } from "./filter-panel.js";
import { PagePanel } from "./page-panel.js";

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const tabId = tab.id ?? chrome.tabs.TAB_ID_NONE;
let filter = await ask("getFilter", { tabId });
/** @type {Genre[]} */
let genres = [];
/** @type {PageReport | undefined} */
let report;
/** @type {ProblemReport | undefined} */
let problem;
const filterPanel = new FilterPanel(change, tell);
const pagePanel = new PagePanel(tabId, draw);

async function load() {
  problem = undefined;
  try {
    if (filter.enabled) {
      [genres, report] = await Promise.all([ask("genres", {}), askTab("report")]);
      if (!report) await pagePanel.load();
    }
  } catch (error) {
    problem = Problem.from(error);
  }
  draw();
}

/**
 * @param {TabRequest} request
 * @returns {Promise<PageReport | undefined>} Nothing, unless the tab shows a search.
 */
function askTab(request) {
  return chrome.tabs.sendMessage(tabId, request).catch(() => undefined);
}

/** @param {TabRequest} request */
async function tell(request) {
  report = await askTab(request);
  if (request === "nextPage") close();
  draw();
}

/** @param {Partial<Filter>} change */
async function change(change) {
  filter = { ...filter, ...change };
  await ask("setFilter", { tabId, change });
  await (change.enabled ? load() : tell("filterChanged"));
}

function draw() {
  redraw(byId("power"), powerSwitch(filter, change));
  redraw(byId("main"), ...content());
  const status = report && filter.enabled ? filterStatus(report.summary, filter) : "";
  byId("announcement").textContent = status;
}

/** @returns {Child[]} */
function content() {
  if (!filter.enabled) {
    return [
      element("p", { class: "muted" }, "Genresift is off. Search pages are left as they are."),
    ];
  }
  const failure = problem ?? report?.problem;
  if (failure) {
    const retry = element(
      "button",
      { class: "button", "data-key": "retry", click: load },
      "Try again",
    );
    return [problemNotice(failure), element("div", {}, retry)];
  }
  if (!report) {
    return [pagePanel.view(genres), !pagePanel.editing && filterPanel.folded(filter, genres)];
  }
  if (report.summary.total === 0) {
    return [unrecognised(report.engine), filterPanel.folded(filter, genres)];
  }
  return [filterPanel.forResults(report, filter, genres)];
}

/** @param {string} engine */
function unrecognised(engine) {
  return element(
    "div",
    { class: "notice" },
    element("strong", {}, `No results recognised on this ${engine} page.`),
    element(
      "p",
      {},
      `If you can see some, ${engine} has changed its layout. The page is left as it is until an update of Genresift catches up.`,
    ),
  );
}

byId("options").addEventListener("click", () => chrome.runtime.openOptionsPage());
byId("search").addEventListener("click", async () => {
  await chrome.tabs.create({ url: (await readSettings()).server });
  close();
});
redraw(byId("power"), powerSwitch(filter, change));
await load();
