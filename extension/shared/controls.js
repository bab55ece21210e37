// The filter's controls and its status, which the bar and the popup share.
/* exported genrePill, powerSwitch, modeChoice, resultsStatus, findingStatus, findingActions, blockedPill,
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
  const hidden = hiddenGenres(filter).includes(genre);
  const forGood = hidden && filter.excluded.includes(genre);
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
  const always = {
    class: "exclude",
    "aria-label": `Always hide ${label}`,
    title: forGood ? `Hidden in every search. Stop hiding ${label}` : `Always hide ${label}`,
    click: () =>
      change({
        only: others(filter.only),
        without: others(filter.without),
        excluded: [...others(filter.excluded), ...(forGood ? [] : [genre])],
      }),
  };
  const byLens = {
    class: "exclude by-lens",
    "aria-label": `Hide ${label} in this tab`,
    title: `Hidden by a lens, in this tab only. Show ${label}`,
    click: () => change({ without: others(filter.without) }),
  };
  const isByLens = hidden && !forGood;
  const excludeButton = element(
    "button",
    { ...(isByLens ? byLens : always), "data-key": `exclude ${genre}`, "aria-pressed": hidden },
    icon(isByLens ? "away" : "never"),
  );
  return inGenreColour(genre, element("span", { class: "pill" }, onlyButton, excludeButton));
}

/**
 * @param {Summary} summary
 * @param {TellPage} tell
 */
function blockedPill({ blocked: { length }, revealed }, tell) {
  const attributes = {
    class: "pill blocked",
    "data-key": "blocked",
    "aria-pressed": revealed,
    "aria-label": `Show blocked, ${plural(length, "result")}`,
    title: revealed ? "Hide them again" : "Show them, and the rules that block them",
    click: () => tell("toggleRevealed"),
  };
  const count = element("span", { class: "count" }, `${length}`);
  return length > 0 && element("button", attributes, "Blocked", count);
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
function filterStatus({ total, counts, filtered, blocked, relaxed, revealed }, filter) {
  const { only, without, mode } = filter;
  if (relaxed) {
    const wanted = new Intl.ListFormat("en", { type: "disjunction" }).format(only.map(genreLabel));
    const cause = counts.some(([genre]) => only.includes(genre))
      ? `You hide every ${wanted} result here for another genre`
      : `No result here is ${wanted}`;
    return `${cause}, so all${blocked.length > 0 ? " others" : ""} are shown${filtered > 0 ? ` but the ${filtered} that you hide` : ""}.`;
  }
  if (filtered === 0)
    return only.length + without.length > 0 && blocked.length === 0 ? "Nothing to hide here." : "";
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
function filterActions({ filtered, blocked, revealed }, { mode, only, without }, change, tell) {
  const revealLabel = revealed ? "Hide again" : "Show hidden";
  return [
    (blocked.length > 0 || (filtered > 0 && mode === "hide")) &&
      linkButton("reveal", revealLabel, () => tell("toggleRevealed")),
    only.length + without.length > 0 &&
      linkButton("clear", "Clear filter", () => change({ only: [], without: [] })),
  ];
}

/** @param {PageReport} report */
function resultsStatus(report) {
  const { summary, filter } = report;
  const blocked =
    summary.blocked.length > 0 && `${plural(summary.blocked.length, "result")} blocked.`;
  return [filterStatus(summary, filter), blocked, findingStatus(report)].filter(Boolean).join(" ");
}

/** @param {PageReport} report */
function findingStatus({ engine, summary: { finding, matching } }) {
  if (!finding) return "";
  const { state, pages } = finding;
  const found =
    pages > 0 && state !== "untagged" ? `Found ${matching || "none"} in ${pages + 1} pages.` : "";
  const outcome = {
    ready: "",
    reading: "Reading the next page…",
    exhausted: "There are no more.",
    botCheck: `Stopped: ${engine} wants to check that you are not a robot.`,
    redirected: `Stopped: ${engine} sent the request elsewhere, most likely to check that you are not a robot.`,
    untagged: "Stopped: the next pages cannot be tagged without the server.",
    unknownLayout: "Stopped: the next page has no results that Genresift can read.",
    noAnswer: `Stopped: ${engine} did not give the next page.`,
  }[state];
  return `${found} ${outcome}`.trim();
}

/**
 * The first always has one key, so that the keyboard's focus stays as one gives way to the next.
 * @param {Summary} summary
 * @param {TellPage} tell
 */
function findingActions({ finding }, tell) {
  if (!finding || finding.state === "exhausted" || finding.state === "untagged") return [];
  const { state, link } = finding;
  if (state === "reading") return [linkButton("find", "Stop", () => tell("stopFinding"))];
  const title = "Bring the matching results from the next pages into this one";
  const click = () => tell("findMore");
  const find = element("button", { class: "find", "data-key": "find", title, click }, "Find more");
  if (state === "ready") return [find];
  const label = link === "" ? "Reload the page" : "Open the next page";
  const open = link
    ? element("a", { class: "link", "data-key": "find", href: link }, label)
    : linkButton("find", label, () => tell("nextPage"));
  return state === "noAnswer" ? [find, open] : [open];
}
