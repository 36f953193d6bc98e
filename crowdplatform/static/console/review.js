// The review queue's keys. Labels have the digits and letters, so each command has a sign.

import { Field } from "../work/field.js";
import { prefer, preferences } from "../work/storage.js";
import { enlargeOrPlay, zoom } from "../work/zoom.js";

const main = document.querySelector("main");
const form = document.getElementById("review");
const fields = [...document.querySelectorAll(".values-form .control")].map((box) => new Field(box));
const note = form?.elements.note;
const entered = () => JSON.stringify(fields.map(({ state }) => state.map(({ value }) => value).sort()));
const shown = entered();
let active;
let isSent = false;

function activate(field) {
  active = field ?? active;
  for (const each of fields) each.box.classList.toggle("active", each === active);
}

function move(by) {
  activate(fields[fields.indexOf(active) + by]);
  active.box.focus({ preventScroll: true });
  if (fields.length > 1) reveal(active.box);
}

// Focus alone does not scroll to what lies under the pinned button.
const reveal = (element) => element.scrollIntoView({ block: "nearest" });
note?.addEventListener("focus", () => reveal(note));

function choose(option) {
  active.choose(option, option.type === "radio" || !option.checked);
  move(option.type === "radio" ? 1 : 0);
}

const buttonFor = (key) => main.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);

function actionFor({ key, target, shiftKey }) {
  const isTyping = target.matches("textarea, [type=text], [type=number], [role=combobox]");
  if (key === "Enter") {
    const isItsOwn = target.matches("a, button, summary, audio, video") || (target === note && shiftKey);
    return isItsOwn ? null : () => buttonFor(key)?.click();
  }
  if (key === "Escape" && isTyping) return () => move(0);
  if (isTyping || !preferences.shortcuts) return null;
  if (buttonFor(key)) return () => buttonFor(key).click();
  if (key === "+") return () => enlargeOrPlay(main);
  if (!active) return null;
  if (key === "/") return () => note.focus();
  if (key === "Backspace") return () => active.clear();
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (step && fields.length > 1 && !target.matches("input, audio, video")) return () => move(step);
  const option = active.options.find(({ dataset }) => dataset.shortcut === key.toLowerCase());
  return option && (() => choose(option));
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"))) return;
  const action = actionFor(event);
  if (action) {
    event.preventDefault();
    // A key that is held down must not decide one question after another.
    if (!event.repeat && !isSent) action();
  } else if (preferences.shortcuts && /^[\p{L}\p{N}]$/u.test(event.key) && !event.target.matches("input, textarea")) {
    active?.textBox?.focus();
    active?.textBox?.select?.();
  }
});
document.addEventListener("submit", () => (isSent = true));
addEventListener("pageshow", () => (isSent = false));

for (const field of fields) {
  field.box.addEventListener("focusin", () => activate(field));
  field.box.addEventListener("pick", () => move(field.box.querySelector("[type=checkbox]") ? 0 : 1));
  field.box.addEventListener("change", ({ target }) => {
    if (field.options.includes(target)) field.choose(target, target.checked);
  });
}

const caption = form?.querySelector("[data-changed]");
if (caption && !form.querySelector("[role=alert]")) {
  const unchanged = caption.textContent;
  form.addEventListener("entered", () => {
    caption.textContent = entered() === shown ? unchanged : caption.dataset.changed;
  });
}

const toggle = form?.querySelector("[data-preference]");
if (toggle) {
  toggle.closest("p").classList.add("offered");
  toggle.checked = preferences.shortcuts;
  toggle.addEventListener("change", () => {
    prefer("shortcuts", toggle.checked);
    main.classList.toggle("keyed", toggle.checked);
  });
}

main.querySelector(".shown")?.addEventListener("click", (event) => {
  const link = event.target.closest("[data-zoom]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  zoom(link.querySelector("img"));
});

main.classList.toggle("keyed", preferences.shortcuts);
activate(fields[0]);
