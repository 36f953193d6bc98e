// Shows how far an upload and an import have come. Both work without it.

const AS_JSON = { Accept: "application/json" };

function uploadWithProgress(form) {
  const input = form.elements.files;
  const [alert, drop, chosen, bar, button] = ["[role=alert]", ".drop", "output", "progress", "button"]
    .map((selector) => form.querySelector(selector));
  const show = (problem, busy = false) => {
    alert.textContent = problem;
    alert.hidden = !problem;
    bar.hidden = !busy;
    button.disabled = busy;
  };

  // Said here, so that nobody waits for gigabytes to arrive before they are refused.
  const excess = () => {
    const [files, bytes] = [form.dataset.mostFiles, form.dataset.mostBytes].map(Number);
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    if (input.files.length > files) return `Upload at most ${files.toLocaleString("en")} files at a time, or ZIP them.`;
    return size > bytes ? `Upload at most ${(bytes / 1e6).toLocaleString("en")} MB at a time.` : "";
  };

  for (const event of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(event, () => drop.classList.toggle("dragging", event === "dragenter"));
  }
  input.addEventListener("change", () => {
    const { length } = input.files;
    chosen.value = length > 1 ? `${length.toLocaleString("en")} files` : (input.files[0]?.name ?? "");
    show(excess());
    if (length && "atOnce" in form.dataset) form.requestSubmit();
  });
  addEventListener("pageshow", (event) => event.persisted && show(""));

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (excess()) return;
    const request = new XMLHttpRequest(); // `fetch` tells nothing of an upload's progress.
    request.open("POST", form.action);
    request.setRequestHeader("Accept", AS_JSON.Accept);
    request.responseType = "json";
    request.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = loaded / total));
    request.addEventListener("loadend", () => {
      if (request.response?.next) return location.assign(request.response.next);
      const cause = request.status === 413
        ? "The upload is larger than this site's server allows."
        : "The upload did not arrive. Check your connection, reload the page and try again. A folder has to be zipped first.";
      show(request.response?.problem ?? request.response?.error?.message ?? cause);
      if ("atOnce" in form.dataset) input.value = chosen.value = ""; // Or the same file, mended, could not be chosen.
    });
    show("", true);
    request.send(new FormData(form));
  });
}

async function follow(bar) {
  for (let pause = 300; ; pause = Math.min(pause * 1.5, 1500)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const state = await fetch(location.pathname, { headers: AS_JSON })
      .then((reply) => reply.json())
      .catch(() => null);
    if (state && !state.under_way) return location.reload();
    if (state?.progress) bar.value = state.progress;
  }
}

document.querySelectorAll("#upload").forEach(uploadWithProgress);
document.querySelectorAll("#import-progress").forEach(follow);
document.querySelector("form[data-sends-itself]")?.requestSubmit();
