// Keeps an engine's page in step with its results, their tags and the filter.
/* exported ResultsPage, ignoreIfOrphaned */

const HYDRATION_DELAY_MS = 400;
const MAX_LOAD_WAIT_MS = 3000;

class ResultsPage {
  #tags = new Tags();
  /** @type {Filter | undefined} */
  #filter;
  /** @type {Bar | undefined} */
  #bar;
  /** @type {Map<Element, Chips>} */
  #chips = new Map();
  /** @type {Result[]} */
  #marked = [];
  #revealed = false;
  /** The bar outlasts its own off switch, so that a slip can be undone on the spot. */
  #switchedOffHere = false;
  #hydrated = afterHydration();

  /** Tag what is new and redraw. Says what the page now shows, if it is a page of results. */
  async refresh() {
    const engine = currentEngine();
    if (engine) {
      this.#filter ??= await ask("getFilter", {});
      if (this.#filter.enabled) {
        Widget.styles ||= await ask("styles", {});
        const tagged = this.#tags.update(findResults(engine));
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
    const engine = currentEngine();
    if (request === "filterChanged") {
      this.#filter = engine && (await ask("getFilter", {}));
      this.#revealed = false;
    }
    if (request === "toggleRevealed") this.#revealed = !this.#revealed;
    if (request === "nextPage" && engine) nextControl(engine)?.click();
    if (request === "tagsChanged") this.#tags.expire();
    if (request === "report" && this.#tags.problem) this.#tags.expire();
    return this.refresh();
  }

  /** @param {TabRequest} request One whose answer nobody waits for. */
  tell(request) {
    this.handle(request).catch(ignoreIfOrphaned);
  }

  /** @returns {PageReport | undefined} */
  #draw() {
    const engine = currentEngine();
    const filter = this.#filter;
    if (!engine || !filter) {
      this.#mark([], [], "");
      this.#bar?.host.remove();
      return undefined;
    }
    const found = findResults(engine);
    const results = filter.enabled ? found : [];
    const genres = results.map((result) => this.#tags.of(result)?.genres ?? []);
    const { filteredOut, counts, relaxed, fewLeft } = sift(genres, filter);
    const summary = {
      total: results.length,
      counts,
      filtered: filteredOut.filter(Boolean).length,
      relaxed,
      revealed: this.#revealed,
      offerNext: fewLeft && nextControl(engine) !== null,
    };
    if (found.length > 0 && (filter.enabled ? counts.length > 0 : this.#switchedOffHere)) {
      this.#bar ??= new Bar(
        (change) => this.#change(change),
        (request) => this.tell(request),
      );
      this.#bar.place(engine, found);
      this.#bar.show(summary, filter);
    } else {
      this.#bar?.host.remove();
    }
    this.#mark(results, filteredOut, this.#revealed ? "dim" : filter.mode);
    const { problem } = this.#tags;
    return {
      engine: engine.name,
      summary,
      problem: problem && { kind: problem.kind, message: problem.message },
    };
  }

  /**
   * Give these results their attributes and chips, and take them from any others.
   * @param {Result[]} results
   * @param {boolean[]} filteredOut
   * @param {string} mode
   */
  #mark(results, filteredOut, mode) {
    const current = new Set(results.flatMap(({ node, parts }) => [node, ...parts]));
    for (const old of this.#marked.flatMap(({ node, parts }) => [node, ...parts])) {
      if (current.has(old)) continue;
      for (const name of ["url", "genres", "filtered"]) setData(old, name, undefined);
      this.#removeChips(old);
    }
    this.#marked = results;
    results.forEach((result, position) => {
      const { node, parts, url } = result;
      const tagging = this.#tags.of(result);
      setData(node, "url", url);
      setData(node, "genres", tagging?.genres.map((name) => name.replace(/\s+/g, "-")).join(" "));
      for (const part of parts) setData(part, "filtered", filteredOut[position] ? mode : undefined);
      if (!tagging) return this.#removeChips(node);
      const chips = this.#chips.get(node) ?? new Chips();
      this.#chips.set(node, chips);
      chips.show(result, tagging, this.#tags.genres);
    });
  }

  /** @param {Element} node */
  #removeChips(node) {
    this.#chips.get(node)?.host.remove();
    this.#chips.delete(node);
  }

  /** @param {Partial<Filter>} change */
  #change(change) {
    this.#switchedOffHere = change.enabled === false;
    this.#filter &&= { ...this.#filter, ...change };
    this.#draw();
    ask("setFilter", { change }).catch(ignoreIfOrphaned);
  }
}

/**
 * @param {Element} node
 * @param {string} name
 * @param {string | undefined} value
 */
function setData(node, name, value) {
  const attribute = `data-genresift-${name}`;
  if (value === undefined) node.removeAttribute(attribute);
  else if (node.getAttribute(attribute) !== value) node.setAttribute(attribute, value);
}

/**
 * @param {Engine} engine
 * @returns {HTMLElement | null}
 */
function nextControl(engine) {
  return document.querySelector(engine.next);
}

async function afterHydration() {
  if (document.readyState !== "complete") {
    await new Promise((resolve) => {
      addEventListener("load", resolve);
      setTimeout(resolve, MAX_LOAD_WAIT_MS);
    });
  }
  await new Promise((resolve) => setTimeout(resolve, HYDRATION_DELAY_MS));
}

/**
 * Once the extension is updated or removed, the scripts left in open pages can reach nothing.
 * @param {unknown} error
 */
function ignoreIfOrphaned(error) {
  if (chrome.runtime?.id) throw error;
}
