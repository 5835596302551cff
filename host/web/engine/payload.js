import { byId } from "../dom.js";

/** @type {Payload} */
export const payload = JSON.parse(byId("payload").textContent ?? "");

/** @param {string} packed gzip in base64 */
export function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
