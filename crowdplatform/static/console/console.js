// Small comforts for the requesters' pages. Every page works without them.

/** Shows a `data-when="field=value other"` element while any one of its conditions holds. */
function showWhatApplies(form) {
  const holds = (condition) => {
    const [name, wanted] = condition.split("=");
    const { value } = form.elements[name];
    return wanted ? value === wanted : Number(value) > 0;
  };
  for (const part of form.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.when.split(" ").some(holds);
  }
}

/** The server words it, so that money is never a float and the sentence has one author. */
function quoteBudget(output) {
  const names = ["budget", "price", "r_min", "r_max"];
  const { elements } = output.form;
  let latest = 0;
  const ask = async () => {
    const mine = ++latest;
    const query = new URLSearchParams(names.map((name) => [name, elements[name].value]));
    const text = await fetch(`${output.dataset.quote}?${query}`)
      .then((reply) => reply.json())
      .then((reply) => reply.text, () => "");
    if (mine === latest) output.value = text;
  };
  for (const name of names) elements[name].addEventListener("input", ask);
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

// On a phone the tabs scroll sideways.
const tab = document.querySelector(".project-tabs [aria-current]");
tab?.parentElement.scrollTo({ left: tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2 });
