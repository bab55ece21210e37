// The search engines, as data. A new one also needs its hosts in the manifest.
/* exported currentEngine, engineAt, botCheckAt, BOT_CHECK */

/**
 * @typedef {object} Redirect How an engine wraps its links.
 * @property {RegExp} address Matches a wrapped link's host and path.
 * @property {RegExp} target Captures the real address. No match means that it is hidden.
 * @property {boolean} [base64] Otherwise it is percent-encoded.
 *
 * @typedef {object} Engine
 * @property {string} name
 * @property {RegExp} [address] Matches the host and path of its pages of results.
 * @property {Record<string, RegExp>} [parameters] What they hold on the web tab; absent is "".
 * @property {RegExp} [botCheck] Matches the host and path of a bot check with a page of its own.
 * @property {string} [marker] Selects something on its pages of results, whatever their host.
 * @property {string} result Selects each organic result.
 * @property {string} [skip] Ads and panels, in which nothing is a result.
 * @property {string} [wrapper] An ancestor that is hidden along with a result.
 * @property {boolean} [rows] A result is a table row and those after it, up to the next link.
 * @property {string} link Within a result, as are the next four.
 * @property {string} [title] The link, unless given.
 * @property {string} snippet
 * @property {string} [breadcrumb] What stands in for a hidden address.
 * @property {string} [siteName]
 * @property {Redirect} [redirect]
 * @property {[ancestor: string, position: InsertPosition]} bar Its place, from the first result.
 * @property {string} next The link to the next page, or the button of a form that asks for it.
 * @property {boolean} [appends] Instead, `next` makes the engine's script add them to this page.
 * @property {boolean} [hydrates] Its scripts can fail if the page changes before they have run.
 */

/** @type {Redirect} */
const DUCKDUCKGO_REDIRECT = {
  address: /^(\w+\.)?duckduckgo\.com\/l\/$/,
  target: /[?&]uddg=([^&]+)/,
};

// Engines buy their bot checks from the same few makers, so one selector serves them all.
const BOT_CHECK =
  "#captcha-form, #challenge-form, form[action*=captcha i], .captcha, .g-recaptcha, .h-captcha, .cf-turnstile, .CheckboxCaptcha, [data-testid=anomaly-modal]";

const GOOGLE_TITLE = "h3, [role=heading][aria-level='3']";
const SEARXNG_MEDIA =
  ".category-images, .category-videos, .category-news, .category-music, .category-map";

/** @type {Engine[]} */
const ENGINES = [
  {
    name: "Google",
    address: /^www\.google\.[a-z.]+\/search$/,
    parameters: { tbm: /^$/, udm: /^(|14|web)$/ },
    botCheck: /^(\w+\.)?google\.[a-z.]+\/sorry\b/,
    // The last is a card of posts on X.
    result: ":is(#rso, [id^=arc-srp]) :is(.Ww4FFb, .vt6azd:not(.g-blk), .eejeod)",
    skip: ".related-question-pair, [data-text-ad], #tads, #bottomads, #rhs",
    // On a phone the title can stand beside the link.
    link: `a:has(${GOOGLE_TITLE}), :scope:has(${GOOGLE_TITLE}) a:is(.UBFage, [role=presentation]), :scope.eejeod a`,
    title: GOOGLE_TITLE,
    snippet: ".VwiC3b, .ITZIwc",
    breadcrumb: "cite, .ob9lvb",
    siteName: ".VuuXrf",
    redirect: {
      address: /^www\.google\.(com|cat|(com?\.)?[a-z]{2})\/(url|goto)$/,
      target: /[?&](?:q|url)=(https?(?::|%3A)[^&]+)/i,
    },
    bar: [".MjjYud", "beforebegin"],
    next: "a#pnnext, a.T7sFge[href]",
  },
  {
    name: "Bing",
    address: /^\w+\.bing\.com\/search$/,
    botCheck: /^\w+\.bing\.com\/(turing\/captcha|challenge)\b/,
    result: "#b_results > li.b_algo",
    skip: ".b_ad, .b_algo:has(.b_adSlug)",
    link: "h2 a, .b_algoheader > a",
    title: "h2",
    snippet: ".b_caption p, p[class*=b_lineclamp]",
    breadcrumb: ".b_attribution cite",
    redirect: { address: /^\w+\.bing\.com\/ck\/a$/, target: /[?&]u=a1([\w-]+)/, base64: true },
    bar: ["#b_results", "afterbegin"],
    next: "a.sb_pagN",
  },
  {
    name: "DuckDuckGo HTML",
    address: /^(\w+\.)?duckduckgo\.com\/html\/?$/,
    result: ".result.web-result",
    skip: ".result--ad",
    link: "a.result__a",
    snippet: ".result__snippet",
    redirect: DUCKDUCKGO_REDIRECT,
    bar: ["#links", "afterbegin"],
    next: ".nav-link input[type=submit][value^=Next]",
  },
  {
    name: "DuckDuckGo Lite",
    address: /^(\w+\.)?duckduckgo\.com\/lite\/?$/,
    result: "tr:has(> td > a.result-link)",
    skip: ".result-sponsored",
    rows: true,
    link: "a.result-link",
    snippet: "td.result-snippet",
    redirect: DUCKDUCKGO_REDIRECT,
    bar: ["table", "beforebegin"],
    next: "form.next_form input[type=submit]",
  },
  {
    name: "DuckDuckGo",
    address: /^(\w+\.)?duckduckgo\.com\/$/,
    parameters: { q: /./, ia: /^(?!images|videos|news|shopping|chat)/, iaxm: /^$/ },
    result: "ol.react-results--main > li[data-layout=organic]",
    link: "a[data-testid=result-title-a]",
    snippet: "[data-result=snippet]",
    redirect: DUCKDUCKGO_REDIRECT,
    bar: ["ol", "beforebegin"],
    next: "button#more-results",
    appends: true,
  },
  {
    name: "Brave",
    address: /^search\.brave\.com\/search$/,
    botCheck: /^search\.brave\.com\/.*captcha/,
    result: ".snippet[data-type=web]",
    link: "a",
    title: ".title",
    snippet: ".generic-snippet .content",
    bar: ["#results", "afterbegin"],
    next: "#pagination a.icon-end",
    hydrates: true,
  },
  {
    name: "Startpage",
    address: /^(\w+\.)?startpage\.com\/(do|sp|rvd)\/\w*search$/,
    botCheck: /^(\w+\.)?startpage\.com\/(do|sp)\/captcha/,
    result: ":is(.w-gl, .w-bg) > .result",
    link: "a.result-link",
    title: "h2",
    snippet: "p.description",
    bar: [".w-gl, .w-bg", "afterbegin"],
    next: ".pagination form:last-of-type button",
    hydrates: true,
  },
  {
    name: "Ecosia",
    address: /^www\.ecosia\.org\/search$/,
    result: "article[data-test-id=organic-result]",
    wrapper: ".mainline__result-wrapper",
    link: "a.result__link",
    title: "h2",
    snippet: "[data-test-id=web-result-description]",
    bar: [".mainline__result-wrapper", "beforebegin"],
    next: "a[data-test-id=next-button]",
    hydrates: true,
  },
  {
    name: "Yahoo",
    address: /^(?!images|video|news)(\w+\.)?search\.yahoo\.com\/(yhs\/)?search\b/,
    result: ".algo",
    skip: "ol[class*=Ads], #right",
    wrapper: "li",
    link: ".compTitle a",
    title: "h3",
    snippet: ".compText p",
    redirect: { address: /^r\.search\.yahoo\.com\//, target: /\/RU=([^/]+)/ },
    bar: ["ol", "beforebegin"],
    next: "a.next",
  },
  {
    name: "Yahoo! JAPAN",
    address: /^search\.yahoo\.co\.jp\/search$/,
    result: ".sw-Card.Algo",
    wrapper: ".sw-CardBase",
    link: "a",
    title: "h3",
    snippet: ".sw-Card__summary",
    bar: [".sw-CardBase", "beforebegin"],
    next: ".Pagenation__next a",
    hydrates: true,
  },
  {
    name: "Mojeek",
    address: /^www\.mojeek\.com\/search$/,
    parameters: { fmt: /^(?!images|news)/ },
    result: "ul.results-standard > li",
    link: "h2 a.title",
    snippet: "p.s",
    bar: ["ul", "beforebegin"],
    next: ".pagination li:last-child a",
  },
  {
    name: "Yandex",
    address: /^(yandex\.[a-z.]+|ya\.ru)\/search(\/touch)?\/?$/,
    botCheck: /^(\w+\.)?(yandex\.[a-z.]+|ya\.ru)\/(show|check)captcha/,
    result: ".serp-item",
    // Its own answers have a name; ads are results with a label.
    skip: "[data-fast-name], #search-result-aside, .serp-item:has(.AdvLabel, .serp-adv__counter)",
    link: "a.OrganicTitle-Link",
    title: "h2",
    snippet: ".OrganicText",
    bar: [".serp-list", "afterbegin"],
    next: "a.Pager-Item_type_next",
    hydrates: true,
  },
  {
    name: "Kagi",
    address: /^kagi\.com\/(html\/)?search$/,
    // Widgets carry Kagi's hooks for extensions too, and grouped results lack them.
    result: "._ext_ub_r:is(.search-result, :has(.__sri-desc)), ._ext_ub_r .search-result, .__srgi",
    link: "a._ext_ub_u, .__srgi-title a",
    title: "._ext_ub_t, .__srgi-title a",
    snippet: ".__sri-desc",
    bar: [".sri-group", "beforebegin"],
    next: "a#load_more_results",
    hydrates: true,
  },
  {
    name: "SearXNG",
    // The tab is not in the address of a search that was posted, so its results tell.
    marker: `html:has(meta[name=generator][content^=searx i]) #results:is(:not(:has(.result)), :has(.result:not(${SEARXNG_MEDIA})))`,
    result: "#urls article.result",
    skip: SEARXNG_MEDIA,
    link: "h3 a",
    snippet: "p.content:not(.empty_element)",
    bar: ["#urls", "afterbegin"],
    next: "#pagination form.next_page button",
  },
];

/** The engine whose web results this page shows now, if any. */
function currentEngine() {
  return (
    engineAt(location.href) ??
    ENGINES.find(({ marker }) => marker && document.querySelector(marker))
  );
}

/** @param {string} url */
function botCheckAt(url) {
  const { hostname, pathname } = new URL(url);
  return ENGINES.find(({ botCheck }) => botCheck?.test(hostname + pathname));
}

/** @param {string} url */
function engineAt(url) {
  const { hostname, pathname, searchParams } = new URL(url);
  return ENGINES.find(
    ({ address, parameters = {} }) =>
      address?.test(hostname + pathname) &&
      Object.entries(parameters).every(([name, form]) => form.test(searchParams.get(name) ?? "")),
  );
}
