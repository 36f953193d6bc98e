// Where the picker's labels come from. A small catalogue is fetched once and searched here;
// a large one stays on the server. Either way a look-up gives {labels, total, under}.

const LISTED = 60;
const TIMEOUT_MS = 15_000;
const sources = new Map();

export function labelSource(url) {
  if (!sources.has(url)) sources.set(url, new LabelSource(url));
  return sources.get(url);
}

class LabelSource {
  #replies = new Map();

  constructor(url) {
    this.url = url;
  }

  async search(text) {
    const { all } = await this.#fetch({});
    const local = all && (await import("./label-search.js").catch(() => null));
    if (!local) return this.#fetch({ q: text.trim().toLowerCase() });
    return local.search(all, text, LISTED, () => this.#fetch({ letters: "" }));
  }

  /** The first `pages` pages of the labels under the one with this id. */
  async browse(id, pages) {
    const { all } = await this.#fetch({});
    if (all) {
      const labels = all.filter((label) => label.parent === id);
      const under = all.find((label) => label.id === id);
      return { labels: labels.slice(0, pages * LISTED), total: labels.length, under };
    }
    const pageAt = (_, index) => this.#fetch({ ...(id && { under: id }), ...(index && { page: index + 1 }) });
    const listings = await Promise.all(Array.from({ length: pages }, pageAt));
    return { ...listings[0], labels: listings.flatMap(({ labels }) => labels) };
  }

  #fetch(parameters) {
    const url = `${this.url}&${new URLSearchParams(parameters)}`;
    if (!this.#replies.has(url)) {
      const reply = fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).then((response) => {
        if (!response.ok) throw new Error(`Labels: ${response.status}`);
        return response.json();
      });
      reply.catch(() => this.#replies.delete(url));
      this.#replies.set(url, reply);
    }
    return this.#replies.get(url);
  }
}
