// The bar above the results: the genres present, the lenses, the filter, and what it did.
/* exported Bar */

// All that lies above the screen's lower edge, however far it has been scrolled.
const ABOVE_THE_FOLD = { rootMargin: "1000000px 10000px -40px" };

class Bar extends Widget {
  #drawn = "";
  #content = element("section", { class: "bar", "aria-label": "Genre filter" });
  // Screen readers announce changes only in a live region that stays in the page.
  #announcement = element("div", { class: "unseen", role: "status" });
  /** Stands in for the bar while an engine's own answer pushes that off the screen. */
  #reminder = element("aside", { class: "reminder", "aria-label": "Filter", popover: "manual" });
  #belowTheFold = false;
  #lenses;
  #change;
  #tell;

  /**
   * @param {ChangeFilter} change
   * @param {TellPage} tell
   */
  constructor(change, tell) {
    super("bar");
    this.#change = change;
    this.#tell = tell;
    this.#lenses = new LensPicker(change);
    this.root.append(this.#content, this.#announcement, this.#reminder);
    new IntersectionObserver((entries) => {
      this.#belowTheFold = !entries[entries.length - 1].isIntersecting;
      this.#toggleReminder();
    }, ABOVE_THE_FOLD).observe(this.host);
  }

  /**
   * @param {Engine} engine
   * @param {Result[]} results
   */
  place({ bar: [ancestor, position] }, results) {
    const [first] = results;
    this.blendWith(first);
    if (this.host.isConnected && precedes(this.host, first.node)) return;
    const anchor = first.node.closest(ancestor);
    if (anchor) anchor.insertAdjacentElement(position, this.host);
    else (first.parts[0].contains(first.node) ? first.parts[0] : first.node).before(this.host);
    this.alignWith(results);
    this.#toggleReminder();
  }

  /** @param {PageReport} report */
  show(report) {
    if (this.#hasDrawn(report, catalogue)) return;
    const { summary, filter, problem } = report;
    const power = powerSwitch(filter, this.#change);
    if (!filter.enabled) {
      const off = "Genresift is off. Its toolbar button also turns it back on.";
      return this.#draw("", "", row(element("p", {}, off), power));
    }
    const retry = () => this.#tell("tagsChanged");
    if (problem && summary.counts.length + summary.blocked.length === 0) {
      const words = `${problem.message} Nothing is filtered.`;
      return this.#draw(words, words, row(notice(words, "Try again", retry), power));
    }

    const counts = new Map(summary.counts);
    for (const genre of filter.only) counts.set(genre, counts.get(genre) ?? 0);
    const pills = [...counts].map(([genre, count]) =>
      genrePill(genre, count, filter, this.#change),
    );
    const status = resultsStatus(report);
    const reminder = isFiltering(filter)
      ? `Filter: ${lensInUse(filter)?.name ?? filterWords(filter)}`
      : status || `Genresift has tagged ${plural(summary.total, "result")}.`;
    this.#draw(
      status,
      reminder,
      row(element("div", { class: "pills" }, ...pills, blockedPill(summary, this.#tell)), power),
      this.#lenses.view(filter),
      status &&
        element(
          "div",
          { class: "status" },
          element("span", { "aria-hidden": true }, status),
          ...findingActions(summary, this.#tell),
          ...filterActions(summary, filter, this.#change, this.#tell),
          modeChoice(filter, this.#change),
        ),
      summary.revealed && this.#rules(summary.blocked),
      problem && notice(problem.message, "Try again", retry),
    );
  }

  /** @param {Summary["blocked"]} blocked */
  #rules(blocked) {
    const lines = blocked.map(({ url, ...block }) =>
      element("li", {}, `${blockReason(block)} `, unblockButton(block, url, this.host)),
    );
    const distinct = new Map(lines.map((line) => [line.lastElementChild?.ariaLabel, line]));
    const attributes = { class: "rules", "aria-label": "Rules that block results here" };
    return distinct.size > 0 && element("ul", attributes, ...distinct.values());
  }

  /** Controls that can no longer store anything must not seem to. */
  showUpdated() {
    if (this.#hasDrawn(UPDATED)) return;
    const reload = notice(UPDATED.message, "Reload", () => location.reload());
    this.#draw(UPDATED.message, "", row(reload));
  }

  /** @param {unknown[]} inputs */
  #hasDrawn(...inputs) {
    const before = this.#drawn;
    this.#drawn = JSON.stringify(inputs);
    return this.#drawn === before;
  }

  /**
   * @param {string} announcement
   * @param {string} reminder Empty if there is nothing to remind of.
   * @param {Child[]} content
   */
  #draw(announcement, reminder, ...content) {
    this.#announcement.textContent = announcement;
    redraw(this.#content, ...content);
    const goThere = () => {
      this.host.scrollIntoView({ block: "center" });
      this.#content.querySelector("button")?.focus({ preventScroll: true });
    };
    const line = [
      icon("logo"),
      element("span", {}, reminder),
      linkButton("go", "Go to the results", goThere),
    ];
    redraw(this.#reminder, ...(reminder ? line : []));
    this.#toggleReminder();
  }

  #toggleReminder() {
    if (!this.host.isConnected) return;
    this.#reminder.togglePopover(this.#belowTheFold && this.#reminder.hasChildNodes());
  }
}

/** @param {Child[]} children */
function row(...children) {
  return element("div", { class: "bar-row" }, icon("logo"), ...children);
}

/**
 * @param {string} message
 * @param {string} remedy
 * @param {() => void} click
 */
function notice(message, remedy, click) {
  return element("p", { class: "trouble" }, `${message} `, linkButton("remedy", remedy, click));
}
