// SearXNG has no fixed address, so its content script is registered for those the user adds.

import { patternFor, readSettings } from "./settings.js";

let queue = Promise.resolve();

/** Calls take turns, because a script's id can be registered only once. */
export function registerSearxng() {
  queue = queue.then(register, register);
  return queue;
}

async function register() {
  const { searxng } = await readSettings();
  await chrome.scripting.unregisterContentScripts();
  if (searxng.length === 0) return;
  const [{ js, css }] = chrome.runtime.getManifest().content_scripts ?? [];
  // Firefox gives the manifest's files as whole URLs.
  const paths = (files = [""]) => files.map((file) => file.replace(chrome.runtime.getURL(""), ""));
  await chrome.scripting.registerContentScripts([
    {
      id: "searxng",
      matches: searxng.map(patternFor),
      js: paths(js),
      css: paths(css),
      runAt: "document_end",
    },
  ]);
}
