// Keeps the proposal and the worker's page in step with the form. The server works out both.

const PAUSE_MS = 250;
const form = document.getElementById("proposal");
const stateOf = (control) => (["checkbox", "radio"].includes(control.type) ? "checked" : "value");
const controlsOf = (each) => [...each.elements].filter(({ name, type }) => name && !["file", "submit"].includes(type) && name !== "csrfmiddlewaretoken");
let timer, asking;

async function refresh() {
  asking?.abort();
  asking = new AbortController();
  const body = new FormData(form);
  // With the token in a header, the reply is not stored as that of a form that acts.
  const headers = { "X-CSRFToken": body.get("csrfmiddlewaretoken") };
  body.delete("csrfmiddlewaretoken");
  body.set("look", "");
  const html = await fetch(location.href, { method: "POST", body, headers, signal: asking.signal })
    .then((reply) => reply.text())
    .catch(() => "");
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.getElementById("proposal")) return;

  const proposed = controlsOf(page.getElementById("proposal"));
  controlsOf(form).forEach((control, at) => {
    const state = stateOf(control);
    if (control[state] !== proposed[at][state]) control[state] = proposed[at][state];
  });
  form.querySelector("output").value = page.querySelector("output").value;
  document.getElementById("plan").textContent = page.getElementById("plan").textContent;
  const preview = page.getElementById("preview");
  for (const script of preview.querySelectorAll("script")) import(script.src); // A parsed one never runs.
  document.getElementById("preview").replaceWith(preview);
  form.dispatchEvent(new Event("input")); // Shows and hides what applies.
}

form.addEventListener("input", ({ target }) => {
  if (target === form) return;
  asking?.abort(); // Its reply would undo what has just been typed.
  clearTimeout(timer);
  timer = setTimeout(refresh, target.matches("select, [type=radio], [type=checkbox]") ? 0 : PAUSE_MS);
});
