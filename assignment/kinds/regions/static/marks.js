// How a mark looks, on a text or a picture. A mark has its place, a `label` (an id) and a `name`.
// A result's has a `confidence`, and one that is only proposed `isFaint`.

import { element } from "../../work/element.js";

/** Labels are mostly numbered in a row, and this step keeps neighbours' colours far apart. */
const HUE_STEP = 150;

/** Returns an element in the mark's colour. One that has no label yet is grey. */
export function coloured(tag, className, { label, isFaint }, ...children) {
  const node = element(tag, { className }, ...children);
  node.classList.toggle("faint", Boolean(isFaint));
  node.classList.toggle("unlabelled", !label);
  node.style.setProperty("--hue", (label * HUE_STEP) % 360);
  return node;
}

export function caption({ name, confidence }) {
  return confidence === undefined ? name : `${name} ${Math.round(100 * confidence)}%`;
}

export const tagOf = (mark) => Object.assign(coloured("span", "mark-tag", mark, caption(mark)), { dir: "auto" });

/** Sets CSS lengths, such as {left: 10, top: 20}, and returns the element. */
export function placed(node, lengths, unit = "px") {
  for (const [name, length] of Object.entries(lengths)) node.style[name] = length + unit;
  return node;
}

/** As `replaceChildren`, but nodes that are in place already stay, which keeps a thousand marks quick to edit. */
export function reconcile(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Returns what the cache has for a mark, which `make` gives the first time. */
export const cached = (cache, mark, make) => cache.get(mark) ?? cache.set(mark, make(mark)).get(mark);

export const clamp = (number, least, most) => Math.max(least, Math.min(number, most));
