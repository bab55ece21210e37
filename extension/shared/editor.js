// The form in which the user corrects the genres of a page or of its site. The model's genres are
// corrected as a whole. Each of the user's own is a yes or a no that leaves all others alone.
/* exported correctionForm */

/**
 * @typedef {object} Correctable
 * @property {PageRecord} record What is saved, if one of the user's genres is to learn from it.
 * @property {string} url Empty where the engine hides it. The record then has a guess.
 * @property {Tagging} tagging
 *
 * @typedef {object} Stored What the server holds on a page.
 * @property {Correction | undefined} correction The one in force.
 * @property {Answer[]} answers
 * @property {boolean} isSaved
 */

const LIKELY_GENRES = 6;
const LEAST_LIKELY_SCORE = 0.05;

/**
 * The form opens as the server has things now. If that cannot be asked, it only says why.
 * @param {Correctable} page
 * @param {() => void} close
 */
async function correctionForm(page, close) {
  const { url, record } = page;
  try {
    const [correction, answers, saved] = await Promise.all([
      correctionOf(page),
      ask("answers", { url, site: record.url ?? "" }),
      url ? ask("savedPage", { url }) : null,
      loadCatalogue(),
    ]);
    return new CorrectionForm(page, { correction, answers, isSaved: saved !== null }, close).form;
  } catch (error) {
    const button = element(
      "button",
      { class: "button", "data-key": "close", click: close },
      "Close",
    );
    return element(
      "div",
      { class: "editor" },
      element("p", { class: "failure", role: "alert" }, Problem.from(error).message),
      element("div", { class: "buttons" }, button),
    );
  }
}

/** @param {Correctable} page */
async function correctionOf({ url, record }) {
  return (await ask("corrections", { url, site: record.url ?? "" })).at(0);
}

class CorrectionForm {
  #ownBoxes;
  #newGenre = element("div", { class: "new-genre" });
  #newName = element("input", {
    "aria-label": "Name of the new genre",
    placeholder: "Its name, such as Trip report",
  });
  #newLearns = element("input", { type: "checkbox", checked: true });
  #note = element("p", { role: "status" });
  #status = element("p", { role: "status" });
  #failure = element("p", { class: "failure", role: "alert" });
  #busy = false;
  #page;
  #stored;
  #close;

  /**
   * @param {Correctable} page
   * @param {Stored} stored
   * @param {() => void} close
   */
  constructor(page, stored, close) {
    const { record, url, tagging } = page;
    this.#page = page;
    this.#stored = stored;
    this.#close = close;

    /** @type {(legend: string, genres: Genre[]) => HTMLElement} */
    const group = (legend, genres) =>
      element(
        "fieldset",
        { class: "genres" },
        element("legend", {}, legend),
        ...genres.map((genre) => genreBox(genre, tagging.genres.includes(genre.name))),
      );
    const likely = likelyGenres(tagging);
    const others = catalogue.genres.filter((genre) => !genre.own && !likely.includes(genre));
    this.#ownBoxes = group(
      "Yours",
      catalogue.genres.filter(({ own }) => own),
    );
    this.#offerNewGenre();
    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      this.#attempt(() => this.#save());
    };
    this.form = element(
      "form",
      { class: "editor", submit, input: () => this.#explain() },
      element("h2", {}, "Correct the genres"),
      element("p", { class: "subject", dir: "auto" }, record.title || url),
      element(
        "div",
        { class: "all-genres" },
        group("Likely", likely),
        this.#ownBoxes,
        group("Others", others),
      ),
      this.#newGenre,
      this.#scopes(),
      !url &&
        element(
          "p",
          {},
          "The search engine hides this page’s address, so only its site can be corrected.",
        ),
      this.#note,
      this.#status,
      this.#failure,
      element(
        "div",
        { class: "buttons" },
        stored.correction && this.#undoButton(stored.correction),
        element("button", { type: "button", class: "button", click: close }, "Cancel"),
        element("button", { class: "button primary" }, "Save"),
      ),
    );
  }

  /** Each choice's value is its site, and the page's is empty. */
  #scopes() {
    const { url, record } = this.#page;
    const { correction, answers } = this.#stored;
    const named = [correction, ...answers].flatMap((each) => each?.site ?? []);
    // One video is no more than this page.
    const sites = sitesOf(record.url ?? "").filter((site) => !isVideo(site));
    const scopes = [...new Set([...(url ? [""] : []), ...sites, ...named])];
    const chosen = (correction ?? answers.at(0))?.site ?? scopes[0];
    const choices = scopes.map((value) =>
      element(
        "label",
        {},
        element("input", { type: "radio", name: "scope", value, checked: value === chosen }),
        value ? `All of ${readable(value)}` : "This page",
      ),
    );
    return element("fieldset", { class: "scope", "aria-label": "Apply to" }, ...choices);
  }

  /** @param {Correction} correction */
  #undoButton({ url, site, genres }) {
    const undo = () =>
      ask("uncorrect", { ...(site ? { site } : { url }), genres }).then(this.#close);
    const label = `Undo for ${readable(site ?? "this page")}`;
    return linkButton("undo", label, () => this.#attempt(undo));
  }

  #offerNewGenre() {
    this.#newName.value = "";
    const unfold = () => {
      const learns = element("label", {}, this.#newLearns, "Learn to find more in my saved pages");
      this.#newGenre.replaceChildren(this.#newName, learns);
      this.#newName.focus();
    };
    this.#newGenre.replaceChildren(linkButton("new genre", "New genre", unfold));
  }

  /** @param {string} name */
  #ticked(name) {
    return [...this.form.querySelectorAll("input")]
      .filter((input) => input.name === name && input.checked)
      .map((input) => input.value);
  }

  /** What Save would do: answer for some own genres, and perhaps correct the model's. */
  #changes() {
    const [ticked, [site]] = [this.#ticked("genre"), this.#ticked("scope")];
    const before = this.#page.tagging.genres;
    const changed = catalogue.genres.filter(
      ({ name }) => ticked.includes(name) !== before.includes(name),
    );
    const newName = this.#newName.value.trim();
    // With no tick changed, choosing the site extends the page's own genres to it.
    const extended = site && !newName && changed.length === 0;
    const own = (extended ? ticked.flatMap((name) => genreNamed(name) ?? []) : changed).filter(
      ({ own }) => own,
    );
    const corrects = changed.some(({ own }) => !own) || (own.length === 0 && !newName);
    // Genres learn only from saved pages.
    const learners = own.filter(({ learns }) => learns).map(({ label }) => label);
    if (newName && this.#newLearns.checked) learners.push(newName);
    const examples = site || this.#stored.isSaved ? [] : learners;
    return { ticked, site, own, corrects, examples };
  }

  #explain() {
    const { site, corrects, examples } = this.#changes();
    const learners = new Intl.ListFormat("en").format(examples);
    const forSite = corrects
      ? "Every page there gets exactly the ticked genres, besides any of your own."
      : "The pages there keep their other genres.";
    const forPage = learners && `This adds the page to your pages, as an example for ${learners}.`;
    this.#note.textContent = site ? forSite : forPage;
  }

  async #save() {
    const { record, url } = this.#page;
    const name = this.#newName.value.trim();
    if (name) {
      const genre = await ask("addGenre", { name, learns: this.#newLearns.checked });
      // It exists now, whatever becomes of the rest.
      this.#ownBoxes.append(genreBox(genre, true));
      this.#offerNewGenre();
      await loadCatalogue();
    }
    const { ticked, site, own, corrects, examples } = this.#changes();
    if (examples.length > 0) {
      await ask("save", { record });
      this.#stored.isSaved = true;
    }
    const target = site ? { site } : { url };
    for (const { name: genre } of own) {
      const belongs = ticked.includes(genre);
      const isTheSites = this.#stored.answers.some((it) => it.genre === genre && it.site === site);
      if (!belongs && isTheSites) await ask("withdraw", { genre, site });
      else await ask("answer", { ...target, genre, belongs });
    }
    if (!corrects) return this.#close();
    const genres = catalogue.genres.filter(({ name, own }) => !own && ticked.includes(name));
    await ask("correct", { ...target, genres: genres.map(({ name }) => name) });
    if (!site || !(await correctionOf(this.#page))?.url) return this.#close();
    this.#status.textContent =
      "Saved for the site. This page keeps its own correction; undo that to follow the site.";
  }

  /** @param {() => Promise<void>} work */
  async #attempt(work) {
    if (this.#busy) return;
    this.#busy = true;
    this.#failure.textContent = "";
    await work().catch((error) => (this.#failure.textContent = Problem.from(error).message));
    this.#busy = false;
  }
}

/**
 * The model's genres that a page has, and then those that it came closest to.
 * @param {Tagging} tagging
 */
function likelyGenres({ genres, scores, votes }) {
  // A correction leaves the other genres no score, but the classifiers' votes stay.
  const voted = Object.values(votes).flat();
  /** @param {Genre} genre */
  const chance = ({ name }) =>
    Number(genres.includes(name)) + (scores[name] || Number(voted.includes(name)) / 2);
  return catalogue.genres
    .filter((genre) => !genre.own && chance(genre) >= LEAST_LIKELY_SCORE)
    .sort((first, second) => chance(second) - chance(first))
    .slice(0, Math.max(LIKELY_GENRES, genres.length));
}

/**
 * @param {Genre} genre
 * @param {boolean} checked
 */
function genreBox({ name, label, description }, checked) {
  const box = element("input", {
    type: "checkbox",
    name: "genre",
    value: name,
    checked,
    "data-key": name,
  });
  return element("label", { title: description }, box, label);
}
