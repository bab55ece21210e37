// Addresses as people type or paste them.

/**
 * "5050", "localhost:5050" and a link to the search page all name a server.
 * @param {string} text
 */
export function serverAddress(text) {
  const typed = text.trim().replace(/^:?(?=\d+$)/, "localhost:");
  return parse(typed, "http").origin;
}

/**
 * An instance's home page, also from a link to one of its searches.
 * @param {string} text
 */
export function searxngAddress(text) {
  const typed = text.trim();
  const isLocal = /^(localhost|[\d.]+)(:|\/|$)/i.test(typed);
  const { origin, pathname } = parse(typed, isLocal ? "http" : "https");
  return origin + pathname.replace(/(\/(search|preferences))?\/*$/, "");
}

/**
 * @param {string} text
 * @param {string} usualScheme
 */
function parse(text, usualScheme) {
  const whole = text.includes("://") ? text : `${usualScheme}://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  // A star would ask the browser for access to many sites at once.
  if (!url || !/^https?:$/.test(url.protocol) || /[*%]/.test(url.host)) {
    throw new Error(`“${text}” is not a web address.`);
  }
  return url;
}
