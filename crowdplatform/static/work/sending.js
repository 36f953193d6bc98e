// Fetching the next page. A HIT may be submitted twice without harm, so a failure is retried.

const TIMEOUT_MS = 40_000;
const LONGEST_PAUSE_MS = 15_000;

/** The reply as {url, status, page}, or null if the server is out of reach or failing. */
export async function request(url, options = {}) {
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.status >= 500) return null;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { url: response.url, status: response.status, page };
  } catch {
    return null;
  }
}

export async function postUntilAnswered(url, body, onFailure) {
  for (let pause = 1000; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const reply = await request(url, { method: "POST", body });
    if (reply) return reply;
    onFailure();
    await new Promise((resume) => {
      setTimeout(resume, pause);
      addEventListener("online", resume, { once: true });
    });
  }
}
