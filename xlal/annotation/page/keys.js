// Which command a key stands for, on any keyboard layout.

const COMMANDS = {
  enter: "accept", " ": "accept", 0: "outside", n: "untyped", u: "unsure", b: "badText", x: "clear",
  z: "undo", backspace: "undo", a: "spread", w: "context", k: "note", escape: "next",
  f: "search", r: "history", q: "review", g: "guidelines", v: "progress", t: "switchMode",
  arrowup: "previousWord", arrowdown: "nextWord", arrowleft: "growLeft", arrowright: "growRight",
};
const SHIFTED = { arrowleft: "shrinkRight", arrowright: "shrinkLeft" };

/** A Latin letter is taken as typed. Any other character goes by the key's place on a US keyboard. */
function keyOf(event) {
  const key = (event.key ?? "").toLowerCase();
  if (/^[a-z0-9]$/.test(key) || (key in COMMANDS && key.length > 1)) return key;
  return /^(?:Key|Digit|Numpad)(.)$/.exec(event.code)?.[1].toLowerCase() ?? (event.code === "Space" ? " " : key);
}

/** [command, its argument], or null. */
export function commandFor(event, types) {
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return key === "z" && !event.altKey && !event.shiftKey ? ["undo"] : null;
  const type = types.find((each) => each.key === key);
  if (type) return ["label", type.name];
  const command = (event.shiftKey && SHIFTED[key]) || COMMANDS[key];
  return command ? [command] : null;
}
