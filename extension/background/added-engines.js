// The content script for engines that the user adds: their SearXNG instances, and Yahoo! JAPAN.

import { patternFor, readSettings, YAHOO_JAPAN } from "./settings.js";

let queue = Promise.resolve();

/** Calls take turns, because a script's id can be registered only once. */
export function registerAddedEngines() {
  queue = queue.then(register, register);
  return queue;
}

async function register() {
  const matches = (await readSettings()).searxng.map(patternFor);
  if (await chrome.permissions.contains({ origins: [YAHOO_JAPAN] })) matches.push(YAHOO_JAPAN);
  await chrome.scripting.unregisterContentScripts();
  if (matches.length === 0) return;
  const [{ js, css }] = chrome.runtime.getManifest().content_scripts ?? [];
  // Firefox gives the manifest's files as whole URLs.
  const paths = (files = [""]) => files.map((file) => file.replace(chrome.runtime.getURL(""), ""));
  await chrome.scripting.registerContentScripts([
    {
      id: "added engines",
      matches,
      js: paths(js),
      css: paths(css),
      runAt: "document_end",
    },
  ]);
}
