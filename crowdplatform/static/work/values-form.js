// The entry point of a page that has a `ValuesForm`.

import { Field } from "./field.js";

const boxes = document.querySelectorAll(".values-form .control");

for (const box of boxes) {
  const field = new Field(box);
  box.addEventListener("focusin", () => boxes.forEach((each) => each.classList.toggle("active", each === box)));
  box.addEventListener("change", ({ target }) => {
    if (field.options.includes(target)) field.choose(target, target.checked);
  });
}
