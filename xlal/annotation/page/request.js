// One request to xlal. In a packet, offline.js takes this module's place.

const TIMEOUT_MS = 30_000;

/** An error that is `final` would only come again. */
export async function request(path, query, body) {
  const sending = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, content;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { ...sending, signal: AbortSignal.timeout(TIMEOUT_MS) });
    content = await response.json();
  } catch {
    throw new Error("xlal is not answering. If it has stopped, run xlal annotate again.");
  }
  if (response.ok) return content;
  // Only these can never succeed. A full disk or a stopped server may be put right.
  throw Object.assign(new Error(content.error), { final: [413, 422].includes(response.status) });
}
