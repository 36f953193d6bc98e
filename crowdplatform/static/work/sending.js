// Requests to the site. A HIT may be submitted twice without harm, so a failure is retried.

const TIMEOUT_MS = 40_000;
const LONGEST_PAUSE_MS = 15_000;

/** The reply as {url, status, text}, or null if the server is out of reach or failing. */
async function request(url, options = {}) {
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.status >= 500) return null;
    const address = response.headers.get("Content-Location") ?? response.url;
    return { url: address, status: response.status, text: await response.text() };
  } catch {
    return null;
  }
}

/** As `request`, with the text parsed as `page`. */
export async function requestPage(url, options) {
  const reply = await request(url, options);
  return reply && { ...reply, page: new DOMParser().parseFromString(reply.text, "text/html") };
}

/** A HIT's {state, is_closed, is_held, project}. Beside the server's states there are "refused" and "unknown". */
export async function stateOf(hitUrl) {
  const reply = await request(`${hitUrl}state/`);
  if (reply?.status === 200) return JSON.parse(reply.text);
  return { state: [403, 404].includes(reply?.status) ? "refused" : "unknown" };
}

export function post(form, options) {
  const body = new URLSearchParams(new FormData(form));
  // A sign-in in another tab replaces the CSRF token, so the cookie is newer than the form.
  const { csrftoken } = Object.fromEntries(document.cookie.split("; ").map((cookie) => cookie.split("=")));
  if (csrftoken) body.set("csrfmiddlewaretoken", csrftoken);
  return requestPage(form.action, { ...options, method: "POST", body });
}

export async function postUntilAnswered(form, onFailure) {
  for (let pause = 1000; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    // The next page comes in the reply itself, in place of a redirect to it.
    const reply = await post(form, { headers: { Prefer: "return=representation" } });
    if (reply) return reply;
    onFailure();
    await new Promise((resume) => {
      setTimeout(resume, pause);
      addEventListener("online", resume, { once: true });
    });
  }
}
