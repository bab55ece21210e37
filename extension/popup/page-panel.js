// The popup's view of an ordinary page: its genres, and saving or forgetting it.

import { readTab } from "./page-reader.js";

/** @typedef {"idle" | "saving" | "saved" | "confirming" | "forgetting" | "forgotten"} Step */

export class PagePanel {
  /** @type {HTMLElement | undefined} The correction form, while it is open. */
  form;
  /** @type {import("./page-reader.js").TabPage} */
  #page = {};
  /** @type {Tagging | undefined} */
  #tagging;
  /** @type {SavedPage | null} */
  #saved = null;
  /** @type {Step} */
  #step = "idle";
  /** @type {Problem | undefined} */
  #problem;
  #tab;
  #changed;

  /**
   * @param {chrome.tabs.Tab} tab
   * @param {() => void} changed
   */
  constructor(tab, changed) {
    this.#tab = tab;
    this.#changed = changed;
  }

  /** Tag the page, which stores nothing. */
  async load() {
    this.#page = await readTab(this.#tab);
    await this.#askServer();
  }

  async #askServer() {
    const { record } = this.#page;
    if (!record) return;
    [[this.#tagging], this.#saved] = await Promise.all([
      ask("annotate", { records: [record] }),
      ask("savedPage", { url: record.url ?? "" }),
    ]);
  }

  view() {
    if (this.form) return this.form;
    const { record, remark, command } = this.#page;
    const tagging = this.#tagging;
    const remarks = [
      remark && element("p", { class: "muted" }, remark),
      command && element("code", { class: "command" }, command),
    ];
    if (!record || !tagging) return element("section", {}, ...remarks);
    return element(
      "section",
      {},
      element("h2", { class: "page-title", dir: "auto" }, record.title || record.url),
      ...(tagging.error
        ? [problemNotice({ kind: "refused", message: tagging.error })]
        : this.#genres(record, tagging)),
      ...remarks,
      this.#problem && problemNotice(this.#problem),
      ...this.#saving(record, !tagging.error),
    );
  }

  /**
   * @param {PageRecord} record
   * @param {Tagging} tagging
   */
  #genres(record, tagging) {
    const { url = "" } = record;
    const basis =
      tagging.basis === "result" ? "Judged from its address and title." : basisSentence(tagging);
    const edit = async () => {
      const page = { record, url, tagging };
      this.form = await correctionForm(page, () => this.#update("idle"));
      this.#changed();
    };
    return [
      ...shownGenres(tagging.genres)
        .filter(genreNamed)
        .map((genre) => genreEvidence(genre, tagging)),
      tagging.blocked_by &&
        element(
          "p",
          { class: "muted" },
          `Hidden from your searches by the rule ${readable(tagging.blocked_by.rule)}.`,
        ),
      tagging.genres.length === 0 && element("p", {}, "No genre fits this page."),
      element(
        "p",
        { class: "hint" },
        `${basis} `,
        linkButton("correct", "Correct the genres", edit),
      ),
    ];
  }

  /**
   * @param {PageRecord} record
   * @param {boolean} canSave
   * @returns {Child[]}
   */
  #saving(record, canSave) {
    const { url = "", html } = record;
    const [step, saved] = [this.#step, this.#saved];
    if (step === "confirming" || step === "forgetting") return this.#confirmation(url);
    const save = () => this.#work("saving", "saved", () => ask("save", { record }));
    const saveLabel = html ? "Save to my pages" : "Save its address to my pages";
    const saveButton = element(
      "button",
      {
        class: "button primary",
        "data-key": "save",
        "aria-disabled": step === "saving",
        click: save,
      },
      step === "saving" ? "Saving…" : saveLabel,
    );
    if (!saved) {
      const forgotten = step === "forgotten" && element("p", { role: "status" }, "Forgotten.");
      return [forgotten, canSave && saveButton];
    }

    const day = new Date(saved.saved).toLocaleDateString("en-GB", { dateStyle: "long" });
    const when = step === "saved" ? "to your pages" : `on ${day}`;
    const words = saved.hasCopy ? `Saved ${when}.` : `Its address is saved, without the text.`;
    const canCopy = Boolean(html) && canSave;
    const path = `/read?${new URLSearchParams({ url })}`;
    return [
      element("p", { class: "done", tabindex: "-1", "data-key": "save" }, icon("check"), words),
      element(
        "div",
        { class: "status" },
        linkButton("read", "Open it in my pages", () =>
          ask("openServerPage", { path }).then(close),
        ),
        canCopy &&
          saved.hasCopy &&
          step !== "saved" &&
          linkButton("again", step === "saving" ? "Saving…" : "Save again", save),
        linkButton("forget", "Forget", () => this.#show("confirming")),
      ),
      canCopy && !saved.hasCopy && saveButton,
    ];
  }

  /** @param {string} url */
  #confirmation(url) {
    const forget = () => this.#work("forgetting", "forgotten", () => ask("forget", { url }));
    const keep = () => this.#show("idle");
    return [
      element("p", { role: "alert" }, "Erase this page, with its copies, note and correction?"),
      element(
        "div",
        { class: "buttons" },
        element("button", { class: "button", "data-key": "forget", click: keep }, "Keep it"),
        element(
          "button",
          { class: "button primary", "data-key": "save", click: forget },
          "Forget it",
        ),
      ),
    ];
  }

  /**
   * @param {Step} during
   * @param {Step} after
   * @param {() => Promise<void>} work
   */
  async #work(during, after, work) {
    if (this.#step === during) return;
    this.#show(during);
    await work().then(
      () => this.#update(after),
      (error) => this.#show("idle", Problem.from(error)),
    );
  }

  /** @param {Step} step */
  async #update(step) {
    const problem = await this.#askServer().then(() => undefined, Problem.from);
    this.form = undefined;
    this.#show(step, problem);
  }

  /**
   * @param {Step} step
   * @param {Problem} [problem]
   */
  #show(step, problem) {
    this.#step = step;
    this.#problem = problem;
    this.#changed();
  }
}
