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

/** Undoes `Archive` of host/src/web/pack.rs. */
export async function openArchive() {
  const { length, ...packed } = payload.transpiled.archive;
  const [literals, steps] = await Promise.all([unpack(packed.literals), unpack(packed.steps)]);
  const bytes = new Uint8Array(length);
  let [taken, end] = [0, 0];
  for (const [literalCount, from, copyCount] of JSON.parse(new TextDecoder().decode(steps))) {
    bytes.set(new Uint8Array(literals, taken, literalCount), end);
    bytes.copyWithin(end + literalCount, from, from + copyCount);
    taken += literalCount;
    end += literalCount + copyCount;
  }
  return bytes;
}
