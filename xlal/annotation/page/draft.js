// An answer in the making: the tags given so far, and the selected words.
// xlal/annotation/draft.py is its twin for the terminal, and one table of cases tests both.

/** The name, or the one plain word, that `word` is in, as [start, stop]. Null if it has no tag. */
export function spanAt(tags, word) {
  if (!tags?.[word]) return null;
  let [start, stop] = [word, word + 1];
  while (tags[start].startsWith("I-")) start--;
  while (tags[stop]?.startsWith("I-")) stop++;
  return [start, stop];
}

export const labelOf = (tag) => tag && (tag.slice(2) || tag);

/** Each as [start, stop, type]. */
export const namesIn = (tags) => tags.flatMap((tag, word) => (tag?.startsWith("B-") ? [[...spanAt(tags, word), labelOf(tag)]] : []));

export const phrase = ({ words, gaps }, start, stop) => words.slice(start, stop).map((word, at) => (at ? gaps[start + at - 1] : "") + word).join("");

export class Draft {
  constructor(question) {
    this.question = question;
    const untouched = question.whole && !question.tags.some(Boolean);
    this.tags = [...(untouched ? question.known : question.tags)];
    this.past = [];
    this.goHome();
  }

  get length() { return this.tags.length; }
  get several() { return this.question.several; } // Then the answer waits for Enter.
  get guess() { return labelOf(this.question.guess?.[this.question.start]); }
  get onAsked() { return this.start < this.question.stop && this.stop > this.question.start; }
  get answered() { return Boolean(this.tags[this.question.start]); }

  /** Until the selection is moved, it is only the guess, and "not a name" speaks of the asked words alone. */
  get outsideRange() {
    return this.moved || this.several ? [this.start, this.stop] : [this.question.start, this.question.stop];
  }

  /** The guessed names that no label overlaps. */
  get suggested() {
    const { guess, known } = this.question;
    return this.tags.map((_, word) => {
      const span = guess?.[word] !== "O" && spanAt(guess, word);
      return span && ![...this.tags.slice(...span), ...known.slice(...span)].some(Boolean) ? guess[word] : null;
    });
  }

  goHome() {
    const { start, stop, guess, known, whole } = this.question;
    // Words from a search, with no guess or answer, are likely to be one name.
    if (whole || (this.several && (guess || this.tags.some(Boolean)))) return this.#restFrom(start);
    const span = [this.tags, guess, known].map((tags) => spanAt(tags, start)).find(Boolean);
    [this.start, this.stop] = span ?? [start, stop];
    this.moved = false;
  }

  /** On the next guessed name, or else on this word. */
  #restFrom(word) {
    const next = this.suggested.findIndex((tag, at) => tag && at >= word);
    [this.start, this.stop] = this.nameAt(next < 0 ? Math.min(word, this.question.stop - 1) : next);
    this.moved = false;
  }

  /** Among several words, a name is selected whole, except in a held-out or imported sentence. */
  nameAt(word) {
    const layers = this.several && (this.question.guess || !this.question.whole) ? [this.tags, this.suggested] : [];
    return layers.map((tags) => spanAt(tags, word)).find(Boolean) ?? [word, word + 1];
  }

  select(start, stop) {
    if (0 <= start && start < stop && stop <= this.length) [this.start, this.stop, this.moved] = [start, stop, true];
  }

  /** Move the left or right edge by a word, outwards (1) or inwards (-1), as they are on the screen. */
  moveEdge(side, by) {
    if ((side === "left") !== this.question.rtl) this.select(this.start - by, this.stop);
    else this.select(this.start, this.stop + by);
  }

  step(by) {
    this.select(...this.nameAt(by > 0 ? this.stop : this.start - 1));
  }

  /** Take back the last change to the tags. */
  back() {
    this.tags = this.past.pop() ?? this.tags;
  }

  clear(start = this.start, stop = this.stop) {
    this.past.push([...this.tags]);
    for (let word = start; word < stop; word++) {
      const span = spanAt(this.tags, word);
      if (span) this.tags.fill(null, ...span);
    }
  }

  /** Label the selection. True if that answers the question. */
  label(label) {
    const [start, stop] = label === "O" ? this.outsideRange : [this.start, this.stop];
    this.clear(start, stop);
    for (let word = start; word < stop; word++) {
      this.tags[word] = label === "O" ? "O" : `${word === start ? "B" : "I"}-${label}`;
    }
    if (this.several) {
      this.#restFrom(stop);
      return false;
    }
    if (this.onAsked) return true;
    this.goHome();
    return false;
  }

  /** What Enter would do: "finish", "keep", "guess", "return", or nothing. */
  get accepting() {
    if (this.several) return "finish";
    if (!this.onAsked) return "return";
    if (this.answered) return this.moved ? null : "keep";
    return this.guess && !(this.guess === "O" && this.moved) ? "guess" : null;
  }

  /** True if that answers the question. */
  accept() {
    const action = this.accepting;
    if (action === "finish") {
      this.past.push(this.tags);
      const [{ start, stop, known, whole }, suggested] = [this.question, this.suggested];
      const plain = (word) => start <= word && word < stop && (whole || !known[word]);
      this.tags = this.tags.map((tag, word) => tag ?? suggested[word] ?? (plain(word) ? "O" : null));
    }
    if (action === "return") this.goHome();
    return action === "guess" ? this.label(this.guess) : action === "finish" || action === "keep";
  }

  /** Take back what was said of the asked words. Labels on neighbours stay, as do names among several. */
  unsure() {
    if (this.several) this.tags = this.tags.map((tag) => (tag === "O" ? null : tag));
    else this.clear(this.question.start, this.question.stop);
  }
}
