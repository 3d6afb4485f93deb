// The labelling page: one question at a time, and the commands that act on it.

import { skipWait, takeSeconds } from "./clock.js";
import { byId } from "./dom.js";
import { Draft } from "./draft.js";
import { commandFor } from "./keys.js";
import * as panels from "./panels.js";
import { alarm, showContext, showDraft, showState, showWaiting } from "./screen.js";
import { followPointer, paint, reveal, showSentence } from "./sentence.js";
import { get, pause, send, unsent } from "./server.js";
import { stored } from "./storage.js";

// Nobody reads a new question this fast, so the same command again is a slip of the finger.
const DOUBLE_PRESS_MS = 250;
const CATCH_UP_MS = 4000;
const MOVES = new Set(["growLeft", "growRight", "shrinkLeft", "shrinkRight", "previousWord", "nextWord"]);

const noteBox = byId("note");
let state = null;
let draft = null;
let held = false;
let busy = false;
let reach = 0;
let unreachable = false;
let turn = 0; // Counts what has been shown or sent, so that a slow reply never replaces something newer.
let lastSent = { command: null, at: -Infinity };

const place = ({ sentence, start, stop }) => ({ sentence, start, stop });

function ask(question) {
  turn++;
  draft = question && new Draft(question);
  reach = 0;
  Object.assign(noteBox, { value: question?.note ?? "", hidden: !question?.note });
  showSentence(question, state.language);
  showContext({});
  redraw();
  if (draft) reveal(draft.start, "center");
  else if (!state.finished) awaitQuestion();
}

function redraw() {
  showState(state, held);
  if (draft) {
    showDraft(draft);
    paint(draft);
  } else showWaiting(state, held);
  stored(() => sessionStorage.setItem(state.id, JSON.stringify({ held, draft, note: noteBox.value })));
}

async function awaitQuestion() {
  for (const mine = ++turn; mine === turn;) {
    try {
      const next = await get("state", { held_out: held, wait: 2 });
      if (mine !== turn) return;
      state = next;
      if (!panels.isOpen()) skipWait();
      if (state.question || state.finished) ask(state.question);
      else redraw();
    } catch (error) {
      alarm(error.message);
      await pause();
    }
  }
}

async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    panels.close();
    alarm(error.message);
    return false;
  }
}

/** Nothing else can be done until it ends, so no answer goes to a question that was not on the screen. */
async function alone(action) {
  if (busy) return false;
  turn++;
  document.body.ariaBusy = String((busy = true));
  const result = await attempt(action);
  document.body.ariaBusy = String((busy = false));
  if (state && !draft && !state.finished) awaitQuestion();
  return result;
}

async function save(path, body) {
  state = await send(state.id, path, { held_out: held }, body, (error) => {
    panels.close();
    alarm(`Not saved yet. ${error.message} Your answer is kept here, and will be saved as soon as it can be.`);
  });
  skipWait();
}

function submit(extra = {}) {
  const { question, tags } = draft;
  paint(draft);
  return alone(async () => {
    await save("answers", { ...place(question), tags, replaces: question.replaces, note: noteBox.value.toWellFormed?.() ?? noteBox.value, seconds: takeSeconds(), ...extra });
    ask(state.question);
  });
}

/** Stay on the question in hand, with the work done on it, unless it has been answered elsewhere. */
async function resume(kept, note) {
  const mine = turn;
  const question = kept && (await get("question", place(kept.question)));
  if (mine !== turn || document.activeElement === noteBox) return;
  if (!question || question.replaces !== kept.question.replaces) return ask(state.question);
  const renewed = { ...question, guess: question.guess ?? kept.question.guess };
  const labels = new Set([null, "", "?", ...state.types.map((type) => type.name)]);
  const usable = [kept.tags, ...kept.past].flat().every((tag) => labels.has(tag && tag.slice(2)));
  // In a team something changes all the time, and mostly elsewhere.
  if (usable && kept === draft && JSON.stringify(renewed) === JSON.stringify(draft.question)) return redraw();
  ask(renewed);
  if (usable) Object.assign(draft, kept, { question: draft.question });
  Object.assign(noteBox, { value: note, hidden: !note });
  redraw();
}

async function refresh() {
  if (busy || !state) return;
  const mine = turn;
  const next = await get("state", { held_out: held });
  if (mine !== turn || document.activeElement === noteBox) return;
  const changed = next.revision !== state.revision;
  const seen = (each) => JSON.stringify([each.problem, each.model.error]);
  const news = unreachable || seen(next) !== seen(state);
  unreachable = false;
  state = next;
  if (changed || (!draft && state.question)) await resume(draft, noteBox.value);
  else if (news) redraw();
}

const setMode = (heldOut) => alone(async () => {
  state = await get("state", { held_out: heldOut });
  held = heldOut;
  ask(state.question);
});

/** The Enter that chose something in a panel must not, pressed twice, also accept the question behind it. */
const guardEnter = () => { lastSent = { command: "accept", at: performance.now() }; };

const page = {
  get state() { return state; },
  attempt,
  open: (where) => alone(async () => {
    const question = await get("question", place(where));
    panels.close();
    guardEnter();
    ask(question);
  }),
  toggle: (entry) => alone(async () => {
    await save(entry.state === "live" ? "undo" : "restore", { number: entry.number });
    await resume(draft, noteBox.value);
    return true;
  }),
  spread: (number, places) => alone(async () => {
    panels.close();
    guardEnter();
    await save("spread", { number, places, seconds: takeSeconds() });
    ask(state.question);
  }),
};

const onDraft = {
  accept: () => draft.accept() && submit(),
  label: (name) => draft.label(name) && submit(),
  outside: () => draft.label("O") && submit(),
  untyped: () => draft.label("?") && submit(),
  unsure: () => { draft.unsure(); return submit(); },
  badText: () => submit({ bad_text: true }),
  clear: () => draft.clear(),
  growLeft: () => draft.moveEdge("left", 1),
  growRight: () => draft.moveEdge("right", 1),
  shrinkLeft: () => draft.moveEdge("left", -1),
  shrinkRight: () => draft.moveEdge("right", -1),
  previousWord: () => draft.step(-1),
  nextWord: () => draft.step(1),
  note: () => { noteBox.hidden = false; noteBox.focus(); },
  context: () => void attempt(async () => {
    const { question } = draft;
    const context = await get("context", { sentence: question.sentence, reach: (reach = Math.min(2 * reach || 2, 50)) });
    if (draft?.question !== question) return;
    showContext(context, question);
    reveal(draft.start, "center");
  }),
};

const anywhere = {
  undo() {
    if (draft?.past.length) {
      draft.back();
      return Promise.resolve(redraw());
    }
    return state.last && alone(async () => {
      const { number, kind, question } = state.last;
      await save("undo", { number });
      ask(kind === "spread" ? state.question : await get("question", question));
    });
  },
  spread: () => void (state.last?.spreadable && alone(() => panels.occurrences(page, state.last.number))),
  search: () => panels.search(page),
  history: () => void alone(() => panels.history(page)),
  review: () => void (state.member || alone(() => panels.review(page))),
  guidelines: () => panels.guidelines(page),
  progress: () => void alone(panels.progress),
  next() {
    if (reach) showContext({});
    else if (draft && !draft.past.length && !noteBox.value) setMode(held);
    reach = 0;
  },
  questions: () => void setMode(false),
  heldOut: () => void setMode(true),
  switchMode: () => void setMode(!held),
};

/** A command that must not be repeated by a slip gives a promise. */
function run(name, argument, at) {
  const command = argument ? `${name} ${argument}` : name;
  if (busy || !state || (command === lastSent.command && at - lastSent.at < DOUBLE_PRESS_MS)) return;
  if (document.querySelector(`.unavailable[data-do=${name}]`)) return;
  const result = anywhere[name] ? anywhere[name]() : draft && onDraft[name](argument);
  lastSent = { command: result instanceof Promise ? command : null, at };
  if (!lastSent.command && draft && !anywhere[name]) {
    redraw();
    reveal(name === "growLeft" || name === "previousWord" ? draft.start : draft.stop - 1, "nearest");
  }
}

addEventListener("keydown", (event) => {
  if (panels.isOpen() || !state) return;
  if (event.target === noteBox) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) noteBox.blur();
    return;
  }
  if (event.target.matches("button") && ["Enter", " "].includes(event.key)) return;
  const [name, argument] = commandFor(event, state.types) ?? [];
  if (!name) return;
  event.preventDefault();
  if (!event.repeat || MOVES.has(name)) run(name, argument, event.timeStamp);
});
addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  if (!button) return;
  if (event.detail) button.blur(); // After a click, Enter must accept, not press this button again.
  run(button.dataset.do, button.dataset.with, event.timeStamp);
});
noteBox.addEventListener("input", redraw);
// Another tab may have answered, or someone may have edited the types.
const catchUp = () => !document.hidden && refresh().catch((error) => {
  unreachable = true;
  if (!busy) alarm(error.message);
});
addEventListener("focus", catchUp);
setInterval(catchUp, CATCH_UP_MS);
followPointer(() => (busy ? null : draft), () => draft && redraw());

async function start() {
  const { id } = (state = await get("state"));
  const kept = stored(() => JSON.parse(sessionStorage.getItem(id)));
  held = kept?.held ?? false;
  for (const { path, change } of unsent(id)) await save(path, change);
  state = await get("state", { held_out: held });
  await resume(kept?.draft, kept?.note);
  return true;
}

while (!(await alone(start))) await pause();
