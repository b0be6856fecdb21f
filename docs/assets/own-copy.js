// Checks a reader's own copy of a source text, and shows its words beside our gists.
// The copy stays in this browser.

const ROOT = new URL("..", import.meta.url);
const KEY = `wizard-rules texts ${ROOT.pathname}`;
const form = document.querySelector(".own-copy");
const blanks = [...document.querySelectorAll("q[data-passage]:empty")];

const stored = () => JSON.parse(localStorage.getItem(KEY) ?? "{}");

function show(problems = []) {
  const words = Object.assign({}, ...Object.values(stored()));
  for (const quotation of blanks) quotation.textContent = words[quotation.dataset.passage] ?? "";
  if (!form) return;
  const opened = Object.entries(stored()).map(
    ([text, passages]) => `Your copy of the ${text} text is open: all ${Object.keys(passages).length} passages match their hashes.`,
  );
  form.querySelector("p").textContent = [...problems, ...opened].join(" ");
  form.querySelector("button").hidden = !opened.length;
}

async function sha256(bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Keeps the file if it is one of the texts. Otherwise says where it first differs from the nearest.
async function open(file, index) {
  const bytes = new TextEncoder().encode((await file.text()).replace(/\r\n?/g, "\n"));
  let problem = `${file.name} is neither of the texts.`;
  for (const [text, passages] of Object.entries(index)) {
    const words = {};
    for (const [id, start, end, hash] of passages) {
      if ((await sha256(bytes.subarray(start, end))) === hash) words[id] = new TextDecoder().decode(bytes.subarray(start, end));
    }
    const differing = passages.findIndex(([id]) => !(id in words));
    if (differing < 0) return localStorage.setItem(KEY, JSON.stringify({ ...stored(), [text]: words }));
    if (Object.keys(words).length) {
      const [, start, end] = passages[differing];
      problem = `${file.name} differs from the ${text} text, first in passage ${differing + 1} (bytes ${start} to ${end}), so none of it is shown.`;
    }
  }
  return problem;
}

form?.querySelector("input").addEventListener("change", async ({ target }) => {
  const problems = [];
  try {
    const index = await (await fetch(new URL("generated/passages.json", ROOT))).json();
    for (const file of target.files) problems.push(await open(file, index));
  } catch (error) {
    problems.push(`The copy could not be checked (${error.message}).`);
  }
  target.value = "";
  show(problems.filter(Boolean));
});
form?.querySelector("button").addEventListener("click", () => {
  localStorage.removeItem(KEY);
  show();
});
show();
