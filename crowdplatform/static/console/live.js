// Keeps the page's `data-live` parts current, while it is visible and no "Live" box is unticked.

const PERIOD = 5000;
const toggle = document.querySelector("#live");
if (toggle) toggle.closest("label").hidden = false;

// Every copy of a page has a CSRF token of its own, which is no change worth drawing.
const markup = (part) => part.innerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");

let isStopped = false;

function stop() {
  isStopped = true;
  if (!toggle) return;
  Object.assign(toggle, { checked: false, disabled: true });
  const again = Object.assign(document.createElement("a"), { href: location.href, textContent: "Reload to go on" });
  toggle.closest("label").append(" updates have stopped. ", again);
}

async function refresh() {
  const address = new URL(location);
  address.searchParams.set("live", "");
  const reply = await fetch(address);
  // A redirect leads to the sign-in page, and these statuses say that the page is no longer ours.
  if (reply.redirected || [403, 404].includes(reply.status)) return stop();
  if (!reply.ok) return;
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    const inUse = part.querySelector(":focus-visible");
    if (next && !inUse && markup(next) !== markup(part)) part.replaceChildren(...next.childNodes);
  }
}

while (!isStopped) {
  // A page that is waiting for something brief says so with a `data-soon` element.
  const period = document.querySelector("[data-soon]") ? PERIOD / 5 : PERIOD;
  await new Promise((resolve) => setTimeout(resolve, period));
  // A dropped connection leaves the last figures standing, and the next turn tries again.
  if (toggle?.checked !== false && !document.hidden) await refresh().catch(() => {});
}
