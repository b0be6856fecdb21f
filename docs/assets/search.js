// The site's search: the entries of docs/builder/search.py, ranked with rules before pages.

const FIELDS = { title: 1, asked: 1, label: 0.8, text: 0.9, more: 0.4 };
const PAIR = 0.3; // two words in a row, beside 1 for a word
const MOST_WORTH = 3; // or a stray rare word would outweigh the words of the game
const KIND_WEIGHTS = { rule: 1, page: 0.55 };
const ANOTHER_GAME = 0.5;
const OPTION = 0.9; // a clause says the rule, and its option only the exception
const NAMED_IN_QUERY = 2;
const SUIT_LETTERS = { "♣": "c", "♦": "d", "♥": "h", "♠": "s" };

const lowered = (text) =>
  text.toLowerCase().replaceAll("’", "'").replace(/[♣♦♥♠]/g, (suit) => SUIT_LETTERS[suit]).replace(/\b10(?=[cdhs]\b)/g, "t");
const split = (text) => lowered(text).match(/[\p{L}\d]+(?:'t)?/gu) ?? [];
const stem = (word) =>
  word.length < 4 ? word : word.replace(/(?<!s)s$/, "").replace(/(?<=...)(ing|ed|e)$/, "").replace(/(?<=..)([dgmnpt])\1$/, "$1");
const pairs = (terms) => terms.slice(1).map((term, at) => `${terms[at]} ${term}`);

// Returns a function from a query to its entries, the best first.
export function searcher({ ignored, alike, entries }) {
  const idle = new Set(split(ignored));
  const standsFor = new Map(alike.flatMap((line) => split(line).map((word) => [stem(word), stem(split(line)[0])])));
  const terms = (text) => split(text).filter((word) => !idle.has(word)).map((word) => standsFor.get(stem(word)) ?? stem(word));
  const withPairs = (found) => new Set([...found, ...pairs(found)]);

  const indexed = entries.filter(({ kind }) => kind !== "card").map((entry) => {
    const phrases = Object.entries(FIELDS).flatMap(([field, weight]) =>
      [entry[field]].flat().map((text) => ({ weight, terms: withPairs(terms(text)) })),
    );
    return { entry, phrases, terms: new Set(phrases.flatMap((phrase) => [...phrase.terms])) };
  });
  const counts = new Map();
  for (const each of indexed) for (const term of each.terms) counts.set(term, (counts.get(term) ?? 0) + 1);

  // A rare term says more. One that no entry holds says nothing.
  const worth = (term) => (counts.has(term) ? Math.min(MOST_WORTH, Math.log(1 + indexed.length / counts.get(term))) * (term.includes(" ") ? PAIR : 1) : 0);
  const total = (some) => [...some].reduce((sum, term) => sum + worth(term), 0);
  for (const each of indexed) for (const phrase of each.phrases) phrase.total = total(phrase.terms);
  const completed = (term) =>
    counts.has(term) ? term : ([...counts.keys()].find((known) => known.startsWith(term) && !known.includes(" ")) ?? term);

  return (query) => {
    const said = terms(query).map(completed);
    const game = entries.map(({ kind }) => kind).find((kind) => !(kind in KIND_WEIGHTS) && kind !== "card" && said.includes(stem(kind)));
    const wanted = [...withPairs(game && said.length > 1 ? said.filter((term) => term !== stem(game)) : said)];
    const shared = (some) => total(wanted.filter((term) => some.has(term))) / total(wanted);
    // How much of the query an entry holds, and how like the query its nearest phrase is.
    const rank = ({ entry, phrases, terms }) => {
      const likeness = phrases.map((phrase) => phrase.weight * shared(phrase.terms) * Math.min(1, total(wanted) / phrase.total) ** 0.3);
      const kind = KIND_WEIGHTS[entry.kind] ?? (entry.kind === game ? NAMED_IN_QUERY : ANOTHER_GAME);
      return kind * (entry.address.startsWith("options/#") ? OPTION : 1) * (Math.max(...likeness) + 0.7 * shared(terms));
    };
    const ranked = indexed.map((each) => [rank(each), each.entry]).filter(([score]) => score > 0).sort(([a], [b]) => b - a);
    // An id is pasted with whatever stood round it, and an option with its value.
    const name = lowered(query).replace(/^.*#|=.*$/g, "").replace(/^\W+|\W+$/g, "");
    const exact = entries.filter(({ kind, label, title }) => (kind === "page" ? title.includes("_") && title === name : lowered(label) === name));
    return [...new Set([...exact, ...ranked.map(([, entry]) => entry)])];
  };
}
