// What opens over the question: search, history, review, other occurrences, guidelines and progress.

import { chart } from "./chart.js";
import { byId, isolated, labelName, make } from "./dom.js";
import { get, pause } from "./server.js";

const [dialog, body] = [byId("panel"), byId("panel-body")];

export const isOpen = () => dialog.open;
export const close = () => dialog.close();

byId("close").onclick = close;
dialog.addEventListener("click", (event) => { if (event.target === dialog) close(); });
dialog.addEventListener("close", () => { if (!dialog.open) document.activeElement.blur(); });
dialog.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...body.querySelectorAll("input, button.row, .main, .more")];
  if (!by || !stops.length) return;
  event.preventDefault();
  stops[stops.indexOf(document.activeElement) + by]?.focus();
});

export function open(title, ...content) {
  byId("panel-title").replaceChildren(...[title].flat());
  body.replaceChildren(...content.flat().filter(Boolean));
  if (!dialog.open) dialog.showModal();
  body.scrollTop = 0;
  (body.querySelector(".main, input, button.row") ?? body).focus();
}

const soft = (...content) => make("span", { className: "soft" }, ...content);
const note = (...content) => make("p", { className: "soft" }, ...content);

function excerpt({ before, text, after, rtl }, page) {
  return make("span", { className: "excerpt", dir: rtl ? "rtl" : "ltr", lang: page.state.language }, before, make("mark", {}, text), after);
}

/** What an entry of the history said, in a line. */
export function summary(entry) {
  const said = entry.said.flatMap(({ text, label }, at) => [at ? "; " : "", isolated(text), " → ", isolated(labelName(label))]);
  if (entry.kind === "spread") return [...said, ` (other occurrences: ${entry.count})`];
  if (entry.verdict === "bad text") return ["bad text"];
  if (entry.verdict !== "unsure") return said.length ? said : ["no names"];
  return [...said, said.length ? "; " : "", ...(entry.held_out ? [] : [isolated(entry.excerpt.text), " → "]), "unsure"];
}

const TYPING_MS = 120;
let lastSearch = "";

export function search(page) {
  const results = make("div", { role: "status" });
  const input = make("input", { dir: "auto", value: lastSearch, maxLength: 500, ariaLabel: "Search the text", placeholder: "A word or part of one. Capitals and marks do not matter." });
  let searching;
  async function update() {
    const text = (lastSearch = input.value);
    await pause(TYPING_MS);
    if (text !== input.value) return;
    const found = await get("search", { text });
    if (text !== input.value) return;
    const rows = found.results.map((each) =>
      make("li", {}, make("button", { className: "row", onclick: () => page.open(each) }, excerpt(each, page)), each.label && soft(labelName(each.label))));
    const count = found.more ? `The first ${rows.length} matches.` : `Matches: ${rows.length}.`;
    results.replaceChildren(text.trim() && note(count, rows.length > 0 && " Choose one to label it."), make("ul", { className: "rows" }, rows));
  }
  input.oninput = () => { searching = page.attempt(update); };
  input.onkeydown = async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    await searching;
    results.querySelector("button")?.focus();
  };
  open("Search", input, results);
  input.select();
  input.oninput();
}

export async function history(page) {
  const list = make("ul", { className: "rows" });
  const more = make("button", { className: "more" }, "Earlier answers");
  function row(entry) {
    const when = new Date(entry.at).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const facts = [entry.held_out && "held-out", entry.kind === "import" && "imported", entry.state !== "live" && entry.state];
    const item = make("li", { className: entry.state === "live" ? "" : "gone" },
      make("button", { className: "row", onclick: () => page.open(entry.question) },
        excerpt(entry.excerpt, page),
        soft(summary(entry), facts.filter(Boolean).map((fact) => ` · ${fact}`), " · ", isolated(entry.who), ` · ${when}`),
        entry.note && soft("Note: ", isolated(entry.note))),
      entry.state !== "corrected" && make("button", { onclick: toggle }, entry.state === "live" ? "Undo" : "Restore"));
    async function toggle() {
      const place = [...list.children].indexOf(item);
      if (!(await page.toggle(entry))) return;
      // Undoing a correction revives what it corrected, so every row is fetched again.
      const shown = list.children.length;
      const rows = [];
      for (let before = 0; before !== null && rows.length < shown;) before = await fetchRows(before, rows);
      list.replaceChildren(...rows);
      list.children[place]?.lastChild.focus();
    }
    return item;
  }
  async function fetchRows(before, rows) {
    const past = await get("history", { before });
    rows.push(...past.entries.map(row));
    const next = past.more ? past.entries.at(-1).number : null;
    more.hidden = !past.more;
    more.onclick = () => page.attempt(() => extend(next));
    return next;
  }
  async function extend(before) {
    const rows = [];
    await fetchRows(before, rows);
    list.append(...rows);
    rows[0]?.firstChild.focus();
  }
  await extend(0);
  open("History", note(list.children.length ? "Choose an answer to correct it. Nothing is ever deleted." : "There are no answers yet."), list, more);
}

const REASONS = { disagreement: "People disagree", doubt: "The model doubts this" };

export async function review(page) {
  const { items, more } = await get("review");
  const rows = items.map((item) =>
    make("li", {}, make("button", { className: "row", onclick: () => page.open(item.excerpt) },
      excerpt(item.excerpt, page),
      soft(REASONS[item.reason]),
      item.answers.map((entry) => soft(isolated(entry.who), ": ", summary(entry), entry.note && " · Note: ", entry.note && isolated(entry.note))))));
  const advice = rows.length ? "Choose one. Your answer settles it." : "There is nothing to review.";
  open("Review", note(advice, more && ` These are the first ${rows.length}.`), make("ul", { className: "rows" }, rows));
}

export async function occurrences(page, number) {
  const { text, label, occurrences: found, more } = await get("occurrences", { number });
  const title = ["Other occurrences of ", isolated(text)];
  if (!found.length) return open(title, note("There are no others without a label."));
  const apply = make("button", { className: "main" });
  const boxes = found.map((each) => make("input", { type: "checkbox", checked: !each.doubtful, onchange: count }));
  const ticked = () => found.filter((_, at) => boxes[at].checked).map((each) => [each.sentence, each.start]);
  function count() {
    apply.replaceChildren(`Label ${ticked().length} as `, isolated(labelName(label)));
    apply.disabled = !ticked().length;
  }
  count();
  apply.onclick = () => page.spread(number, ticked());
  const rows = found.map((each, at) =>
    make("li", {}, make("label", { className: "row" }, boxes[at], make("span", {}, excerpt(each, page), each.doubtful && soft("May be part of a longer name")))));
  open(title, apply,
    note("Untick any that mean something else here. One Undo takes them all back.", more && ` These are the first ${found.length}; open this again for more.`),
    make("ul", { className: "rows" }, rows));
}

const KEYS = [
  ["Enter", "Accept the guess, or finish a held-out sentence"],
  ["← →", "Take in the word on that side. With Shift, narrow the selection towards that side"],
  ["↑ ↓", "Select the word before or after, to label a neighbour first"],
  ["0", "Not a name"],
  ["N", "A name, but you cannot tell its type"],
  ["U", "Unsure: nothing is learnt"],
  ["B", "Bad text: the whole sentence is set aside"],
  ["Mouse, touch", "Tap beside the selection to widen it, on its end to narrow it, or drag"],
];

const definitions = (rows) => make("dl", {}, rows.flatMap(([term, ...meaning]) => [make("dt", {}, term), make("dd", {}, ...meaning)]));
const written = (text) => text.split(/\r?\n/).map((line) => make("div", { className: "written", dir: "auto" }, line || " "));

export function guidelines({ state }) {
  const types = state.types.map((type) => [
    [isolated(type.name), " ", make("kbd", {}, type.key.toUpperCase())],
    written(type.definition || (state.packet ? "No definition." : "No definition yet. Add one in types.toml.")),
    type.examples.length > 0 && soft("For example: ", type.examples.flatMap((example, at) => [at ? " · " : "", isolated(example)])),
  ]);
  open("Guidelines", definitions(types), make("h3", {}, "Rules"), written(state.guidelines.trim()), make("h3", {}, "Keys"), definitions(KEYS));
}

export async function progress() {
  const content = make("div");
  async function update() {
    const { rows, scores } = await get("progress");
    const drawn = scores?.held_out && scores.curve.at(-1).words > 0;
    content.replaceChildren(definitions(rows),
      ...(drawn ? [make("h3", {}, "Held-out F1, with its 95% interval"), chart(scores.curve)] : []),
      make("p", { className: "soft written" }, (!scores || scores.behind > 0) && "\nThe model is still taking in the latest answers."));
  }
  await update();
  open("Progress", content);
  (async () => {
    for (await pause(); dialog.open && content.isConnected; await pause()) await update().catch(() => {});
  })();
}
