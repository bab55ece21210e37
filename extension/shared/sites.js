// What a result's site is: its host or, where many people share that, one person's part of it.
/* exported sitesOf, isVideo */

/** @type {Record<string, RegExp>} Each matches the author's or channel's part of a path. */
const SHARED_HOSTS = {
  "dev.to": /^\/(?!t\/)[^/?]+/,
  "facebook.com": /^\/(groups\/[^/?]+|(?!(watch|reel|events|share|p|people|\w+\.php)\b)[^/?]+)/,
  "github.com": /^\/(?!(topics|orgs)\/)[^/?]+/,
  "instagram.com": /^\/(?!(p|reels?|explore|popular)\/)[^/?]+/,
  "linkedin.com": /^\/(in|company)\/[^/?]+/,
  "medium.com": /^\/(?!(p|m|tag)\/)[^/?]+/,
  "reddit.com": /^\/(r|user)\/[^/?]+/,
  "substack.com": /^\/(pub\/|@)[^/?]+/,
  "tiktok.com": /^\/@[^/?]+/,
  "twitter.com": /^\/(?!(i|hashtag)\/)[^/?]+/,
  "x.com": /^\/(?!(i|hashtag)\/)[^/?]+/,
  // A video's address does not name its channel.
  "youtube.com": /^\/((@|channel\/|c\/|user\/|shorts\/)[^/?]+|watch\?v=[\w-]+)/,
};

/**
 * The sites that an address is on, the narrowest first.
 * @param {string} url It ends in "/…" if it is a guess.
 */
function sitesOf(url) {
  const { hostname, pathname, search } = new URL(url.replace(/…$/, ""));
  const shared = hostname.replace(/^(www|m|mobile|old|open)\./, "");
  if (!Object.hasOwn(SHARED_HOSTS, shared)) return [hostname.replace(/^www\.(?=.+\.)/, "")];
  const path = SHARED_HOSTS[shared].exec(pathname.replace("/%40", "/@") + search)?.[0];
  return path ? [shared + path, shared] : [shared];
}

/** @param {string} site */
function isVideo(site) {
  return /^youtube\.com\/(watch\?|shorts\/)/.test(site);
}
