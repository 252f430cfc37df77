// Where documents come from: the page itself in a report, or else the server.

/** @typedef {(name: string) => Promise<unknown>} Load */

/**
 * @typedef {object} Source
 * @property {boolean} isServer
 * @property {Load} get Keeps the document for a while.
 * @property {Load} ask Does not.
 */

const MOST_CACHED = 160;

/** @returns {Promise<Source>} */
export async function openSource() {
  const packed = document.getElementById("documents")?.textContent ?? "";
  const ask = packed === "" ? serverSource() : await packedSource(packed);
  return { isServer: packed === "", get: cached(ask), ask };
}

/**
 * @param {string} base64 Of gzipped lines: each document's name, then its JSON.
 * @returns {Promise<Load>}
 */
async function packedSource(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const lines = (await new Response(unpacked).text()).split("\n");
  /** @type {Map<string, string>} */
  const documents = new Map();
  for (let line = 0; line + 1 < lines.length; line += 2)
    documents.set(lines[line], lines[line + 1]);
  return async (name) => JSON.parse(documents.get(name) ?? "null");
}

/** @returns {Load} */
function serverSource() {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return async (name) => {
    const response = await fetch(`document?${new URLSearchParams({ token, name })}`).catch(() => {
      throw new Error("reckon ui does not answer. Is it still running?");
    });
    if (response.status === 404) return null;
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
}

/**
 * Keeps the documents that were used last. One that is null does not exist.
 * @param {Load} source
 * @returns {Load}
 */
function cached(source) {
  /** @type {Map<string, Promise<unknown>>} */
  const kept = new Map();
  return (name) => {
    const loading = kept.get(name) ?? source(name);
    kept.delete(name);
    kept.set(name, loading);
    loading.catch(() => kept.delete(name));
    const [oldest] = kept.keys();
    if (kept.size > MOST_CACHED) kept.delete(oldest);
    return loading;
  };
}
