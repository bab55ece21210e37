// "Find more": reads the later pages of one search, as the engine's own link, form or button
// would, until enough results match, and lists those after the page's own.
/* exported Finder, FoundList, nextPage, pause */

const ENOUGH_RESULTS = 10;
const PAGES_PER_CLICK = 5;
const PAUSE_BETWEEN_PAGES_MS = 1500;
const QUERY_PARAMETERS = ["q", "query", "text", "p"];

class Finder {
  /** @type {Finding["state"]} */
  #state = "ready";
  #pages = 0;
  #lastReadAt = -Infinity;
  /** @type {Map<string, Result>} All that were read, since the filter may change. */
  #read = new Map();
  #stop = new AbortController();
  #engine;
  #search;
  #next;

  /**
   * @param {Engine} engine
   * @param {Result[]} onPage
   */
  constructor(engine, onPage) {
    this.#engine = engine;
    this.#search = searchOf(onPage);
    this.#next = nextPage(engine);
  }

  /**
   * Some engines show another search without leaving the page.
   * @param {Result[]} onPage
   */
  isFor(onPage) {
    return this.#search === searchOf(onPage);
  }

  /** @returns {Finding} */
  get finding() {
    const link = this.#next?.posted ? undefined : this.#next?.url;
    return { state: this.#state, pages: this.#pages, link };
  }

  /**
   * The results from later pages, less those that this one has too.
   * @param {Result[]} onPage
   */
  besides(onPage) {
    const present = new Set(onPage.map(identityOf));
    return [...this.#read].flatMap(([identity, result]) => (present.has(identity) ? [] : result));
  }

  /** @param {() => Promise<number>} refresh Tags and shows what is read, and counts the matches. */
  async run(refresh) {
    if (this.#state !== "ready" && this.#state !== "noAnswer") return;
    this.#state = "reading";
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    try {
      let matching = await refresh();
      const goal = ENOUGH_RESULTS + (matching < ENOUGH_RESULTS ? 0 : matching);
      for (let left = PAGES_PER_CLICK; this.#next && left > 0 && matching < goal; left--) {
        await pause(this.#lastReadAt + PAUSE_BETWEEN_PAGES_MS - performance.now(), signal);
        await this.#readOne(this.#next, signal);
        matching = await refresh();
      }
      this.#state = this.#next ? "ready" : "exhausted";
    } catch (error) {
      const obstacle = error instanceof NextPageError ? error.obstacle : "noAnswer";
      this.#state = signal.aborted ? "ready" : obstacle;
    }
    await refresh();
  }

  stop() {
    this.#stop.abort();
  }

  visitNextPage() {
    if (this.#next) visitPage(this.#next);
  }

  /**
   * @param {NextPage} page
   * @param {AbortSignal} signal
   */
  async #readOne(page, signal) {
    const { results, next } = await readPage(this.#engine, page, signal).finally(
      () => (this.#lastReadAt = performance.now()),
    );
    const before = this.#read.size;
    for (const result of results) {
      const identity = identityOf(result);
      if (!this.#read.has(identity)) this.#read.set(identity, inertCopy(result));
    }
    if (results.length > 0) this.#pages++;
    // Past their last page, some engines give it again.
    this.#next = this.#read.size > before ? next : undefined;
  }
}

/** @param {Result[]} onPage */
function searchOf([first]) {
  const { searchParams } = new URL(location.href);
  const query = QUERY_PARAMETERS.map((name) => searchParams.get(name));
  return JSON.stringify([query, first && identityOf(first)]);
}

/**
 * @typedef {object} NextPage
 * @property {string} url Empty where the engine's script adds the results to this page.
 * @property {[name: string, value: string][]} [posted] The fields of a form that is posted.
 */

const PAGE_TIMEOUT_MS = 15_000;
const POLL_MS = 100;

class NextPageError extends Error {
  /** @param {Obstacle} obstacle */
  constructor(obstacle) {
    super(obstacle);
    this.obstacle = obstacle;
  }
}

/**
 * @param {Engine} engine
 * @param {Document} page
 * @param {string} address The page's own.
 * @returns {NextPage | undefined}
 */
function nextPage(engine, page = document, address = location.href) {
  const control = page.querySelector(engine.next);
  if (!(control instanceof HTMLElement)) return undefined;
  if (engine.appends) return { url: "" };
  const form = control.matches("a") ? null : control.closest("form");
  const target = form ? (form.getAttribute("action") ?? "") : control.getAttribute("href");
  if (target === null || !URL.canParse(target, address)) return undefined;
  const url = new URL(target, address);
  if (!/^https?:$/.test(url.protocol)) return undefined;
  if (!form) return { url: url.href };

  /** @type {[string, string][]} */
  const fields = [];
  new FormData(form, control).forEach((value, name) => fields.push([name, `${value}`]));
  if (/^post$/i.test(form.getAttribute("method") ?? "")) return { url: url.href, posted: fields };
  url.search = `${new URLSearchParams(fields)}`;
  return { url: url.href };
}

/**
 * @param {Engine} engine
 * @param {NextPage} page
 * @param {AbortSignal} stop
 * @returns {Promise<{results: Result[], next?: NextPage}>}
 */
async function readPage(engine, page, stop) {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(PAGE_TIMEOUT_MS)]);
  if (engine.appends) return { results: await pressForMore(engine, signal), next: page };

  if (new URL(page.url).origin !== location.origin) throw new NextPageError("noAnswer");
  // SearXNG's limiter refuses the mode "same-origin", and any request that does not ask for HTML.
  const response = await fetch(page.url, {
    mode: "cors",
    headers: { Accept: "text/html,application/xhtml+xml,*/*;q=0.8" },
    redirect: "manual",
    signal,
    ...(page.posted && { method: "POST", body: new URLSearchParams(page.posted) }),
  });
  if (response.type === "opaqueredirect") throw new NextPageError("redirected");
  // A document without a window loads and runs nothing.
  const parsed = new DOMParser().parseFromString(await response.text(), "text/html");
  const results = findResults(engine, parsed);
  if (response.ok && results.length > 0) {
    return { results, next: nextPage(engine, parsed, response.url) };
  }
  if (response.status === 429 || parsed.querySelector(BOT_CHECK))
    throw new NextPageError("botCheck");
  throw new NextPageError(response.ok ? "unknownLayout" : "noAnswer");
}

/**
 * @param {Engine} engine
 * @param {AbortSignal} signal
 * @returns {Promise<Result[]>} What the engine then adds; nothing if its button has gone.
 */
async function pressForMore(engine, signal) {
  const before = findResults(engine).length;
  const button = document.querySelector(engine.next);
  if (!(button instanceof HTMLElement)) return [];
  button.click();
  for (;;) {
    await pause(POLL_MS, signal);
    const added = findResults(engine).slice(before);
    if (added.length > 0) return added;
    if (document.querySelector(BOT_CHECK)) throw new NextPageError("botCheck");
  }
}

/**
 * Go to a page in this tab.
 * @param {NextPage} page
 */
function visitPage({ url, posted }) {
  if (!posted) return location.assign(url || location.href);
  const fields = posted.map(([name, value]) => element("input", { type: "hidden", name, value }));
  const form = element("form", { method: "post", action: url }, ...fields);
  document.documentElement.append(form);
  // A field named "submit" would hide the form's own method.
  HTMLFormElement.prototype.submit.call(form);
}

/**
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 */
async function pause(milliseconds, signal) {
  await new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    signal?.addEventListener("abort", resolve);
  });
  signal?.throwIfAborted();
}

class FoundList extends Widget {
  #drawn = "";
  #footer = element("div", { class: "status" });
  #tell;

  /** @param {TellPage} tell */
  constructor(tell) {
    super("found");
    this.#tell = tell;
    // The results stay in the page proper, where link-hint extensions and the like can see them.
    this.root.append(
      element("h2", {}, icon("logo"), "From the next pages"),
      element("slot"),
      this.#footer,
    );
  }

  /**
   * @param {Engine} engine
   * @param {Result[]} onPage
   */
  place({ bar: [ancestor, position], title, link }, onPage) {
    const [first, last] = [onPage[0], onPage[onPage.length - 1]];
    this.blendWith(first);
    if (this.host.isConnected && precedes(last.node, this.host)) return;
    const box = position === "beforebegin" ? last.node.closest(ancestor) : null;
    (box ?? last.parts[last.parts.length - 1]).after(this.host);
    this.alignWith(onPage);
    const heading = first.node.querySelector(title ?? link) ?? first.node;
    const { color, fontSize, fontWeight } = getComputedStyle(heading.querySelector("a") ?? heading);
    this.root.style.setProperty("--title-colour", color);
    this.root.style.setProperty("--title-size", fontSize);
    this.root.style.setProperty("--title-weight", fontWeight);
  }

  /**
   * @param {Result[]} results
   * @param {PageReport} report
   */
  show(results, report) {
    const { children } = this.host;
    const unchanged =
      children.length === results.length && results.every(({ node }, at) => node === children[at]);
    if (!unchanged) this.host.replaceChildren(...results.map(({ node }) => node));
    const state = JSON.stringify(report);
    if (state === this.#drawn) return;
    this.#drawn = state;
    redraw(this.#footer, findingStatus(report), ...findingActions(report.summary, this.#tell));
  }
}

/**
 * A result from another page, as its words and one link. None of its markup comes along.
 * @param {Result} result
 * @returns {Result}
 */
function inertCopy(result) {
  const { url, href, record } = result;
  const target = url || (/^https?:/.test(href) ? href : undefined);
  const snippetNode = element("p", { dir: "auto" }, record.snippet);
  const node = element(
    "div",
    {},
    element("cite", {}, breadcrumbOf(record.url ?? "")),
    element("h3", { dir: "auto" }, element("a", { href: target, rel: "noreferrer" }, record.title)),
    snippetNode,
  );
  return { ...result, node, parts: [node], snippetNode };
}

/** @param {string} url Empty, or an address that may be a guess. */
function breadcrumbOf(url) {
  if (!url) return "";
  const { host, pathname } = new URL(url);
  return [host.replace(/^www\./, ""), ...readable(pathname).split("/").filter(Boolean)].join(" › ");
}
