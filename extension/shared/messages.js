// Everything that the extension's parts say to each other.
//
// Content scripts cannot be modules, so the files in shared/ and content/ are plain scripts with
// one global scope. Each names what it offers the others in an `exported` comment.
/* exported ask, isOrphaned, Problem, UPDATED */

/**
 * @typedef {object} PageRecord What the server tags: a search result or a whole page.
 * @property {string} [url]
 * @property {string} [title]
 * @property {string} [snippet]
 * @property {string} [html]
 *
 * @typedef {object} Tagging
 * @property {string[]} genres Likeliest first.
 * @property {Record<string, number>} scores
 * @property {Record<string, string[] | null>} votes
 * @property {"page" | "result" | "url" | "correction"} basis
 * @property {string} [error] Why the record could not be tagged.
 * @property {Block} [blocked_by]
 *
 * @typedef {{rule: string, list: string | null}} Block Without a list, the rule is the user's.
 *
 * @typedef {object} Genre
 * @property {string} name
 * @property {string} label What people see.
 * @property {string} description
 * @property {string[]} hidden_beside Genres next to which it goes without saying.
 * @property {boolean} own The user made it.
 * @property {boolean} learns From saved pages, to find more of those. It does not guess on results.
 *
 * @typedef {{name: string, show: string[], hide: string[], built_in?: boolean}} Lens
 * @typedef {{genres: Genre[], lenses: Lens[]}} Catalogue
 * @typedef {{url?: string, site?: string}} Target One of the two. A site may have a path.
 * @typedef {Target & {genres: string[]}} Correction Of the model's genres.
 * @typedef {Target & {genre: string, belongs: boolean}} Answer On one of the user's own genres.
 * @typedef {{saved: string, hasCopy: boolean}} SavedPage Without a copy, it is a bookmark.
 *
 * @typedef {object} Filter
 * @property {boolean} enabled
 * @property {"hide" | "dim"} mode
 * @property {string[]} excluded Standing exclusions, for every tab.
 * @property {boolean} blocks Some result has been blocked, so the user counts on the server.
 * @property {string[]} only The genres chosen in one tab.
 * @property {string[]} without Those that a lens hides in that tab.
 *
 * @typedef {object} Summary What a filter does to one page of results.
 * @property {number} total The page's own results.
 * @property {[genre: string, count: number][]} counts Commonest first.
 * @property {number} filtered How many of the total are hidden or dimmed for their genres.
 * @property {(Block & {url: string})[]} blocked The others that are hidden.
 * @property {number} matching How many pass, with those from later pages.
 * @property {boolean} relaxed The chosen genres would leave nothing, so they are not applied.
 * @property {boolean} revealed The user asked to see the hidden results.
 * @property {Finding} [finding] Absent unless "Find more" is worth offering, or was pressed.
 *
 * @typedef {"botCheck" | "redirected" | "unknownLayout" | "noAnswer"} Obstacle
 *
 * @typedef {object} Finding How far "Find more" has come.
 * @property {"ready" | "reading" | "exhausted" | "untagged" | Obstacle} state
 * @property {number} pages How many later pages it has read.
 * @property {string} [link] The next page, if an address alone leads there.
 *
 * @typedef {"down" | "slow" | "stranger" | "remote" | "token" | "permission" | "refused"
 *   | "conflict" | "updated"} ProblemKind
 * @typedef {{kind: ProblemKind, message: string}} ProblemReport
 *
 * @typedef {object} PageReport
 * @property {string} engine
 * @property {Filter} filter Less the genres that no longer exist.
 * @property {Summary} summary
 * @property {boolean} botCheck The page is one.
 * @property {ProblemReport} [problem]
 */

/**
 * @typedef {object} BackgroundRequests Without `tabId`, a request is about the sender's tab.
 * @property {(request: {tabId?: number}) => Filter} getFilter
 * @property {(request: {tabId?: number, change: Partial<Filter>}) => void} setFilter
 * @property {(request: {report?: PageReport}) => void} pageChanged An open popup listens too.
 * @property {(request: {records: PageRecord[]}) => Tagging[]} annotate
 * @property {(request: {rule: string}) => {rule: string, replaced: string | null}} block
 * @property {(request: {rule: string}) => void} unblock
 * @property {(request: {url: string}) => SavedPage | null} savedPage
 * @property {(request: {record: PageRecord}) => void} save
 * @property {(request: {url: string}) => void} forget
 * @property {(request: {url: string, site: string}) => Correction[]} corrections
 *   Those that cover a page, the one in force first.
 * @property {(request: {url: string, site: string}) => Answer[]} answers Likewise.
 * @property {(request: Correction) => void} correct
 * @property {(request: Correction) => void} uncorrect
 * @property {(request: Answer) => void} answer
 * @property {(request: Target & {genre: string}) => void} withdraw
 * @property {(request: {}) => Catalogue} catalogue
 * @property {(request: {name: string, learns: boolean}) => Genre} addGenre
 * @property {(request: Lens & {replacing?: string}) => void} saveLens
 * @property {(request: {path: string}) => void} openServerPage
 * @property {(request: {}) => {version: string, pages: number}} health
 * @property {(request: {}) => string} styles
 * @property {(request: {}) => void} settingsChanged
 *
 * @typedef {"report" | "filterChanged" | "tagsChanged" | "toggleRevealed"
 *   | "findMore" | "stopFinding" | "nextPage"} TabRequest
 *   What a results page can be told. It answers each with a PageReport.
 */

/** @type {ProblemReport} */
const UPDATED = {
  kind: "updated",
  message: "Genresift was updated or turned off. Reload this page to go on.",
};

/** Chromium leaves an old version's scripts in open pages, where they can reach nothing. */
function isOrphaned() {
  return !chrome.runtime?.id;
}

/** A failure whose message is fit to show to the user. */
class Problem extends Error {
  /** @param {ProblemReport} report */
  constructor({ kind, message }) {
    super(message);
    this.kind = kind;
  }

  /** @param {unknown} error */
  static from(error) {
    if (error instanceof Problem) return error;
    const message = error instanceof Error ? error.message : String(error);
    return new Problem({ kind: "refused", message });
  }
}

/**
 * Ask the background script, which alone talks to the server.
 * @template {keyof BackgroundRequests} Type
 * @param {Type} type
 * @param {Parameters<BackgroundRequests[Type]>[0]} request
 * @returns {Promise<ReturnType<BackgroundRequests[Type]>>}
 */
async function ask(type, request) {
  try {
    const { answer, problem } = await chrome.runtime.sendMessage({ type, request });
    if (problem) throw new Problem(problem);
    return answer;
  } catch (error) {
    throw isOrphaned() ? new Problem(UPDATED) : error;
  }
}
