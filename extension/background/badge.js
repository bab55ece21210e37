// The toolbar button says whether a filter is at work in a tab, or why nothing is.

/**
 * @param {number} tabId
 * @param {PageReport} [report]
 */
export async function showBadge(tabId, report) {
  const { text = "", colour = "#ffc857", title = "Genresift" } = report ? badgeFor(report) : {};
  await Promise.all([
    chrome.action.setBadgeText({ tabId, text }),
    chrome.action.setBadgeBackgroundColor({ tabId, color: colour }),
    chrome.action.setTitle({ tabId, title }),
  ]);
}

/**
 * @param {PageReport} report
 * @returns {{text?: string, colour?: string, title?: string}}
 */
function badgeFor({ filter: { enabled, only, without, excluded }, summary, problem }) {
  if (!enabled) return { title: "Genresift is off" };
  if (problem) return { text: "!", colour: "#b3261e", title: `${problem.message} Click for help.` };
  const filtering =
    summary.blocked.length > 0 ||
    (summary.counts.length > 0 && [only, without, excluded].flat().length > 0);
  return filtering ? { text: "on", title: "Genresift: a filter is on" } : {};
}
