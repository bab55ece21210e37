// Lenses: named sets of genres to show and hide. The server keeps them.
/* exported LensPicker, lensInUse */

/**
 * A lens only sets the tab's choice, so it is in use for as long as that choice stands.
 * @param {Filter} filter
 */
function lensInUse(filter) {
  return catalogue.lenses.find((lens) => isInUse(lens, filter));
}

/**
 * @param {Lens} lens
 * @param {Filter} filter
 */
function isInUse({ show, hide }, { only, without }) {
  /** @type {(first: string[], second: string[]) => boolean} */
  const same = (first, second) =>
    first.length === second.length && first.every((genre) => second.includes(genre));
  return only.length + without.length > 0 && same(show, only) && same(hide, without);
}

/** The row of lenses, which keeps a half-typed name while all around it is redrawn. */
class LensPicker {
  #row = element("div", { class: "lenses", role: "group", "aria-label": "Lenses" });
  /** @type {HTMLElement | undefined} */
  #form;
  /** @type {Lens | undefined} What the form renames, unless it names a new lens. */
  #renamed;
  /** @type {Filter | undefined} */
  #filter;
  #change;

  /** @param {ChangeFilter} change */
  constructor(change) {
    this.#change = change;
  }

  /** @param {Filter} filter */
  view(filter) {
    this.#filter = filter;
    this.#draw();
    return this.#row;
  }

  #draw() {
    const filter = this.#filter;
    if (!filter) return;
    const inUse = lensInUse(filter);
    const nameable = filter.only.length + filter.without.length > 0 && !inUse?.built_in;
    if (!nameable || inUse?.name !== this.#renamed?.name) this.#form = undefined;
    const label = inUse ? "Rename" : "Save as a lens";
    redraw(
      this.#row,
      ...catalogue.lenses.map((lens) => this.#button(lens, filter)),
      nameable && (this.#form ?? linkButton("new lens", label, () => this.#askName(inUse))),
    );
  }

  /**
   * @param {Lens} lens
   * @param {Filter} filter
   */
  #button(lens, filter) {
    const choice = { only: lens.show, without: lens.hide };
    const inUse = isInUse(lens, filter);
    return element(
      "button",
      {
        class: "lens",
        "data-key": `lens ${lens.name}`,
        "aria-pressed": inUse,
        title: `In this tab: ${filterWords({ ...filter, ...choice, excluded: [] })}`,
        click: () => this.#change(inUse ? { only: [], without: [] } : choice),
      },
      lens.name,
    );
  }

  /** @param {Lens} [renamed] */
  #askName(renamed) {
    this.#renamed = renamed;
    const close = () => {
      this.#form = undefined;
      this.#draw();
    };
    const name = element("input", {
      "data-key": "new lens",
      "aria-label": "Name of the lens",
      placeholder: "Name of the lens",
      value: renamed?.name,
      required: true,
      input: () => failure.replaceChildren(),
    });
    const failure = element("span", { class: "failure", role: "alert" });
    /** @type {(replacing?: string) => Promise<void>} */
    const save = (replacing) =>
      this.#save(name.value, replacing).then(close, (error) => {
        const { kind, message } = Problem.from(error);
        const replace = linkButton("replace lens", "Replace it", () => save(name.value));
        redraw(failure, `${message} `, kind === "conflict" && !renamed && replace);
      });
    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      save(renamed?.name);
    };
    this.#form = element(
      "form",
      { submit },
      name,
      element("button", { class: "link", "data-key": "save lens" }, "Save"),
      linkButton("cancel lens", "Cancel", close),
      failure,
    );
    this.#draw();
    name.focus();
    name.select();
  }

  /**
   * @param {string} name
   * @param {string} [replacing]
   */
  async #save(name, replacing) {
    if (!this.#filter) return;
    const { show, hide } = this.#renamed ?? {
      show: this.#filter.only,
      hide: hiddenGenres(this.#filter),
    };
    await ask("saveLens", { name, show, hide, replacing });
    await loadCatalogue();
    this.#change({ only: show, without: hide });
  }
}
