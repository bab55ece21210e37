// Everything that the extension's parts say to each other.
//
// Content scripts cannot be modules, so the files in shared/ and content/ are plain scripts with
// one global scope. Each names what it offers the others in an `exported` comment.
/* exported ask, Problem */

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
 *
 * @typedef {{name: string, description: string}} Genre
 * @typedef {{url?: string, site?: string}} CorrectionTarget One of the two.
 *
 * @typedef {object} Filter
 * @property {boolean} enabled
 * @property {"hide" | "dim"} mode
 * @property {string[]} excluded Standing exclusions, for every tab.
 * @property {string[]} only For one tab.
 *
 * @typedef {object} Summary What a filter does to one page of results.
 * @property {number} total
 * @property {[genre: string, count: number][]} counts Commonest first.
 * @property {number} filtered How many results are hidden or dimmed.
 * @property {boolean} relaxed The filter would leave nothing, so it is not applied.
 * @property {boolean} revealed The user asked to see the hidden results.
 * @property {boolean} offerNext Little is left, and the engine has another page.
 *
 * @typedef {"down" | "slow" | "stranger" | "token" | "permission" | "refused"} ProblemKind
 * @typedef {{kind: ProblemKind, message: string}} ProblemReport
 * @typedef {{engine: string, summary: Summary, problem?: ProblemReport}} PageReport
 */

/**
 * @typedef {object} BackgroundRequests Without `tabId`, a request is about the sender's tab.
 * @property {(request: {tabId?: number}) => Filter} getFilter
 * @property {(request: {tabId?: number, change: Partial<Filter>}) => void} setFilter
 * @property {(request: {records: PageRecord[]}) => Tagging[]} annotate
 * @property {(request: {record: PageRecord}) => Tagging} save
 * @property {(request: {url: string, site: string}) => CorrectionTarget[]} corrections
 *   Those that cover a page, the one in force first.
 * @property {(request: {target: CorrectionTarget, genres: string[]}) => void} correct
 * @property {(request: {target: CorrectionTarget}) => void} uncorrect
 * @property {(request: {}) => Genre[]} genres
 * @property {(request: {}) => {version: string, pages: number}} health
 * @property {(request: {}) => string} styles
 * @property {(request: {}) => void} settingsChanged
 *
 * @typedef {"report" | "filterChanged" | "tagsChanged" | "toggleRevealed" | "nextPage"} TabRequest
 *   What a results page can be told. It answers each with a PageReport.
 */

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
  const { answer, problem } = await chrome.runtime.sendMessage({ type, request });
  if (problem) throw new Problem(problem);
  return answer;
}
