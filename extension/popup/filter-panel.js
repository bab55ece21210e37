// The popup's view of the filter. Unlike the bar, it offers every genre.

export class FilterPanel {
  #unfolded = false;
  #change;
  #tell;

  /**
   * @param {ChangeFilter} change
   * @param {(request: TabRequest) => void} tell
   */
  constructor(change, tell) {
    this.#change = change;
    this.#tell = tell;
  }

  /**
   * @param {PageReport} report
   * @param {Filter} filter
   * @param {Genre[]} genres
   */
  forResults({ engine, summary }, filter, genres) {
    const counts = new Map(summary.counts);
    const absent = namesOf(genres, filter).filter((name) => !counts.has(name));
    const status = filterStatus(summary, filter);
    return element(
      "section",
      {},
      this.#heading(`${plural(summary.total, "result")} on ${engine}`, filter),
      this.#pills([...counts.keys()], filter, counts),
      status
        ? element(
            "div",
            { class: "status" },
            element("span", {}, status),
            ...filterActions(summary, filter, this.#change, this.#tell),
          )
        : hint(),
      this.#fold("Other genres", chosen(absent, filter), this.#pills(absent, filter)),
    );
  }

  /**
   * @param {Filter} filter
   * @param {Genre[]} genres
   */
  folded(filter, genres) {
    const names = namesOf(genres, filter);
    const panel = element(
      "section",
      {},
      this.#heading("Filtered results", filter),
      this.#pills(names, filter),
      hint(),
    );
    return this.#fold("Filter for searches", chosen(names, filter), panel);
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
   */
  #pills(names, filter, counts) {
    const pills = names.map((name) => genrePill(name, counts?.get(name), filter, this.#change));
    return element("div", { class: "pills" }, ...pills);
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

/**
 * A filter may name genres of an earlier model, and must still be undoable.
 * @param {Genre[]} genres
 * @param {Filter} filter
 */
function namesOf(genres, { only, excluded }) {
  return [...new Set([...genres.map(({ name }) => name), ...only, ...excluded])];
}

/**
 * @param {string[]} names
 * @param {Filter} filter
 */
function chosen(names, { only, excluded }) {
  const wanted = names.filter((name) => only.includes(name));
  const hidden = names.filter((name) => excluded.includes(name) && !only.includes(name));
  return Object.entries({ only: wanted, hiding: hidden })
    .filter(([, group]) => group.length > 0)
    .map(([word, group]) => `${word} ${group.map(genreLabel).join(", ")}`)
    .join("; ");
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
