// Keeps an engine's page in step with its results, their tags and the filter.
/* exported ResultsPage, watch */

const HYDRATION_DELAY_MS = 400;
const MAX_LOAD_WAIT_MS = 3000;
const FEW_RESULTS = 5;

class ResultsPage {
  #tags = new Tags();
  #marks = new Marks(this.#tags);
  /** @type {Filter | undefined} */
  #filter;
  /** @type {Bar | undefined} */
  #bar;
  /** @type {Finder | undefined} */
  #finder;
  /** @type {FoundList | undefined} */
  #found;
  #changes = 0;
  #revealed = false;
  /** The bar outlasts its own off switch, so that a slip can be undone on the spot. */
  #switchedOffHere = false;
  /** @type {string | undefined} */
  #lastReported;
  #hydrated = afterHydration();
  #engine;

  /** @param {() => Engine | undefined} engine Whose results the page shows at the moment. */
  constructor(engine) {
    this.#engine = engine;
  }

  /** Tag what is new and redraw. Says what the page now shows, if it is a page of results. */
  async refresh() {
    const engine = this.#engine();
    if (engine && !isOrphaned()) {
      this.#filter ??= await ask("getFilter", {});
      if (this.#filter.enabled) {
        Widget.styles ||= await ask("styles", {});
        const onPage = findResults(engine);
        const tagged = this.#tags.update([...onPage, ...(this.#finder?.besides(onPage) ?? [])]);
        if (engine.hydrates) await this.#hydrated;
        // What is known already need not wait for a slow server.
        this.#draw();
        await tagged;
      }
    }
    return this.#draw();
  }

  /** @param {TabRequest} request */
  async handle(request) {
    if (isOrphaned()) return this.#draw();
    const engine = this.#engine();
    // The popup may ask for a report before the news of its own change has come.
    if (request === "filterChanged" || request === "report") {
      const before = this.#changes;
      const stored = engine && (await ask("getFilter", {}));
      // A click meanwhile is newer, and its own news will follow.
      if (this.#changes === before) this.#adopt(stored);
      // The browser drops the badge of a page that is not showing, as this one may have been.
      this.#lastReported &&= "stale";
    }
    if (request === "toggleRevealed") this.#revealed = !this.#revealed;
    if (request === "findMore" && engine) this.#findMore(engine).catch(ignoreIfOrphaned);
    if (request === "stopFinding") this.#finder?.stop();
    if (request === "nextPage") this.#finder?.visitNextPage();
    if (request === "tagsChanged" || (request === "report" && this.#tags.problem)) {
      this.#tags.expire();
    }
    return this.refresh();
  }

  /** @type {TellPage} For requests whose answer nobody waits for. */
  tell = (request) => void this.handle(request).catch(ignoreIfOrphaned);

  /** @param {Engine} engine */
  #findMore(engine) {
    this.#finder ??= new Finder(engine, findResults(engine));
    return this.#finder.run(async () => (await this.refresh())?.summary.matching ?? 0);
  }

  /** @returns {PageReport | undefined} */
  #draw() {
    if (isOrphaned()) {
      this.#finder?.stop();
      this.#bar?.showUpdated();
      return undefined;
    }
    const engine = this.#engine();
    const onPage = engine ? findResults(engine) : [];
    if (!this.#finder?.isFor(onPage)) {
      this.#finder?.stop();
      this.#finder = undefined;
    }
    const report =
      engine && this.#filter
        ? this.#drawResults(engine, onPage, withKnownGenres(this.#filter))
        : this.#clear();
    const state = report && JSON.stringify(report);
    if (state !== this.#lastReported) ask("pageChanged", { report }).catch(ignoreIfOrphaned);
    this.#lastReported = state;
    return report;
  }

  #clear() {
    this.#marks.show([]);
    this.#bar?.host.remove();
    this.#found?.host.remove();
    return undefined;
  }

  /**
   * @param {Engine} engine
   * @param {Result[]} onPage
   * @param {Filter} filter
   */
  #drawResults(engine, onPage, filter) {
    const { problem } = this.#tags;
    const results = filter.enabled ? onPage : [];
    const blockOf = (/** @type {Result} */ result) => this.#tags.of(result)?.blocked_by;
    const blocked = results.flatMap((result) => {
      const block = blockOf(result);
      return block ? { ...block, url: result.record.url ?? "" } : [];
    });
    const filtering = isFiltering(filter) || blocked.length > 0;
    if (!filtering || problem) this.#finder?.stop();
    const unblocked = results.filter((result) => !blockOf(result));
    const besides = (filtering && this.#finder?.besides(onPage)) || [];
    const later = besides.filter((result) => this.#tags.of(result) && !blockOf(result));
    const genresOf = (/** @type {Result} */ result) => this.#tags.of(result)?.genres ?? [];
    const { filteredOut, broughtIn, ...outcome } = sift(
      unblocked.map(genresOf),
      later.map(genresOf),
      filter,
    );
    const filtered = unblocked.filter((_, position) => filteredOut[position]);
    const hidesAny = filtered.length + blocked.length > 0;
    const fewLeft = outcome.relaxed || (hidesAny && outcome.matching <= FEW_RESULTS);
    const finding = filtering ? this.#finding(engine, fewLeft) : undefined;
    // Or else the next site to be blocked would stay in sight.
    const revealed = (this.#revealed &&= hidesAny);
    /** @type {PageReport} */
    const report = {
      engine: engine.name,
      filter,
      summary: {
        ...outcome,
        total: onPage.length,
        filtered: filtered.length,
        blocked,
        revealed,
        finding,
      },
      botCheck: onPage.length === 0 && document.querySelector(BOT_CHECK) !== null,
      problem: problem && { kind: problem.kind, message: problem.message },
    };

    // Whoever counts on a filter must learn that it is not at work.
    const hasNews =
      outcome.counts.length + blocked.length > 0 || ((filtering || filter.blocks) && problem);
    if (onPage.length > 0 && (filter.enabled ? hasNews : this.#switchedOffHere)) {
      this.#bar ??= new Bar((change) => this.#change(change), this.tell);
      this.#bar.place(engine, onPage);
      this.#bar.show(report);
    } else {
      this.#bar?.host.remove();
    }
    const found = later.filter((_, position) => broughtIn[position]);
    if (found.length > 0) {
      this.#found ??= new FoundList(this.tell);
      this.#found.place(engine, onPage);
      this.#found.show(found, report);
    } else {
      this.#found?.host.remove();
    }
    this.#marks.show([...results, ...found], (result) => {
      if (blockOf(result)) return revealed ? "dim" : "hide";
      if (filtered.includes(result)) return revealed ? "dim" : filter.mode;
      return undefined;
    });
    return report;
  }

  /**
   * @param {Engine} engine
   * @param {boolean} fewLeft
   * @returns {Finding | undefined}
   */
  #finding(engine, fewLeft) {
    const finding = this.#finder?.finding;
    if (this.#tags.problem) return finding && { ...finding, state: "untagged" };
    return finding ?? (fewLeft && nextPage(engine) ? { state: "ready", pages: 0 } : undefined);
  }

  /** @param {Filter | undefined} filter */
  #adopt(filter) {
    const [before, after] = [this.#filter, filter].map((each) =>
      JSON.stringify([each?.mode, each?.only, each?.without, each?.excluded]),
    );
    if (before !== after) this.#revealed = false;
    this.#filter = filter;
  }

  /** @param {Partial<Filter>} change */
  #change(change) {
    this.#changes++;
    this.#switchedOffHere = change.enabled === false;
    this.#adopt(this.#filter && { ...this.#filter, ...change });
    this.#draw();
    ask("setFilter", { change }).catch(ignoreIfOrphaned);
  }
}

async function afterHydration() {
  if (document.readyState !== "complete") {
    await new Promise((resolve) => {
      addEventListener("load", resolve);
      setTimeout(resolve, MAX_LOAD_WAIT_MS);
    });
  }
  await pause(HYDRATION_DELAY_MS);
}

/** @param {unknown} error */
function ignoreIfOrphaned(error) {
  if (!isOrphaned()) throw error;
}

/**
 * Which results a filter keeps.
 * @param {string[][]} onPage Each result's genres. A result with none always stays.
 * @param {string[][]} later The same for results from later pages, which show only if they match.
 * @param {Filter} filter
 */
function sift(onPage, later, filter) {
  const { only } = filter;
  const hidden = hiddenGenres(filter);
  /** @param {string[]} genres */
  const allowed = (genres) => !genres.some((genre) => hidden.includes(genre));
  /** @param {string[]} genres */
  const matches = (genres) =>
    allowed(genres) && (only.length === 0 || genres.some((genre) => only.includes(genre)));

  const matching = [...onPage, ...later].filter(matches).length;
  // The tab's choice gives way to an empty page. What the user hides never does.
  const relaxed = only.length > 0 && matching === 0 && onPage.some(({ length }) => length > 0);
  const stays = relaxed ? allowed : matches;

  return {
    filteredOut: onPage.map((genres) => genres.length > 0 && !stays(genres)),
    broughtIn: later.map(matches),
    counts: countGenres([...onPage, ...later.filter(matches)], [...only, ...hidden]),
    matching,
    relaxed,
  };
}

/**
 * Count the genres that some result shows or the filter names, commonest first.
 * @param {string[][]} results
 * @param {string[]} named
 */
function countGenres(results, named) {
  const listed = new Set([...results.flatMap(shownGenres), ...named]);
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const genre of results.flat()) {
    if (listed.has(genre)) counts.set(genre, (counts.get(genre) ?? 0) + 1);
  }
  return [...counts].sort(([, first], [, second]) => second - first);
}

const MAX_BATCH = 200;

/** The taggings of the results on the page, each asked for once. */
class Tags {
  /** @type {Problem | undefined} Why the last request failed. */
  problem;
  /** @type {Map<string, Tagging>} */
  #taggings = new Map();
  /** @type {Set<string>} Includes failures, so that a busy page cannot hammer a dead server. */
  #asked = new Set();
  #queue = Promise.resolve();

  /** @param {Result} result */
  of(result) {
    const tagging = this.#taggings.get(result.key);
    return tagging?.error ? undefined : tagging;
  }

  /** Ask about everything again at the next update. The old tags stay until then. */
  expire() {
    this.#asked.clear();
  }

  /**
   * Ask about the results that are new. Requests take turns, so a late answer never replaces a
   * newer one.
   * @param {Result[]} results
   */
  update(results) {
    if (results.some(({ key }) => !this.#asked.has(key))) {
      const wanted = results.filter(({ key }) => !this.#asked.has(key) || !this.#taggings.has(key));
      this.#asked = new Set(results.map(({ key }) => key));
      this.#queue = this.#queue.then(() => this.#fetch(wanted));
    }
    return this.#queue;
  }

  /** @param {Result[]} results */
  async #fetch(results) {
    try {
      for (let start = 0; start < results.length; start += MAX_BATCH) {
        const batch = results.slice(start, start + MAX_BATCH);
        const [taggings] = await Promise.all([
          ask("annotate", { records: batch.map(({ record }) => record) }),
          loadCatalogue(),
        ]);
        batch.forEach(({ key }, position) => this.#taggings.set(key, taggings[position]));
      }
      this.problem = undefined;
    } catch (error) {
      this.problem = Problem.from(error);
    }
  }
}

const SCAN_DELAY_MS = 50;

/**
 * Listen for whatever can change the results, their tags or the filter.
 * @param {ResultsPage} page
 */
function watch(page) {
  let scanPending = false;
  function scanSoon() {
    if (scanPending) return;
    scanPending = true;
    setTimeout(() => {
      scanPending = false;
      page.refresh().catch(ignoreIfOrphaned);
    }, SCAN_DELAY_MS);
  }

  chrome.runtime.onMessage.addListener((request, _sender, respond) => {
    // The welcome page also overhears what is meant for the background script.
    if (typeof request !== "string") return false;
    page.handle(/** @type {TabRequest} */ (request)).then(respond, () => respond());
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
  // The user may be back from starting the server, or from changing genres or lenses there.
  addEventListener("focus", ({ isTrusted }) => isTrusted && page.tell("tagsChanged"));
  // A page restored by the Back button has missed every change since it was left.
  addEventListener("pageshow", ({ persisted, isTrusted }) => {
    if (!persisted || !isTrusted) return;
    page.tell("filterChanged");
    page.tell("tagsChanged");
  });
  // Chromium loads a search out of sight while it is being typed.
  document.addEventListener("prerenderingchange", () => page.tell("filterChanged"));
  page.tell("report");
}
