// What this browser keeps: choices that are not sent yet, and the worker's preferences.

const DRAFT = "crowdplatform draft ";
const PREFERENCES = "crowdplatform preferences";
const DRAFT_LIFE_MS = 31 * 86_400_000;

// A browser may refuse storage, or have none left. Labelling then goes on without it.
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

const read = (key) => stored((storage) => JSON.parse(storage.getItem(key)));
const write = (key, value) => stored((storage) => storage.setItem(key, JSON.stringify(value)));

export const preferences = { shortcuts: true, review: true, ...read(PREFERENCES) };

export function prefer(name, value) {
  preferences[name] = value;
  write(PREFERENCES, preferences);
}

/** The unsent choices in one HIT. `owner` stands for the worker and the project. */
export class Draft {
  constructor(owner, url) {
    this.prefix = `${DRAFT}${owner} `;
    this.key = this.prefix + url;
  }

  load() {
    return read(this.key)?.answers ?? {};
  }

  save(answers) {
    write(this.key, { answers, at: Date.now() });
  }

  clear() {
    stored((storage) => storage.removeItem(this.key));
  }

  /** The address of another HIT in which the same worker left choices unsent. */
  earlier() {
    const keys = (stored(Object.keys) ?? []).filter((key) => key.startsWith(DRAFT));
    const lapsed = keys.filter((key) => Date.now() - read(key)?.at > DRAFT_LIFE_MS);
    for (const key of lapsed) localStorage.removeItem(key);
    return keys
      .find((key) => key.startsWith(this.prefix) && key !== this.key && !lapsed.includes(key))
      ?.slice(this.prefix.length);
  }
}
