// The sentence on the screen, and selecting in it with a mouse or a finger.

import { byId, make } from "./dom.js";
import { labelOf, spanAt } from "./draft.js";

const box = byId("sentence");
let words = [];
let gaps = [];

export function showSentence(question, language) {
  words = (question?.words ?? []).map((word) => make("span", {}, word));
  gaps = (question?.gaps ?? []).map((gap) => make("span", {}, gap));
  words.forEach((word, number) => { word.dataset.word = number; });
  box.replaceChildren();
  words.forEach((word, number) => box.append(word, gaps[number]));
  Object.assign(byId("text"), { lang: language, scrollTop: 0 });
  box.dir = question?.rtl ? "rtl" : "ltr";
}

export function paint(draft) {
  const { question } = draft;
  const tags = draft.tags.map(() => null);
  const kinds = [...tags];
  // The linguist's own labels come first, then earlier ones, and the guess only where there are none.
  for (const [kind, layer] of [["own", draft.tags], ["known", question.whole ? null : question.known], ["guess", draft.suggested]]) {
    for (let word = 0; word < tags.length; word++) {
      const span = layer?.[word]?.startsWith("I-") ? null : spanAt(layer, word);
      if (!span || tags.slice(...span).some(Boolean)) continue;
      tags.splice(word, span[1] - word, ...layer.slice(...span));
      kinds.fill(kind, ...span);
    }
  }
  const style = (word) => (!tags[word] ? "" : tags[word] === "O" ? "plain" : kinds[word] === "guess" ? "guessed" : "name");
  const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");
  words.forEach((element, word) => {
    const chosen = draft.start <= word && word < draft.stop;
    const asked = !question.whole && question.start <= word && word < question.stop;
    const [first, last] = [word === draft.start, word === draft.stop - 1];
    element.className = `${style(word)} ${classes({ chosen, asked, first, last, pointed: asked && !draft.several && word === question.start })}`;
    gaps[word].className = `${tags[word + 1]?.startsWith("I-") ? style(word) : ""} ${classes({ chosen: chosen && !last, asked: asked && word + 1 < question.stop })}`;
    const label = labelOf(tags[word]);
    if (tags[word]?.startsWith("B-")) element.dataset.label = (label === "?" ? "name" : label) + (kinds[word] === "guess" ? "?" : "");
    else if (label === "O" && (!draft.several || (question.guess?.[word] ?? "O") !== "O")) element.dataset.label = "no";
    else delete element.dataset.label;
  });
}

export function reveal(word, block) {
  words[word]?.scrollIntoView({ block });
}

/**
 * A drag selects a stretch. A tap beside the selection widens it, one on its end narrows it, and any other
 * selects just that word. With Shift, a click extends the selection.
 */
export function followPointer(currentDraft, changed) {
  const wordAt = (event) => Number(document.elementFromPoint(event.clientX, event.clientY)?.dataset.word ?? NaN);
  let anchor = NaN;
  let dragged = false;
  box.addEventListener("pointerdown", (event) => { [anchor, dragged] = [event.button ? NaN : wordAt(event), false]; });
  box.addEventListener("pointercancel", () => { anchor = NaN; });
  addEventListener("pointermove", (event) => {
    const word = anchor >= 0 ? wordAt(event) : NaN;
    if (word >= 0 && (dragged ||= word !== anchor)) {
      currentDraft()?.select(Math.min(anchor, word), Math.max(anchor, word) + 1);
      changed();
    }
  });
  addEventListener("pointerup", (event) => {
    const [draft, word] = [currentDraft(), anchor];
    anchor = NaN;
    if (!draft || !(word >= 0) || dragged) return;
    const { start, stop } = draft;
    const held = draft.moved || !draft.several || draft.suggested[start]; // Otherwise the cursor only rests there.
    if (event.shiftKey || (held && (word === start - 1 || word === stop))) draft.select(Math.min(start, word), Math.max(stop, word + 1));
    else if (held && stop - start > 1 && word === start) draft.select(start + 1, stop);
    else if (held && stop - start > 1 && word === stop - 1) draft.select(start, stop - 1);
    else draft.select(...draft.nameAt(word));
    changed();
  });
}
