// Where documents come from: the page itself in a report, or else the server.

/** @typedef {(name: string) => Promise<unknown>} Source */

const MOST_CACHED = 64;

/** @returns {Promise<Source>} */
export async function openSource() {
  const packed = document.getElementById("documents")?.textContent ?? "";
  return packed === "" ? serverSource() : packedSource(packed);
}

/**
 * @param {string} base64 Of gzipped lines: each document's name, then its JSON.
 * @returns {Promise<Source>}
 */
async function packedSource(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const lines = (await new Response(unpacked).text()).split("\n");
  /** @type {Map<string, string>} */
  const documents = new Map();
  for (let line = 0; line + 1 < lines.length; line += 2)
    documents.set(lines[line], lines[line + 1]);
  return cached(async (name) => JSON.parse(documents.get(name) ?? "null"));
}

/** @returns {Source} */
function serverSource() {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return cached(async (name) => {
    const response = await fetch(`document?${new URLSearchParams({ token, name })}`).catch(() => {
      throw new Error("reckon ui does not answer. Is it still running?");
    });
    if (response.status === 404) return null;
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  });
}

/**
 * Keeps the documents that were used last. One that is null does not exist.
 * @param {Source} source
 * @returns {Source}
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
