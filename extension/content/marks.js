// What is put on each result: its attributes, which page.css acts on, and its chips.
/* exported Marks */

class Marks {
  /** @type {Map<Element, Chips>} */
  #chips = new Map();
  /** @type {Result[]} */
  #marked = [];
  #tags;

  /** @param {Tags} tags */
  constructor(tags) {
    this.#tags = tags;
  }

  /**
   * Mark these results, and clear any others.
   * @param {Result[]} results
   * @param {(result: Result) => Filter["mode"] | undefined} [modeOf] For those that are filtered.
   */
  show(results, modeOf) {
    const nodes = new Set(results.map(({ node }) => node));
    const parts = new Set(results.flatMap((result) => result.parts));
    for (const old of this.#marked) {
      for (const part of old.parts) if (!parts.has(part)) setData(part, "filtered", undefined);
      if (nodes.has(old.node)) continue;
      for (const name of ["url", "genres"]) setData(old.node, name, undefined);
      this.#removeChips(old.node);
    }
    this.#marked = results;
    for (const result of results) this.#mark(result, modeOf?.(result));
  }

  /**
   * @param {Result} result
   * @param {string | undefined} filtered
   */
  #mark(result, filtered) {
    const { node, parts, url } = result;
    const tagging = this.#tags.of(result);
    setData(node, "url", url);
    setData(node, "genres", tagging?.genres.map((name) => name.replace(/\s+/g, "-")).join(" "));
    for (const part of parts) setData(part, "filtered", filtered);
    if (!tagging) return this.#removeChips(node);
    const chips = this.#chips.get(node) ?? new Chips();
    this.#chips.set(node, chips);
    chips.show(result, tagging);
  }

  /** @param {Element} node */
  #removeChips(node) {
    this.#chips.get(node)?.host.remove();
    this.#chips.delete(node);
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

const GAP = 6;

/** The genres under one result: evidence on hover or focus, a correction on a click, and Block. */
class Chips extends Widget {
  #drawn = "";
  #row = element("div", { class: "chips", role: "group", "aria-label": "Genres" });
  // A popover is drawn above the page, whatever the result clips or transforms.
  #card = element("div", { class: "card", id: "card", role: "tooltip", popover: "manual" });
  #hideCard = () => {
    this.#card.togglePopover(false);
    this.#card.replaceChildren();
  };

  constructor() {
    super("chips");
    this.root.append(this.#row, this.#card);
    this.root.addEventListener("mouseleave", this.#hideCard);
    this.root.addEventListener("focusout", this.#hideCard);
    this.root.addEventListener("keydown", ({ key }) => key === "Escape" && this.#hideCard());
  }

  /**
   * @param {Result} result
   * @param {Tagging} tagging
   */
  show(result, tagging) {
    if (!result.parts.some((part) => part.contains(this.host))) this.#place(result);
    this.blendWith(result);
    const { blocked_by: block } = tagging;
    const genres = shownGenres(tagging.genres).filter((genre) => !block || genre !== "blocked");
    // A chip that is replaced for nothing could lose a click.
    const state = JSON.stringify([result.key, tagging, genres.map(genreLabel)]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const shown = genres.length > 0 ? genres : [undefined];
    const { url = "" } = result.record;
    const blocked = block && [
      element("span", { class: "chip blocked" }, "Blocked"),
      element(
        "span",
        { class: "reason" },
        `${blockReason(block)} `,
        unblockButton(block, url, result.node),
      ),
    ];
    redraw(
      this.#row,
      ...shown.map((genre) => this.#chip(genre, result, tagging)),
      ...(blocked ?? [url && blockControls(result)]),
    );
  }

  /** @param {Result} result */
  #place({ node, parts, snippetNode }) {
    const neighbour = snippetNode ?? (node.matches("tr") ? node.lastElementChild : null);
    if (!neighbour) (parts[0].contains(node) ? node : parts[0]).append(this.host);
    else if (neighbour.matches("td") || parts.includes(neighbour)) neighbour.append(this.host);
    else neighbour.after(this.host);
  }

  /**
   * @param {string | undefined} genre
   * @param {Result} result
   * @param {Tagging} tagging
   */
  #chip(genre, result, tagging) {
    const { url, record } = result;
    const description = genre && genreNamed(genre)?.description;
    const hint = record.url
      ? "Click to correct."
      : "Its site is hidden, so it cannot be corrected.";
    const explain = () =>
      this.#showCard(
        chip,
        genre
          ? genreEvidence(genre, tagging, description)
          : element("div", {}, "No genre fits, so no filter hides this result."),
        element("p", { class: "basis" }, `${basisSentence(tagging, genre)} ${hint}`),
      );
    const correct = () => {
      this.#hideCard();
      openEditor({ record, url, tagging }, result);
    };
    /** @type {HTMLElement} */
    const chip = element(
      "button",
      {
        class: "chip",
        "data-key": genre ?? "",
        "aria-describedby": "card",
        "aria-haspopup": record.url ? "dialog" : undefined,
        mouseenter: explain,
        focus: () => chip.matches(":focus-visible") && explain(),
        click: record.url ? correct : explain,
      },
      genre ? genreLabel(genre) : "No genre",
    );
    return genre ? inGenreColour(genre, chip) : chip;
  }

  /**
   * @param {HTMLElement} chip
   * @param {HTMLElement[]} content
   */
  #showCard(chip, ...content) {
    const card = this.#card;
    card.replaceChildren(...content);
    card.togglePopover(true);
    const { top, bottom, left } = chip.getBoundingClientRect();
    const fitsBelow = bottom + GAP + card.offsetHeight < innerHeight;
    const lastLeft = document.documentElement.clientWidth - card.offsetWidth - GAP;
    card.style.top = `${scrollY + (fitsBelow ? bottom + GAP : top - GAP - card.offsetHeight)}px`;
    card.style.left = `${scrollX + Math.max(GAP, Math.min(left, lastLeft))}px`;
  }
}

/**
 * The dialog stands outside the result, which the correction may cause to be hidden.
 * @param {Correctable} page
 * @param {Result} result
 */
async function openEditor(page, result) {
  const form = await correctionForm(page, () => dialog.close());
  // A double click asks twice.
  if (document.querySelector("[data-genresift=editor]")) return;
  const widget = new Widget("editor");
  const dialog = element("dialog", {
    "aria-label": "Correct the genres",
    close: () => widget.host.remove(),
  });
  dialog.append(form);
  widget.root.append(dialog);
  widget.blendWith(result);
  document.documentElement.append(widget.host);
  dialog.showModal();
}
