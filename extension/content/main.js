// Listens for whatever can change the results, their tags or the filter.

const SCAN_DELAY_MS = 50;

// Firefox runs an updated extension in open pages, where the old one has left its widgets.
for (const leftover of document.querySelectorAll("[data-genresift]")) leftover.remove();

const resultsPage = new ResultsPage();

let scanPending = false;
function scanSoon() {
  if (scanPending) return;
  scanPending = true;
  setTimeout(() => {
    scanPending = false;
    resultsPage.refresh().catch(ignoreIfOrphaned);
  }, SCAN_DELAY_MS);
}

chrome.runtime.onMessage.addListener((request, _sender, respond) => {
  resultsPage.handle(request).then(respond, () => respond());
  return true;
});

// Engines add results, reuse their elements for other results, and switch theme by a class.
new MutationObserver(scanSoon).observe(document, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["href"],
});
for (const node of [document.documentElement, document.body]) {
  new MutationObserver(scanSoon).observe(node, { attributes: true });
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", scanSoon);
// The user may be back from starting the server.
addEventListener("focus", ({ isTrusted }) => isTrusted && resultsPage.tell("report"));
// A page restored by the Back button has missed every change since it was left.
addEventListener("pageshow", ({ persisted, isTrusted }) => {
  if (!persisted || !isTrusted) return;
  resultsPage.tell("filterChanged");
  resultsPage.tell("tagsChanged");
});
resultsPage.tell("report");
