// Talking to xlal. A change is kept in the browser until xlal has it on disk, and is sent until it does.

import { request } from "./request.js";
import { stored } from "./storage.js";

const RETRY_MS = 1000;

export const pause = (ms = RETRY_MS) => new Promise((resolve) => setTimeout(resolve, ms));

export const get = (path, query = {}) => request(path, query);

// A packet opened on a phone may not count as secure, and then has no crypto.randomUUID.
const newId = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");

/** Resolves with the new state once the change is saved. Its id makes a repeat harmless. */
export async function send(project, path, query, body, failed) {
  const change = { id: newId(), ...body };
  const key = `${project}/${change.id}`;
  stored(() => localStorage.setItem(key, JSON.stringify({ path, change })));
  for (;;) {
    try {
      const state = await request(path, query, change);
      stored(() => localStorage.removeItem(key));
      return state;
    } catch (error) {
      if (error.final) {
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
