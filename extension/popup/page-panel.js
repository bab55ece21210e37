// The popup's view of an ordinary page: its genres, and a button that saves it.

export class PagePanel {
  editing = false;
  /** @type {{record: PageRecord, tagging: Tagging} | undefined} */
  #page;
  /** @type {"unsaved" | "saving" | "saved" | Problem} */
  #saving = "unsaved";
  #tabId;
  #changed;

  /**
   * @param {number} tabId
   * @param {() => void} changed
   */
  constructor(tabId, changed) {
    this.#tabId = tabId;
    this.#changed = changed;
  }

  /** Tag the page, which stores nothing. */
  async load() {
    // Browsers keep extensions out of their own pages.
    const injections = await chrome.scripting
      .executeScript({ target: { tabId: this.#tabId }, func: readPage, injectImmediately: true })
      .catch(() => []);
    const record = injections[0]?.result;
    if (!record) return;
    const [tagging] = await ask("annotate", { records: [record] });
    this.#page = { record, tagging };
  }

  /** @param {Genre[]} genres */
  view(genres) {
    if (!this.#page) {
      return element(
        "section",
        {},
        element(
          "p",
          { class: "muted" },
          "Open a web page to see its genres, or search the web to filter the results.",
        ),
      );
    }
    const { record, tagging } = this.#page;
    const { title = "", url = "" } = record;
    if (tagging.error) return problemNotice({ kind: "refused", message: tagging.error });
    if (this.editing) {
      const page = { title, url, host: new URL(url).hostname, tagging };
      return correctionForm(page, genres, () => this.#stopEditing());
    }
    const edit = () => {
      this.editing = true;
      this.#changed();
    };
    return element(
      "section",
      {},
      element("h2", { class: "page-title", dir: "auto" }, title || url),
      ...tagging.genres.map((genre) => genreEvidence(genre, tagging)),
      tagging.genres.length === 0 && element("p", {}, "No genre fits this page."),
      element(
        "p",
        { class: "hint" },
        `${basisSentence(tagging)} `,
        element(
          "button",
          { class: "link", "data-key": "correct", click: edit },
          "Correct the genres",
        ),
      ),
      this.#saving instanceof Problem && problemNotice(this.#saving),
      this.#saveButton(record),
    );
  }

  /** @param {PageRecord} record */
  #saveButton(record) {
    if (this.#saving === "saved") {
      const attributes = { class: "done", tabindex: "-1", "data-key": "save" };
      return element("p", attributes, icon("check"), "Saved to your pages.");
    }
    const busy = this.#saving === "saving";
    return element(
      "button",
      {
        class: "button primary",
        "data-key": "save",
        "aria-disabled": busy,
        click: () => busy || this.#save(record),
      },
      busy ? "Saving…" : "Save to my pages",
    );
  }

  /** @param {PageRecord} record */
  async #save(record) {
    this.#saving = "saving";
    this.#changed();
    this.#saving = await ask("save", { record }).then(
      () => /** @type {const} */ ("saved"),
      Problem.from,
    );
    this.#changed();
  }

  async #stopEditing() {
    await this.load().catch((error) => (this.#saving = Problem.from(error)));
    this.editing = false;
    this.#changed();
  }
}

/**
 * Runs in the page, so it can use nothing else of this file.
 * @returns {PageRecord | undefined}
 */
function readPage() {
  const isText = /^(text\/|application\/xhtml)/.test(document.contentType);
  if (!isText || !/^https?:$/.test(location.protocol)) return undefined;
  // A copy in a document without a window loads and runs nothing.
  const copy = document.implementation
    .createHTMLDocument()
    .importNode(document.documentElement, true);
  // Pages keep session tokens in fields, and many copy into the markup whatever is typed.
  const typedIn = "input:not([type=submit], [type=button], [type=reset])";
  for (const field of copy.querySelectorAll(typedIn)) field.removeAttribute("value");
  // The quirks mode that a missing doctype brings can change how a page is parsed.
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return {
    url: location.href,
    title: document.title.slice(0, 2000),
    html: doctype + copy.outerHTML,
  };
}
