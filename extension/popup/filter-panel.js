// The popup's view of the filter. Unlike the bar, it offers every genre.

export class FilterPanel {
  #unfolded = false;
  #lenses;
  #change;
  #tell;

  /**
   * @param {ChangeFilter} change
   * @param {TellPage} tell
   */
  constructor(change, tell) {
    this.#lenses = new LensPicker(change);
    this.#change = change;
    this.#tell = tell;
  }

  /** @param {PageReport} report */
  forResults(report) {
    const { engine, summary, filter } = report;
    const counts = new Map(summary.counts);
    const absent = genreNames().filter((name) => !counts.has(name));
    const status = resultsStatus(report);
    // A link would lead the popup there, and not the tab.
    const finding = summary.finding && {
      ...summary.finding,
      link: summary.finding.link && undefined,
    };
    return element(
      "section",
      {},
      this.#heading(`${plural(summary.total, "result")} on ${engine}`, filter),
      this.#pills([...counts.keys()], filter, counts, blockedPill(summary, this.#tell)),
      this.#lenses.view(filter),
      status
        ? element(
            "div",
            { class: "status" },
            element("span", {}, status),
            ...findingActions({ ...summary, finding }, this.#tell),
            ...filterActions(summary, filter, this.#change, this.#tell),
          )
        : hint(),
      this.#fold(
        "Other genres",
        filterWords(filter, (name) => absent.includes(name)),
        this.#pills(absent, filter),
      ),
    );
  }

  /** @param {Filter} filter */
  folded(filter) {
    const panel = element(
      "section",
      {},
      this.#heading("Filtered results", filter),
      this.#pills(genreNames(), filter),
      this.#lenses.view(filter),
      hint(),
    );
    return this.#fold("Filter for searches", filterWords(filter), panel);
  }

  /**
   * @param {string} text
   * @param {Filter} filter
   */
  #heading(text, filter) {
    return element(
      "div",
      { class: "spread" },
      element("h2", {}, text),
      modeChoice(filter, this.#change),
    );
  }

  /**
   * @param {string[]} names
   * @param {Filter} filter
   * @param {Map<string, number>} [counts]
   * @param {Child} [last]
   */
  #pills(names, filter, counts, last) {
    const pills = names.map((name) => genrePill(name, counts?.get(name), filter, this.#change));
    return element("div", { class: "pills" }, ...pills, last);
  }

  /**
   * @param {string} label
   * @param {string} inside What is chosen in there, so that no filter is out of sight.
   * @param {HTMLElement} content
   */
  #fold(label, inside, content) {
    /** @type {HTMLDetailsElement} */
    const details = element(
      "details",
      { open: this.#unfolded, toggle: () => (this.#unfolded = details.open) },
      element("summary", { "data-key": "fold" }, inside ? `${label}: ${inside}` : label),
      content,
    );
    return details;
  }
}

function genreNames() {
  return catalogue.genres.map(({ name }) => name);
}

function hint() {
  return element(
    "p",
    { class: "hint" },
    "Pick genres to see only those in this tab. ",
    icon("never"),
    " hides a genre in every search.",
  );
}
