// The toolbar popup: the filter on a page of results, and the page's own genres anywhere else.

import { readSettings, YAHOO_JAPAN } from "../background/settings.js";
import { FilterPanel } from "./filter-panel.js";
import { PagePanel } from "./page-panel.js";

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const tabId = tab.id ?? chrome.tabs.TAB_ID_NONE;
let filter = await ask("getFilter", { tabId });
/** @type {PageReport | undefined} */
let report;
/** @type {ProblemReport | undefined} */
let problem;
/** The tab shows a search, but was open before this version was installed. */
let needsReload = false;
let needsAccess = false;
const checkingEngine = tab.url ? botCheckAt(tab.url)?.name : undefined;
let loading = true;
const filterPanel = new FilterPanel(change, tell);
const pagePanel = new PagePanel(tab, draw);

async function load() {
  loading = true;
  problem = undefined;
  try {
    if (filter.enabled) {
      const [answered] = await Promise.all([askTab("report"), loadCatalogue()]);
      needsReload = !answered && (await isEngine(tab.url));
      needsAccess =
        needsReload &&
        `${new URL(tab.url ?? "").origin}/*` === YAHOO_JAPAN &&
        !(await chrome.permissions.contains({ origins: [YAHOO_JAPAN] }));
      if (!report && !needsReload && !checkingEngine) await pagePanel.load();
    }
  } catch (error) {
    problem = Problem.from(error);
  }
  loading = false;
  draw();
}

/**
 * @param {TabRequest} request
 * @returns {Promise<boolean>} Whether a script of ours runs there.
 */
async function askTab(request) {
  try {
    report = await chrome.tabs.sendMessage(tabId, request);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} [url] */
async function isEngine(url) {
  if (!url) return false;
  const { searxng } = await readSettings();
  return engineAt(url) !== undefined || searxng.some((home) => url.startsWith(`${home}/search`));
}

/** @param {TabRequest} request */
async function tell(request) {
  await askTab(request);
  if (request === "nextPage") close();
  draw();
}

/** @param {Partial<Filter>} change */
async function change(change) {
  filter = { ...filter, ...change };
  loading ||= change.enabled === true;
  draw();
  await ask("setFilter", { tabId, change });
  if (change.enabled) await load();
}

function draw() {
  redraw(byId("power"), powerSwitch(filter, change));
  redraw(byId("main"), ...content());
  const status = report && filter.enabled ? resultsStatus(report) : "";
  byId("announcement").textContent = status;
}

/** @returns {Child[]} */
function content() {
  /** @param {string} text */
  const muted = (text) => [element("p", { class: "muted" }, text)];
  if (!filter.enabled) return muted("Genresift is off. Search pages are left as they are.");
  if (loading) return muted("Asking the server…");
  const failure = problem ?? report?.problem;
  if (failure) return [problemNotice(failure), button("Try again", load)];
  const folded = () => filterPanel.folded(withKnownGenres(filter));
  if (checkingEngine || report?.botCheck) {
    const heading = `${checkingEngine ?? report?.engine} wants to check that you are not a robot.`;
    return [explanation(heading, "Answer it, and the results will be tagged."), folded()];
  }
  if (report?.summary.total === 0) {
    const heading = `No results recognised on this ${report.engine} page.`;
    const cause = `If you can see some, ${report.engine} has changed its layout. The page is left as it is until an update of Genresift catches up.`;
    return [explanation(heading, cause), folded()];
  }
  if (report) return [filterPanel.forResults({ ...report, filter: withKnownGenres(filter) })];
  const reload = () => chrome.tabs.reload(tabId).then(close);
  if (needsAccess) {
    const allow = async () => {
      if (!(await chrome.permissions.request({ origins: [YAHOO_JAPAN] }))) return;
      await ask("settingsChanged", {});
      await reload();
    };
    const cause = "The browser will ask you to let it read the results on this site.";
    return [explanation("Genresift can work on Yahoo! JAPAN.", cause), button("Turn it on", allow)];
  }
  if (needsReload) {
    const cause =
      "It was open before Genresift was installed or updated. If a reload does not help, let Genresift run on this site in the browser’s settings.";
    return [explanation("This page needs reloading.", cause), button("Reload the page", reload)];
  }
  return [pagePanel.view(), !pagePanel.form && folded()];
}

/**
 * @param {string} heading
 * @param {string} text
 */
function explanation(heading, text) {
  return element(
    "div",
    { class: "notice" },
    element("strong", {}, heading),
    element("p", {}, text),
  );
}

/**
 * @param {string} label
 * @param {() => unknown} click
 */
function button(label, click) {
  return element(
    "div",
    {},
    element("button", { class: "button", "data-key": label, click }, label),
  );
}

// The page goes on changing: results arrive, and "Find more" reads on.
chrome.runtime.onMessage.addListener(({ type, request }, sender) => {
  if (type !== "pageChanged" || sender.tab?.id !== tabId || !request.report) return;
  report = request.report;
  draw();
});
byId("options").addEventListener("click", () => chrome.runtime.openOptionsPage());
for (const link of document.querySelectorAll("[data-path]")) {
  const path = link.getAttribute("data-path") ?? "";
  link.addEventListener("click", () => ask("openServerPage", { path }).then(close));
}
draw();
await load();
