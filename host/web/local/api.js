// The page's line to Demitasse.

const RETRY_MS = 1000;

/** The token comes in the address, and stays with this browser. */
function findToken() {
  const given = new URLSearchParams(location.search).get("token");
  if (!given) return localStorage.getItem("token") ?? "";
  localStorage.setItem("token", given);
  // Over the network a reload needs it too, so there it stays in the address.
  const isLoopback = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  if (isLoopback) history.replaceState(null, "", location.pathname + location.hash);
  return given;
}

const authorization = `Bearer ${findToken()}`;

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  const response = await fetch(`/api/${path}`, { ...options, headers: { authorization, ...options?.headers } }).catch(
    () => {
      throw new Error("Demitasse does not answer. Is it still running?");
    },
  );
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Throws the error of a reply that says it failed. @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function post(path, body = {}) {
  const headers = { "content-type": "application/json" };
  const reply = await (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
  if (reply.success === false)
    throw new Error([reply.error.replace(/^\[\w+\] /, ""), reply.suggestion].join(" ").trim());
  return reply;
}

/** @param {string} name @param {object} [parameters] */
export const tool = (name, parameters) => post(`tools/${name}`, parameters);

/** `EventSource` cannot send the token. @param {AbortSignal} signal @param {(name: string, data: any) => void} hear */
async function readEvents(signal, hear) {
  const { body } = await request("live", { signal });
  const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (unfinished + chunk.value).split("\n\n");
    unfinished = events.pop() ?? "";
    for (const event of events) {
      const [, name, data] = event.match(/^event: (.*)\ndata: (.*)$/s) ?? [];
      if (name) hear(name, JSON.parse(data));
    }
  }
}

/**
 * Follows the live feed for good. A browser allows six connections to one host, so a hidden tab gives
 * its own up: the emergency stop must never queue behind them.
 * @param {(name: string, data: any) => void} hear Also hears `lost` when the feed breaks.
 */
export async function followLive(hear) {
  let connection = new AbortController();
  document.addEventListener("visibilitychange", () => document.hidden && connection.abort());
  for (;;) {
    if (!document.hidden) {
      connection = new AbortController();
      await readEvents(connection.signal, hear).catch(() => {});
      hear("lost", null);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
