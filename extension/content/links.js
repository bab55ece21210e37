// Where a result really leads. Links are decoded, never followed.
/* exported unwrapLink, guessAddress */

// For these sites Google shows a count of comments or views where the breadcrumb would be.
const HOSTS_BY_SITE_NAME = new Map([
  ["Facebook", "www.facebook.com"],
  ["Instagram", "www.instagram.com"],
  ["LinkedIn", "www.linkedin.com"],
  ["Medium", "medium.com"],
  ["Quora", "www.quora.com"],
  ["Reddit", "www.reddit.com"],
  ["Stack Overflow", "stackoverflow.com"],
  ["TikTok", "www.tiktok.com"],
  ["X", "x.com"],
  ["YouTube", "www.youtube.com"],
]);

/**
 * The web address behind a link, without its fragment; empty if the engine hides it.
 * @param {string} href
 * @param {Redirect} [redirect]
 */
function unwrapLink(href, redirect) {
  try {
    let url = new URL(href);
    if (redirect?.address.test(url.hostname + url.pathname)) {
      const target = redirect.target.exec(url.pathname + url.search)?.[1] ?? "";
      url = new URL(redirect.base64 ? decodeBase64(target) : decodeURIComponent(target));
    }
    url.hash = "";
    return /^https?:$/.test(url.protocol) ? url.href : "";
  } catch {
    return "";
  }
}

/** @param {string} text In the URL-safe alphabet. */
function decodeBase64(text) {
  const bytes = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

/**
 * A stand-in for a hidden address, from "https://example.com › poems › au..." or the site's name;
 * empty if neither gives a host. It ends in "/…" so that it is never taken for a real page.
 * @param {string} breadcrumb
 * @param {string} siteName
 */
function guessAddress(breadcrumb, siteName) {
  const [start = "", ...crumbs] = breadcrumb.split("›").map((crumb) => crumb.trim());
  const shown = /^(https?:\/\/)?((?:[\p{L}\d-]+\.)+\p{L}[\p{L}\d-]+)(?:\/\S*)?$/u.exec(start);
  const host = shown?.[2] ?? HOSTS_BY_SITE_NAME.get(siteName.replace(/\s*·.*/, ""));
  if (!host || !URL.canParse(`https://${host}`)) return "";
  const path = crumbs
    .filter((crumb) => crumb && !/(\.\.\.|…)$/.test(crumb))
    .map((crumb) => crumb.toLowerCase().replace(/[^\p{L}\d_.]+/gu, "-"));
  return [(shown?.[1] ?? "https://") + host, ...path, "…"].join("/");
}
