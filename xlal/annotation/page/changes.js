// A packet's answers, undos and restorings. The list only grows, so a later file holds every earlier one.

import { byId } from "./dom.js";
import { stored } from "./storage.js";

const ANSWERS_FORMAT = 1;

export const packet = JSON.parse(byId("packet").textContent);
const key = `xlal answers ${packet.id}`;
let known = [];

/** Whether the browser holds all that has been done. */
export let kept = true;

function merge(others) {
  const byIds = new Map([...others, ...known].map((change) => [change.id, change]));
  known = [...byIds.values()].sort((one, other) => one.at - other.at);
}

/** Earliest first, with any that another tab has made. */
export function changes() {
  merge(stored(() => JSON.parse(localStorage.getItem(key))) ?? []);
  return known;
}

function keep(added) {
  merge([...changes(), ...added]);
  kept = Boolean(stored(() => (localStorage.setItem(key, JSON.stringify(known)), true)));
}

/** Its time is later than any before it, even if the clock has been put back. */
export const add = (change) => keep([{ at: Math.max(Date.now(), (changes().at(-1)?.at ?? 0) + 1), ...change }]);

export function answersFile() {
  const head = JSON.stringify({ xlal: "answers", format: ANSWERS_FORMAT, project: packet.project, packet: packet.id });
  return `${head.slice(0, -1)},\n"changes":[\n${changes().map((change) => JSON.stringify(change)).join(",\n")}\n]}\n`;
}

/** Take in a file that this packet saved, here or elsewhere. False if it is no such file. */
export function takeUp(text) {
  const file = stored(() => JSON.parse(text));
  const sound = (change) => change?.id && change.at > 0 && (change.target || (packet.questions[change.question] && Array.isArray(change.tags)));
  if (file?.packet !== packet.id || file.format !== ANSWERS_FORMAT || !file.changes?.every?.(sound)) return false;
  keep(file.changes);
  return true;
}

keep([]); // So that a browser which cannot store is found out before any work is done.
