// The filter's controls, which the bar and the popup share.
/* exported genrePill, powerSwitch, modeChoice, filterStatus, filterActions */

/** @typedef {(change: Partial<Filter>) => void} ChangeFilter */

/**
 * Two toggles in one pill: show only this genre in the tab, or hide it everywhere.
 * @param {string} genre
 * @param {number | undefined} count
 * @param {Filter} filter
 * @param {ChangeFilter} change
 */
function genrePill(genre, count, filter, change) {
  const label = genreLabel(genre);
  const only = filter.only.includes(genre);
  const excluded = !only && filter.excluded.includes(genre);
  const others = (/** @type {string[]} */ genres) => genres.filter((other) => other !== genre);
  const onlyButton = element(
    "button",
    {
      class: "only",
      "data-key": `only ${genre}`,
      "aria-pressed": only,
      "aria-label": `Only ${label}${count === undefined ? "" : `, ${plural(count, "result")}`}`,
      title: only ? `Stop showing only ${label}` : `Show only ${label} in this tab`,
      click: () => change({ only: only ? others(filter.only) : [...filter.only, genre] }),
    },
    element("span", { class: "name" }, label),
    count !== undefined && element("span", { class: "count" }, `${count}`),
  );
  const excludeButton = element(
    "button",
    {
      class: "exclude",
      "data-key": `exclude ${genre}`,
      "aria-pressed": excluded,
      "aria-label": `Always hide ${label}`,
      title: excluded ? `Stop hiding ${label}` : `Always hide ${label}`,
      click: () =>
        change({
          only: others(filter.only),
          excluded: [...others(filter.excluded), ...(excluded ? [] : [genre])],
        }),
    },
    icon("never"),
  );
  return inGenreColour(genre, element("span", { class: "pill" }, onlyButton, excludeButton));
}

/**
 * @param {Filter} filter
 * @param {ChangeFilter} change
 */
function powerSwitch({ enabled }, change) {
  return element("button", {
    class: "switch",
    role: "switch",
    "data-key": "power",
    "aria-checked": enabled,
    "aria-label": "Genresift",
    title: `Turn Genresift ${enabled ? "off" : "on"}`,
    click: () => change({ enabled: !enabled }),
  });
}

/**
 * @param {Filter} filter
 * @param {ChangeFilter} change
 */
function modeChoice(filter, change) {
  /** @type {(mode: Filter["mode"], label: string) => HTMLElement} */
  const choice = (mode, label) =>
    element(
      "button",
      { "data-key": mode, "aria-pressed": filter.mode === mode, click: () => change({ mode }) },
      label,
    );
  return element(
    "span",
    { class: "segments", role: "group", "aria-label": "What to do with filtered results" },
    choice("hide", "Hide"),
    choice("dim", "Dim"),
  );
}

/**
 * What the filter did, in a sentence; empty if it did nothing worth a line.
 * @param {Summary} summary
 * @param {Filter} filter
 */
function filterStatus({ total, counts, filtered, relaxed, revealed }, { only, mode }) {
  if (relaxed) {
    const wanted = new Intl.ListFormat("en", { type: "disjunction" }).format(only.map(genreLabel));
    const absent = only.length > 0 && !counts.some(([genre]) => only.includes(genre));
    return absent
      ? `No result here is ${wanted}, so all are shown.`
      : "Your hidden genres would leave nothing, so all results are shown.";
  }
  if (filtered === 0) return only.length > 0 ? "Nothing to hide here." : "";
  const done = mode === "dim" || revealed ? "dimmed" : "hidden";
  return `${filtered} of ${plural(total, "result")} ${done}.`;
}

/**
 * The ways out of what `filterStatus` reports.
 * @param {Summary} summary
 * @param {Filter} filter
 * @param {ChangeFilter} change
 * @param {(request: TabRequest) => void} tell
 */
function filterActions(summary, filter, change, tell) {
  /** @type {(key: string, label: string, click: () => void) => HTMLElement} */
  const action = (key, label, click) =>
    element("button", { class: "link", "data-key": key, click }, label);
  const canReveal = summary.filtered > 0 && filter.mode === "hide";
  const revealLabel = summary.revealed ? "Hide again" : "Show hidden";
  return [
    canReveal && action("reveal", revealLabel, () => tell("toggleRevealed")),
    filter.only.length > 0 && action("clear", "Clear filter", () => change({ only: [] })),
    summary.offerNext && action("next", "Try the next page", () => tell("nextPage")),
  ];
}
