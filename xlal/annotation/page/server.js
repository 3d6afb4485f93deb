// Talking to xlal. A change is kept in the browser until xlal has it on disk, and is sent until it does.

const RETRY_MS = 1000;
const TIMEOUT_MS = 30_000;

export class Refusal extends Error {}

export const pause = (ms = RETRY_MS) => new Promise((resolve) => setTimeout(resolve, ms));

async function request(path, query, body) {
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
  throw new ([413, 422].includes(response.status) ? Refusal : Error)(content.error);
}

export const get = (path, query = {}) => request(path, query);

/** Browsers may refuse storage, and then a change is only kept while its page is open. */
export function stored(action) {
  try { return action(); } catch { return null; }
}

/** Resolves with the new state once the change is saved. Its id makes a repeat harmless. */
export async function send(project, path, query, body, failed) {
  const change = { id: crypto.randomUUID(), ...body };
  const key = `${project}/${change.id}`;
  stored(() => localStorage.setItem(key, JSON.stringify({ path, change })));
  for (;;) {
    try {
      const state = await request(path, query, change);
      stored(() => localStorage.removeItem(key));
      return state;
    } catch (error) {
      if (error instanceof Refusal) {
        stored(() => localStorage.removeItem(key));
        throw error;
      }
      failed(error);
      await pause();
    }
  }
}

/** Changes that a closed or reloaded page left unconfirmed. */
export function unsent(project) {
  const entries = stored(() => Object.entries(localStorage)) ?? [];
  return entries.filter(([key]) => key.startsWith(`${project}/`)).map(([, value]) => JSON.parse(value));
}
