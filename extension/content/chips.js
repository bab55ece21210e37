// The genre chips under one result: evidence on hover or focus, a correction on a click.
/* exported Chips */

const GAP = 6;

class Chips extends Widget {
  /** @type {Tagging | undefined} */
  #drawn;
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
   * @param {Genre[]} genres
   */
  show(result, tagging, genres) {
    if (!result.parts.some((part) => part.contains(this.host))) this.#place(result);
    this.blendWith(result);
    if (tagging === this.#drawn) return;
    this.#drawn = tagging;
    const shown = tagging.genres.length > 0 ? tagging.genres : [undefined];
    redraw(this.#row, ...shown.map((genre) => this.#chip(genre, result, tagging, genres)));
  }

  /** @param {Result} result */
  #place({ node, snippetNode }) {
    const neighbour = snippetNode ?? (node.matches("tr") ? node.lastElementChild : null);
    if (!neighbour) node.append(this.host);
    else if (neighbour.matches("td")) neighbour.append(this.host);
    else neighbour.after(this.host);
  }

  /**
   * @param {string | undefined} genre
   * @param {Result} result
   * @param {Tagging} tagging
   * @param {Genre[]} genres
   */
  #chip(genre, result, tagging, genres) {
    const { url, record } = result;
    const host = record.url ? new URL(record.url).hostname : "";
    const description = genres.find(({ name }) => name === genre)?.description;
    const hint = host ? "Click to correct." : "Its site is hidden, so it cannot be corrected.";
    const explain = () =>
      this.#showCard(
        chip,
        genre
          ? genreEvidence(genre, tagging, description)
          : element("div", {}, "No genre fits, so no filter hides this result."),
        element("p", { class: "basis" }, `${basisSentence(tagging)} ${hint}`),
      );
    const correct = () => {
      this.#hideCard();
      openEditor({ title: record.title ?? "", url, host, tagging }, genres, result);
    };
    /** @type {HTMLElement} */
    const chip = element(
      "button",
      {
        class: "chip",
        "data-key": genre ?? "",
        "aria-describedby": "card",
        "aria-haspopup": host ? "dialog" : undefined,
        mouseenter: explain,
        focus: () => chip.matches(":focus-visible") && explain(),
        click: host ? correct : explain,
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
 * @param {Genre[]} genres
 * @param {Result} result
 */
function openEditor(page, genres, result) {
  const widget = new Widget("editor");
  const dialog = element("dialog", {
    "aria-label": "Correct the genres",
    close: () => widget.host.remove(),
  });
  dialog.append(correctionForm(page, genres, () => dialog.close()));
  widget.root.append(dialog);
  widget.blendWith(result);
  document.documentElement.append(widget.host);
  dialog.showModal();
}
