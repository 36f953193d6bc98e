// What keys and clicks do on the labelling page.

import { isTouchScreen } from "./question.js";
import { preferences } from "./storage.js";
import { BACK, gettext, isolated } from "./text.js";
import { enlargeOrPlay, zoom } from "./zoom.js";

export function listen(stepper, signal) {
  const { form } = stepper;
  // Arrow keys click each radio button that they pass. Those who move that way confirm with Enter.
  let isArrowing = false;

  function choose(input, isChecked = true) {
    const { current } = stepper;
    const field = current.fields.find(({ box }) => box.contains(input));
    if (field) return field.choose(input, isChecked);
    input.checked = isChecked;
    if (isChecked && current.passes.includes(input)) current.pass(input);
    stepper.save();
    if (!isChecked || isArrowing) return;
    if (input.value === "flag") current.note.focus();
    else stepper.proceed();
  }

  function onEntered({ detail: { field, isFinal } }) {
    stepper.current.entered(field);
    stepper.save();
    if (isArrowing) return;
    if (isFinal) stepper.advance();
    else if (!field.entry) {
      const chosen = field.summary || gettext("nothing chosen");
      stepper.announce(`${isolated(field.title)}: ${chosen}`);
    }
  }

  const commands = {
    ",": () => stepper.go(stepper.position - 1),
    ".": () => stepper.go(stepper.position + 1),
    "+": () => enlargeOrPlay(stepper.current?.section),
    "=": () => stepper.current?.section.querySelectorAll(".source").forEach((each) => (each.open = !each.open)),
    "?": () => document.getElementById("help").showModal(),
  };

  function actionForEnter({ target, shiftKey }) {
    const { current } = stepper;
    if (!current || target.matches("a, button, summary, audio, video")) return null;
    if (target.type === "textarea" && (shiftKey || isTouchScreen.matches)) return null;
    if (target.type === "radio" || current.passes.includes(target)) return () => choose(target);
    return () => stepper.advance();
  }

  function actionFor(event) {
    const { key, target } = event;
    const { current } = stepper;
    if (key === "Enter") return actionForEnter(event);
    if (key === "Escape" && current) return () => current.askPreviousField();
    // In an empty search box a key is a shortcut, unless it could begin a label.
    const isSearch = target.role === "combobox";
    const couldSearch = () => target.value || isLetter(key) || target.dataset.initials.includes(key);
    if (isSearch ? couldSearch() : takesText(target)) return null;
    if (/^Arrow(Left|Right)$/.test(key) && !target.matches("input, audio, video")) {
      return commands[key === BACK ? "," : "."];
    }
    if (key === "Backspace" && !isSearch && target.closest(".several .control")) return () => current.active.clear();
    if (!preferences.shortcuts) return null;
    const input = current?.inputFor(key) ?? current?.inputFor(latinKey(event));
    if (!input) return commands[latinKey(event)];
    const isUnticking = input.checked && input.type === "checkbox" && !("exclusive" in input.dataset);
    return () => choose(input, !isUnticking);
  }

  function onKey(event) {
    isArrowing = event.key.startsWith("Arrow");
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    if (event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"))) return;
    const action = actionFor(event);
    // A key that is held down must not answer, or submit, one question after another.
    if (action || (event.repeat && event.key === "Enter")) event.preventDefault();
    if (event.repeat || form.ariaBusy) return;
    if (action) return action();
    const isStrayLetter = isLetter(event.key) && !takesText(event.target);
    if (isStrayLetter && preferences.shortcuts) stepper.current?.active?.textBox?.focus();
  }

  function onClick(event) {
    const { target } = event;
    if (form.ariaBusy) {
      event.preventDefault();
      event.stopPropagation();
    } else if (["radio", "checkbox"].includes(target.type)) {
      choose(target, target.checked);
    } else if (target.closest("[data-zoom]") && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      zoom(target.closest("[data-zoom]").querySelector("img"));
    } else if (target.closest("[data-do=help]")) commands["?"]();
    else if (target.closest("[data-do=proceed]")) stepper.finish();
  }

  document.addEventListener("keydown", onKey, { signal });
  document.addEventListener("keyup", () => (isArrowing = false), { signal });
  form.addEventListener("click", onClick, { capture: true });
  form.addEventListener("input", ({ target }) => target === stepper.current?.note && stepper.save());
  form.addEventListener("entered", onEntered);
  form.addEventListener("nopick", ({ target }) => target.hasAttribute("open") || stepper.advance());
}

/** What the key would type on a Latin keyboard, so that shortcuts work on an Arabic one too. */
export function latinKey({ key, code }) {
  if (/^[ -~]+$/.test(key)) return key;
  if (key === "؟") return "?";
  return { Comma: ",", Period: ".", BracketLeft: "[", BracketRight: "]" }[code] ?? code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? key;
}

const isLetter = (key) => /^[\p{L}\p{N}]$/u.test(key);
const takesText = ({ type }) => ["text", "textarea", "number"].includes(type);
