// The words round the sentence: the prompt, the buttons and the footer.

import { byId, isolated, labelName, make } from "./dom.js";
import { namesIn, phrase } from "./draft.js";
import { summary } from "./panels.js";

export function alarm(message) {
  Object.assign(byId("alert"), { textContent: message ?? "", hidden: !message });
}

let shownTypes;

export function showState(state, held) {
  document.title = `${state.name} · xlal`;
  byId("name").textContent = state.member ? `${state.name} · ${state.who}` : state.name;
  byId("review").hidden = Boolean(state.member);
  byId("questions").ariaPressed = String(!held);
  byId("held-out").ariaPressed = String(held);
  if (shownTypes !== (shownTypes = JSON.stringify(state.types))) {
    byId("types").replaceChildren(...state.types.map((type) => {
      const button = make("button", { title: type.definition }, isolated(type.name), make("kbd", {}, type.key.toUpperCase()));
      Object.assign(button.dataset, { do: "label", with: type.name });
      return button;
    }));
  }
  byId("last").replaceChildren(...(state.last ? [state.packet ? "Answered: " : "Saved: ", ...summary(state.last)] : []));
  byId("undo").hidden = !state.last;
  byId("spread").hidden = !state.last?.spreadable;
  byId("count").textContent = `${held ? "Sentences" : "Answers"}: ${state.answers.toLocaleString("en")}${state.packet ? ` of ${state.packet.size}` : ""}`;
  alarm(state.problem ?? (state.model.error && `Answers are being saved, but the model has stopped learning. ${state.model.error}`));
}

export function showWaiting(state, held) {
  document.querySelector("main").className = "idle";
  const finished = held ? "There is no held-out sentence left to label." : "There is nothing left to ask about.";
  const meanwhile = "You can read the guidelines, search, or label held-out sentences meanwhile.";
  const other = held ? "Press Questions for the rest" : "Press Held-out for the last part";
  const next = !state.packet ? "" : state.packet.others ? ` ${other}, and then Send answers.` : " Now press Send answers.";
  byId("prompt").textContent = state.finished ? finished + next : `${state.model.doing ?? "Getting ready"}… ${meanwhile}`;
}

/** The names that accepting would save. */
function outcome({ question, tags, suggested }) {
  const all = tags.map((tag, word) => tag ?? suggested[word]);
  const names = namesIn(all).map(([start, stop, label]) => ["; ", isolated(phrase(question, start, stop)), " → ", isolated(labelName(label))]);
  return names.length ? names.flat().slice(1) : ["no names here"];
}

export function showDraft(draft) {
  const { question } = draft;
  document.querySelector("main").className = "";
  byId("undo").hidden &&= !draft.past.length;
  const asked = isolated(phrase(question, question.start, question.stop));
  const where = question.whole ? "this sentence" : "the marked words";
  const prompt = !draft.several ? ["Is ", asked, " a name, or part of one?"] : question.guess ? [`Are the names in ${where} right? Correct them, then accept.`] : [`Label every name in ${where}, then finish.`];
  if (question.held_out) prompt.push(" The model never sees it, and makes no suggestions.");
  if (question.replaces) prompt.unshift("Answered before. ");
  else if (question.seeking) prompt.push(" Looking for examples of ", isolated(question.seeking), ".");
  byId("prompt").replaceChildren(...prompt);

  const selection = isolated(phrase(question, draft.start, draft.stop));
  const caption = {
    finish: question.guess ? ["Accept: ", ...outcome(draft)] : ["Finish: the other words are not names"],
    keep: ["Save as shown"],
    return: ["Back to ", asked.cloneNode(true)],
    guess: ["Accept: ", selection, " → ", isolated(labelName(draft.guess))],
  }[draft.accepting];
  byId("accept").disabled = !caption;
  byId("accept").firstChild.replaceChildren(...(caption ?? ["Choose a label for ", selection]));
  byId("outside").firstChild.replaceChildren("Not a name: ", isolated(phrase(question, ...draft.outsideRange)));
}

export function showContext({ before = [], after = [] }, question) {
  const lines = (texts) => texts.map((text) => make("p", { dir: question.rtl ? "rtl" : "ltr" }, text));
  byId("before").replaceChildren(...lines(before));
  byId("after").replaceChildren(...lines(after), question?.place ? make("p", { dir: "ltr" }, make("small", {}, question.place)) : "");
}
