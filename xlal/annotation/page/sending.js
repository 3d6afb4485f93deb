// A packet's way home: its answers as a file to save, share or copy. Only packets load this module.

import { answersFile, changes, kept, packet, takeUp } from "./changes.js";
import { make } from "./dom.js";
import { tally } from "./offline.js";
import { close, open } from "./panels.js";

function progress(what, held) {
  const { all, left } = tally(held);
  return all.length > 0 && `${what}: ${all.length - left.length} of ${all.length}. `;
}

function show() {
  const text = answersFile();
  // Phones share .txt files, but refuse .json.
  const name = `answers-${packet.who.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}-${packet.id.slice(0, 6)}-${changes().length}.txt`;
  const file = new File([text], name, { type: "text/plain" });
  const told = make("p", { role: "status" });
  const tell = (message) => { told.textContent = message; };
  const box = make("textarea", { value: text, readOnly: true, hidden: true, rows: 5, ariaLabel: "Your answers, as text" });
  const picker = make("input", { type: "file", hidden: true, onchange: resume });

  function save() {
    make("a", { href: URL.createObjectURL(file), download: name }).click();
    tell(`Look for ${name} in your downloads, and send it. If it is not there, copy the text instead.`);
  }
  const share = () => navigator.share({ files: [file] }).catch((error) => error.name !== "AbortError" && tell("This browser cannot share it. Save it or copy it instead."));
  async function copy() {
    box.hidden = false;
    box.select();
    try {
      await navigator.clipboard.writeText(text);
      tell("Copied. Paste it into a message.");
    } catch {
      tell("Select all the text in the box, copy it, and paste it into a message.");
    }
  }
  async function resume() {
    if (!picker.files.length) return;
    if (!takeUp(await picker.files[0].text())) return tell("That is not an answers file from this packet.");
    close();
    dispatchEvent(new Event("focus")); // The page then catches up.
  }

  open("Send answers",
    make("p", {}, progress("Questions answered", false), progress("Held-out sentences", true)),
    make("p", {}, "Send your answers to whoever gave you this packet. Do it as often as you like: each file holds all that you have done."),
    make("div", { className: "ways" },
      make("button", { className: "main", onclick: save }, "Save the file"),
      navigator.canShare?.({ files: [file] }) && make("button", { onclick: share }, "Share it"),
      make("button", { onclick: copy }, "Copy it as text")),
    told, box,
    make("p", { className: "soft" }, "On another phone, or if this browser has forgotten your answers:"),
    make("div", { className: "ways" }, make("button", { onclick: () => picker.click() }, "Go on from a saved file")), picker);
}

for (const element of document.querySelectorAll("[data-live]")) element.classList.add("unavailable");
document.querySelector("nav").append(make("button", { id: "send", onclick: show }, "Send answers"));
addEventListener("beforeunload", (event) => { if (!kept && changes().length) event.preventDefault(); });
