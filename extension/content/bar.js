// The bar above the results: the genres present, the filter, and what it did.
/* exported Bar */

const MAX_INSET = 32;

class Bar extends Widget {
  #drawn = "";
  #content = element("section", { class: "bar", "aria-label": "Genre filter" });
  // Screen readers announce changes only in a live region that stays in the page.
  #announcement = element("div", { class: "unseen", role: "status" });
  #change;
  #tell;

  /**
   * @param {ChangeFilter} change
   * @param {(request: TabRequest) => void} tell
   */
  constructor(change, tell) {
    super("bar");
    this.#change = change;
    this.#tell = tell;
    this.root.append(this.#content, this.#announcement);
  }

  /**
   * @param {Engine} engine
   * @param {Result[]} results
   */
  place({ bar: [ancestor, position] }, [first]) {
    this.blendWith(first);
    const follows =
      this.host.compareDocumentPosition(first.node) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (this.host.isConnected && follows) return;
    const anchor = first.node.closest(ancestor);
    if (anchor) anchor.insertAdjacentElement(position, this.host);
    else first.parts[0].before(this.host);
    this.#alignWith(first.snippetNode ?? first.node);
  }

  /**
   * Engines pad their results by different amounts.
   * @param {Element} text
   */
  #alignWith(text) {
    const [outer, inner] = [this.host, text].map((node) => node.getBoundingClientRect());
    const rightToLeft = getComputedStyle(text).direction === "rtl";
    const inset = rightToLeft ? outer.right - inner.right : inner.left - outer.left;
    this.root.style.paddingInline = `${inset > 0 && inset <= MAX_INSET ? inset : 0}px`;
  }

  /**
   * @param {Summary} summary
   * @param {Filter} filter
   */
  show(summary, filter) {
    const state = JSON.stringify([summary, filter]);
    if (state === this.#drawn) return;
    this.#drawn = state;

    const change = this.#change;
    const counts = new Map(summary.counts);
    for (const genre of filter.only) counts.set(genre, counts.get(genre) ?? 0);
    const pills = [...counts].map(([genre, count]) => genrePill(genre, count, filter, change));
    const status = filter.enabled ? filterStatus(summary, filter) : "";
    this.#announcement.textContent = status;
    redraw(
      this.#content,
      element(
        "div",
        { class: "bar-row" },
        icon("logo"),
        filter.enabled
          ? element("div", { class: "pills" }, ...pills)
          : element("p", {}, "Genresift is off. Its toolbar button also turns it back on."),
        powerSwitch(filter, change),
      ),
      status &&
        element(
          "div",
          { class: "status" },
          element("span", { "aria-hidden": true }, status),
          ...filterActions(summary, filter, change, this.#tell),
          modeChoice(filter, change),
        ),
    );
  }
}
