// Searching a small catalogue in the browser. It is loaded when a worker first types.

const unmarked = (text) => text.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase().replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, "");

/** As in taxonomy/searching.py, which supplies `letters`: the plain forms of ł, ς and the like. */
function folded(text, letters) {
  const plain = Array.from(unmarked(text), (letter) => letters[letter] ?? letter).join("");
  const [sign] = plain.trim().match(/^-*/);
  return ` ${sign}${plain.replace(/[\s\-_/>,()]+/g, " ").trim()}`;
}

// The same ranking as in catalogue.py; a test holds the two together.
export async function search(labels, text, most, fetchLetters) {
  const names = labels.flatMap(({ name, path, synonyms }) => [name, ...path, ...synonyms]);
  const letters = /^[\0-\x7f]*$/.test(unmarked(text + names.join(""))) ? {} : await fetchLetters();
  const fold = (each) => folded(each, letters);
  const typed = text.trim().toLowerCase();
  const query = fold(text);
  const words = query.split(" ").filter(Boolean);
  const startsWordsOf = (each) => words.every((word) => each.includes(` ${word}`));
  const found = [];
  for (const label of words.length ? labels : []) {
    label.folded ??= [fold(label.path.join(" ")), fold(label.name), ...label.synonyms.map(fold)];
    const [, name, ...synonyms] = label.folded;
    const everything = label.folded.join("");
    if (!words.every((word) => everything.includes(word))) continue;
    const rank = [
      label.name.toLowerCase() === typed,
      name === query,
      synonyms.includes(query),
      name.startsWith(query),
      startsWordsOf(name),
      synonyms.some(startsWordsOf),
      startsWordsOf(everything),
      true,
    ].indexOf(true);
    found.push({ label, rank, length: name.length });
  }
  found.sort((a, b) => a.rank - b.rank || a.length - b.length);
  return { labels: found.slice(0, most).map((match) => match.label), total: found.length };
}
