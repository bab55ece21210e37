// The options page: where the server is, its token, and the user's SearXNG instances.

import {
  patternFor,
  readSettings,
  readSetup,
  writeSettings,
  YAHOO_JAPAN,
} from "../background/settings.js";
import { searxngAddress, serverAddress } from "./addresses.js";

const [serverField, tokenField, searxngField] = ["server", "token", "searxng"].map(
  (id) => /** @type {HTMLInputElement} */ (byId(id)),
);

// Read now, as nothing may be awaited between a click and a request for access.
const setup = await readSetup();

async function saveServer() {
  const server = serverAddress(serverField.value.trim() || setup.address);
  const token = tokenField.value.trim();
  if (/[^!-~]/.test(token)) throw new Error("A token has no spaces or accents. Copy it again.");
  await obtainAccess(server);
  await change({ server: serverField.value.trim() && server, token });
  serverField.value = (await readSettings()).server;
  return checkServer();
}

async function addInstance() {
  const address = searxngAddress(searxngField.value);
  await obtainAccess(address);
  await change({ searxng: [...new Set([...(await readSettings()).searxng, address])] });
  searxngField.value = "";
  return "Added. Your next search there will be tagged.";
}

async function allowYahooJapan() {
  await obtainAccess(YAHOO_JAPAN);
  await ask("settingsChanged", {});
  return "Your next search on Yahoo! JAPAN will be tagged.";
}

/** @param {string} address */
async function removeInstance(address) {
  await change({ searxng: (await readSettings()).searxng.filter((other) => other !== address) });
  searxngField.focus();
  return `Removed ${address}.`;
}

/**
 * Browsers ask the user only if nothing was awaited since the click.
 * @param {string} address
 */
async function obtainAccess(address) {
  const { origin, host } = new URL(address);
  if (!(await chrome.permissions.request({ origins: [patternFor(origin)] }))) {
    throw new Error(`Nothing was saved, because access to ${host} was not allowed.`);
  }
}

/** @param {Partial<import("../background/settings.js").Settings>} settings */
async function change(settings) {
  const before = await originsInUse();
  await writeSettings(settings);
  await ask("settingsChanged", {});
  await listInstances();
  const needed = [...(await originsInUse()), ...chrome.runtime.getManifest().host_permissions];
  const origins = before.filter((origin) => !needed.includes(origin));
  if (origins.length > 0) await chrome.permissions.remove({ origins });
}

async function originsInUse() {
  const { server, searxng } = await readSettings();
  return [server, ...searxng].map((address) => patternFor(new URL(address).origin));
}

async function listInstances() {
  const items = (await readSettings()).searxng.map((address) => {
    const click = () => showOutcome("searxng-status", () => removeInstance(address));
    const attributes = { type: "button", class: "link", "aria-label": `Remove ${address}`, click };
    return element("li", { class: "spread" }, address, element("button", attributes, "Remove"));
  });
  byId("instances").replaceChildren(...items);
}

/**
 * @param {string} id
 * @param {() => Promise<string>} work
 */
async function showOutcome(id, work) {
  // An earlier, slower check fills a box that is no longer in the page.
  const box = element("div", { class: "muted" }, "Checking…");
  byId(id).replaceChildren(box);
  const outcome = await work().then(
    (message) => element("p", { class: "done" }, icon("check"), message),
    (error) => problemNotice(Problem.from(error)),
  );
  box.replaceWith(outcome);
}

for (const [name, work] of Object.entries({ server: saveServer, searxng: addInstance })) {
  byId(`${name}-form`).addEventListener("submit", (event) => {
    event.preventDefault();
    showOutcome(`${name}-status`, work);
  });
}
byId("yahoo-japan").addEventListener("click", () => showOutcome("searxng-status", allowYahooJapan));

const { server, token } = await readSettings();
serverField.value = server;
tokenField.value = token;
await listInstances();
await showOutcome("server-status", checkServer);
