// Small comforts for the requesters' pages. Every page works without them.

/** A box counts as 1 or 0. */
const valueOf = (field) => (field.type === "checkbox" ? String(+field.checked) : field.value);

/** Shows a `data-when="field=value other"` element while any one of its conditions holds. */
function showWhatApplies(form) {
  const holds = (condition) => {
    const [name, wanted] = condition.split("=");
    const field = form.elements[name];
    if (field instanceof RadioNodeList) return [...field].some((box) => box.checked && box.value === wanted);
    const value = valueOf(field);
    return wanted ? value === wanted : Number(value) > 0;
  };
  for (const part of form.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.when.split(" ").some(holds);
  }
}

/** The server words it, so that money is never a float and the sentence has one author. */
function quoteBudget(output) {
  const names = ["budget", "price", "r_min", "r_max", "learn"];
  const { elements } = output.form;
  let latest = 0;
  const ask = async () => {
    const mine = ++latest;
    const query = new URLSearchParams(names.map((name) => [name, valueOf(elements[name])]));
    for (const box of elements.compare) if (box.checked) query.append("compare", box.value);
    const text = await fetch(`${output.dataset.quote}?${query}`)
      .then((reply) => reply.json())
      .then((reply) => reply.text, () => "");
    if (mine === latest) output.value = text;
  };
  // Without content, a question needs an answer to have a result.
  elements.learn.addEventListener("input", ({ target }) => {
    const { r_min } = elements;
    if (r_min.defaultValue === "0" && r_min.value === String(+target.checked)) {
      r_min.value = String(+!target.checked);
    }
  });
  for (const name of names) elements[name].addEventListener("input", ask);
  for (const box of elements.compare) box.addEventListener("input", ask);
  if (elements.budget.value) ask();
}

function copyOnClick(button) {
  const field = button.previousElementSibling;
  button.hidden = false;
  field.addEventListener("focus", () => field.select());
  button.addEventListener("click", async () => {
    field.select();
    // A site on plain HTTP, as in an office, has no `navigator.clipboard`.
    if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
    else document.execCommand("copy");
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

function tickAll(master) {
  const boxes = [...master.form.querySelectorAll(`[name="${master.dataset.tickAll}"]`)];
  const reflect = () => {
    master.checked = boxes.every((box) => box.checked);
    master.indeterminate = !master.checked && boxes.some((box) => box.checked);
  };
  master.hidden = false;
  master.addEventListener("change", () => boxes.forEach((box) => (box.checked = master.checked)));
  master.form.addEventListener("change", reflect);
  reflect();
}

for (const form of document.querySelectorAll("form:has([data-when])")) {
  form.addEventListener("input", () => showWhatApplies(form));
  showWhatApplies(form);
}
document.querySelectorAll("[data-quote]").forEach(quoteBudget);
document.querySelectorAll("[data-copy]").forEach(copyOnClick);
document.querySelectorAll("[data-tick-all]").forEach(tickAll);

// On a phone the entries and the tabs scroll sideways.
for (const link of document.querySelectorAll(".workspace > nav [aria-current]")) {
  link.parentElement.scrollTo({ left: link.offsetLeft - (innerWidth - link.offsetWidth) / 2 });
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
