// The only code that talks to the Genresift server.

import { isOnThisMachine, patternFor, readSettings } from "./settings.js";

const QUICK_MS = 5000;
// For a whole page, and for a change that may make a genre learn again.
const PATIENT_MS = 25_000;

export class ServerError extends Error {
  /**
   * @param {ProblemKind} kind
   * @param {string} message
   * @param {number} [status]
   */
  constructor(kind, message, status) {
    super(message);
    this.kind = kind;
    this.status = status;
  }
}

/**
 * @param {"GET" | "POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {{body?: object, patient?: boolean}} options
 * @returns {Promise<any>} The decoded answer.
 */
export async function callServer(method, path, { body, patient } = {}) {
  const { server, token } = await readSettings();
  const { host } = new URL(server);
  if (!(await chrome.permissions.contains({ origins: [patternFor(server)] }))) {
    throw new ServerError("permission", `The browser does not let Genresift reach ${host}.`);
  }
  await confirmIdentity(server);

  const headers = new Headers();
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (body) headers.set("Content-Type", "application/json");
  const request = { method, headers, body: JSON.stringify(body) };
  const { response, json } = await send(server + path, request, patient ? PATIENT_MS : QUICK_MS);
  if (response.ok) return json;
  if (response.status === 401) {
    throw new ServerError("token", `The server ${token ? "refused the" : "needs a"} token.`);
  }
  const message = json?.error ?? `The server answered with status ${response.status}.`;
  throw new ServerError(response.status === 409 ? "conflict" : "refused", message, response.status);
}

/**
 * Another program may hold the port, as AirPlay does on macOS. It gets no searches and no token.
 * @param {string} server
 */
async function confirmIdentity(server) {
  const { response, json } = await send(`${server}/health`, {}, QUICK_MS);
  const challenge = response.headers.get("WWW-Authenticate") ?? "";
  if (json?.name !== "genresift" && !/realm="?genresift/i.test(challenge)) {
    throw absence("stranger", server, `What answers at ${new URL(server).host} is not Genresift.`);
  }
}

/**
 * @param {string} url
 * @param {RequestInit} request
 * @param {number} timeout In milliseconds.
 */
async function send(url, request, timeout) {
  const signal = AbortSignal.timeout(timeout);
  try {
    const response = await fetch(url, {
      ...request,
      signal,
      cache: "no-store",
      credentials: "omit",
      redirect: "manual",
    });
    return { response, json: parseJson(await response.text()) };
  } catch {
    const { host } = new URL(url);
    throw signal.aborted
      ? absence("slow", url, `The server at ${host} is taking too long to answer.`)
      : absence("down", url, `Genresift is not running at ${host}.`);
  }
}

/**
 * `genresift setup` is the remedy for these only where the server is on this machine.
 * @param {"down" | "slow" | "stranger"} kind
 * @param {string} address
 * @param {string} message
 */
function absence(kind, address, message) {
  return new ServerError(isOnThisMachine(address) ? kind : "remote", message);
}

/** @param {string} text */
function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
