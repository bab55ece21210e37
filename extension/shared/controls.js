// The filter's controls and its status, which the bar and the popup share.
/* exported genrePill, powerSwitch, modeChoice, resultsStatus, findingStatus, findingAction,
   filterActions, filterWords, isFiltering, hiddenGenres, withKnownGenres, linkButton */

/** @typedef {(change: Partial<Filter>) => void} ChangeFilter */
/** @typedef {(request: TabRequest) => void} TellPage */

/** @param {Filter} filter */
function isFiltering({ enabled, only, without, excluded }) {
  return enabled && only.length + without.length + excluded.length > 0;
}

/**
 * Asking for a genre in one tab outweighs a standing exclusion of it.
 * @param {Filter} filter
 */
function hiddenGenres({ only, without, excluded }) {
  return [...new Set([...without, ...excluded])].filter((genre) => !only.includes(genre));
}

/**
 * A genre that has been removed filters nothing. Until the server has answered, all may exist.
 * @param {Filter} filter
 * @returns {Filter}
 */
function withKnownGenres(filter) {
  if (catalogue.genres.length === 0) return filter;
  const [only, without, excluded] = [filter.only, filter.without, filter.excluded].map((genres) =>
    genres.filter(genreNamed),
  );
  return { ...filter, only, without, excluded };
}

/**
 * Such as "only Forum; hiding Shopping".
 * @param {Filter} filter
 * @param {(genre: string) => boolean} [worthNaming]
 */
function filterWords(filter, worthNaming = () => true) {
  return Object.entries({ only: filter.only, hiding: hiddenGenres(filter) })
    .map(([word, genres]) => [word, genres.filter(worthNaming).map(genreLabel).join(", ")])
    .filter(([, labels]) => labels)
    .map((words) => words.join(" "))
    .join("; ");
}

/**
 * @param {string} key
 * @param {string} label
 * @param {() => unknown} click
 */
function linkButton(key, label, click) {
  return element("button", { type: "button", class: "link", "data-key": key, click }, label);
}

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
  const excluded = hiddenGenres(filter).includes(genre);
  const others = (/** @type {string[]} */ genres) => genres.filter((other) => other !== genre);
  const onlyButton = element(
    "button",
    {
      class: "only",
      "data-key": `only ${genre}`,
      "aria-pressed": only,
      "aria-label": `Only ${label}${count === undefined ? "" : `, ${plural(count, "result")}`}`,
      title: only ? `Stop showing only ${label}` : `Show only ${label} in this tab`,
      click: () =>
        change({
          only: only ? others(filter.only) : [...filter.only, genre],
          without: others(filter.without),
        }),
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
          without: others(filter.without),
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
function filterStatus({ total, counts, filtered, relaxed, revealed }, filter) {
  const { only, without, mode } = filter;
  if (relaxed) {
    const wanted = new Intl.ListFormat("en", { type: "disjunction" }).format(only.map(genreLabel));
    const cause = counts.some(([genre]) => only.includes(genre))
      ? `You hide every ${wanted} result here for another genre`
      : `No result here is ${wanted}`;
    return `${cause}, so all are shown${filtered > 0 ? ` but the ${filtered} that you hide` : ""}.`;
  }
  if (filtered === 0) return only.length + without.length > 0 ? "Nothing to hide here." : "";
  const done = mode === "dim" || revealed ? "dimmed" : "hidden";
  return `${filtered} of ${plural(total, "result")} ${done}.`;
}

/**
 * The ways out of what `filterStatus` reports.
 * @param {Summary} summary
 * @param {Filter} filter
 * @param {ChangeFilter} change
 * @param {TellPage} tell
 */
function filterActions({ filtered, revealed }, { mode, only, without }, change, tell) {
  const revealLabel = revealed ? "Hide again" : "Show hidden";
  return [
    filtered > 0 &&
      mode === "hide" &&
      linkButton("reveal", revealLabel, () => tell("toggleRevealed")),
    only.length + without.length > 0 &&
      linkButton("clear", "Clear filter", () => change({ only: [], without: [] })),
  ];
}

/** @param {PageReport} report */
function resultsStatus(report) {
  return `${filterStatus(report.summary, report.filter)} ${findingStatus(report)}`.trim();
}

/** @param {PageReport} report */
function findingStatus({ engine, summary: { finding, matching } }) {
  if (!finding) return "";
  const { state, pages } = finding;
  const found = pages > 0 ? `Found ${matching || "none"} in ${pages + 1} pages.` : "";
  const outcome = {
    ready: "",
    reading: "Reading the next page…",
    exhausted: "There are no more.",
    botCheck: `Stopped: ${engine} wants to check that you are not a robot.`,
    unknownLayout: "Stopped: the next page has no results that Genresift can read.",
    noAnswer: `Stopped: ${engine} did not give the next page.`,
  }[state];
  return `${found} ${outcome}`.trim();
}

/**
 * All have one key, so that the keyboard's focus stays as one gives way to the next.
 * @param {Summary} summary
 * @param {TellPage} tell
 */
function findingAction({ finding }, tell) {
  if (!finding || finding.state === "exhausted") return undefined;
  const { state, link } = finding;
  if (state === "reading") return linkButton("find", "Stop", () => tell("stopFinding"));
  if (state === "ready") {
    const title = "Bring the matching results from the next pages into this one";
    const click = () => tell("findMore");
    return element("button", { class: "find", "data-key": "find", title, click }, "Find more");
  }
  if (link === "") return linkButton("find", "Reload the page", () => tell("nextPage"));
  if (!link) return linkButton("find", "Open the next page", () => tell("nextPage"));
  return element("a", { class: "link", "data-key": "find", href: link }, "Open the next page");
}
