// A packet's stand-in for request.js: it replies as xlal would, from the packet and its list of changes.

import { add, changes, kept, packet } from "./changes.js";
import { namesIn, phrase } from "./draft.js";

const NOT_KEPT = "This browser cannot store your answers. They are lost if you close or reload this page, so press Send answers before you stop.";

/** Earliest first. Of those to one question, the last that is not undone stands. */
function answers() {
  const all = changes();
  const latest = new Map(all.filter((change) => change.target).map((change) => [change.target, change.kind]));
  const undone = (answer) => latest.get(answer.id) === "undo";
  const given = all.filter((change) => change.kind === "answer");
  const standing = new Map(given.filter((answer) => !undone(answer)).map((answer) => [answer.question, answer]));
  return given.map((answer) => ({ ...answer, state: undone(answer) ? "undone" : standing.get(answer.question) === answer ? "live" : "corrected" }));
}

const numberOf = ({ sentence }) => packet.questions.findIndex((question) => question.sentence === sentence);
const wholeTags = (answer) => packet.questions[answer.question].words.map((_, word) => answer.tags[word - answer.start] ?? null);

/** An undo takes back what accepting added: the guessed names, and the plain words. The corrections stay. */
function corrections(tags, guess) {
  const own = tags.map((tag, word) => (tag === "O" && (guess?.[word] ?? "O") === "O" ? null : tag));
  const guessed = namesIn(guess ?? []).map(String);
  for (const name of namesIn(tags)) if (guessed.includes(String(name))) own.fill(null, name[0], name[1]);
  return own;
}

function view(number) {
  const { excerpt, context, ...question } = packet.questions[number];
  const given = answers().filter((answer) => answer.question === number);
  const standing = given.find((answer) => answer.state === "live");
  const known = question.words.map(() => null);
  const tags = standing ? wholeTags(standing) : given.length ? corrections(wholeTags(given.at(-1)), question.guess) : known;
  return { ...question, known, tags, replaces: standing?.at ?? null, note: standing?.note ?? "" };
}

function entry(answer) {
  const [question, tags] = [packet.questions[answer.question], wholeTags(answer)];
  const { sentence, start, stop, held_out, excerpt } = question;
  const said = namesIn(tags).map(([first, last, label]) => ({ text: phrase(question, first, last), label }));
  const verdict = answer.bad_text ? "bad text" : !tags.slice(start, stop).some(Boolean) ? "unsure" : said.length ? "name" : "not a name";
  const { at, kind, note, state } = answer;
  return { number: at, at, kind, note, state, who: packet.who, held_out, verdict, said, excerpt, question: { sentence, start, stop } };
}

/** The numbers of the questions, or of the held-out sentences, and of those among them with no answer. */
export function tally(held) {
  const answered = new Set(answers().filter((answer) => answer.state === "live").map((answer) => answer.question));
  const all = [...packet.questions.keys()].filter((number) => packet.questions[number].held_out === held);
  return { all, left: all.filter((number) => !answered.has(number)) };
}

function state({ held_out: held = false }) {
  const { all, left } = tally(held);
  const { id, name, language, who, types, guidelines } = packet;
  const last = answers().findLast((answer) => answer.state === "live");
  return {
    id, name, language, who, types, guidelines,
    packet: { size: all.length, others: tally(!held).left.length },
    problem: kept ? null : NOT_KEPT,
    model: {},
    revision: changes().length,
    answers: all.length - left.length,
    last: last ? entry(last) : null,
    question: left.length ? view(left[0]) : null,
    finished: !left.length,
  };
}

const READ = {
  state,
  question: (place) => view(numberOf(place)),
  context: (place) => packet.questions[numberOf(place)].context,
  history: () => ({ entries: answers().reverse().map(entry), more: false }),
};

function answer({ id, tags, bad_text, note, seconds, ...place }) {
  const start = Math.max(tags.findIndex(Boolean), 0);
  const told = bad_text ? [] : tags.slice(start, tags.findLastIndex(Boolean) + 1);
  return { id, kind: "answer", question: numberOf(place), start, tags: told, seconds, bad_text, note: note.trim() || undefined };
}

export async function request(path, query, body) {
  if (!body) return READ[path](query);
  const target = () => answers().find((each) => each.at === body.number).id;
  add(path === "answers" ? answer(body) : { id: body.id, kind: path, target: target() });
  return state(query);
}
