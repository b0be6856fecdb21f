// Stores the state in the URL query, and displays the HTML that docs/builder/browser/page.py renders from it.

const SITE_ROOT_URL = new URL("..", import.meta.url);
const LOAD_TIMEOUT_SECONDS = 45; // long enough to download Python, about 6 MB, on a slow connection
const playground = document.querySelector(".playground");
const statusElement = document.querySelector("#status");
const findPart = (name) => playground.querySelector(`[data-part=${name}]`);
let pageModule, currentQuery;

function renderQuery(requestedQuery, historyMethod = "replaceState") {
  const rendered = JSON.parse(pageModule.render_page(requestedQuery));
  const focusedElement = document.activeElement;
  const activeInput = focusedElement.matches("input") ? focusedElement : null;
  const hadFocus = playground.contains(focusedElement);
  currentQuery = rendered.query;
  history[historyMethod](null, "", `?${currentQuery}`);
  playground.dataset.mode = rendered.mode;
  // Assigning innerHTML is safe: page.py escapes all text that it copies from the query.
  for (const [name, html] of Object.entries(rendered.parts)) {
    if (!findPart(name).contains(activeInput)) findPart(name).innerHTML = html;
  }
  if (hadFocus && !focusedElement.isConnected) restoreFocus(focusedElement.dataset.key);
}

function restoreFocus(key) {
  const sameControl = playground.querySelector(`[data-key="${CSS.escape(key)}"]:enabled`);
  const focusTarget = sameControl ?? findPart("actions").querySelector("button:enabled:not(.illegal)");
  focusTarget?.focus({ preventScroll: true });
}

playground.addEventListener("click", ({ target }) => {
  // A click on a card in the diagram acts as a click on that card's button.
  const diagramLocation = target.closest("[data-place]")?.dataset.place;
  const button = target.closest("button") ?? playground.querySelector(`[data-for="${diagramLocation}"]`);
  if (!button) return;
  // Push a history entry when a click leaves a round, so that the Back button restores the round.
  const getHands = (query) => new URLSearchParams(query).get("hands");
  const isLeavingRound = playground.dataset.mode === "round" && getHands(button.value) !== getHands(currentQuery);
  renderQuery(button.value, isLeavingRound ? "pushState" : "replaceState");
});
playground.addEventListener("input", ({ target }) =>
  renderQuery(pageModule.apply_edit(currentQuery, target.name, target.value)),
);
playground.addEventListener("submit", (event) => event.preventDefault());

// The deck is a single tab stop, and the arrow keys move the focus within the deck.
playground.addEventListener("focusin", ({ target }) => {
  for (const card of target.closest(".deck")?.children ?? []) card.tabIndex = card === target ? 0 : -1;
});
playground.addEventListener("keydown", (event) => {
  const cards = [...(event.target.closest(".deck")?.children ?? [])];
  const suitLength = cards.findIndex((card, index) => index && card.matches(".first"));
  const indexOffset = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -suitLength, ArrowDown: suitLength }[event.key];
  if (!cards.length || !indexOffset) return;
  event.preventDefault();
  cards[Math.min(cards.indexOf(event.target) + indexOffset, cards.length - 1)]?.focus();
});

async function fetchGeneratedFile(name) {
  const response = await fetch(new URL(`generated/${name}`, SITE_ROOT_URL));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}

async function loadRules() {
  const indexURL = new URL((await (await fetchGeneratedFile("playground.json")).json()).pyodide, SITE_ROOT_URL).href;
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  const [pyodide, bundle] = await Promise.all([loadPyodide({ indexURL }), fetchGeneratedFile("playground.zip")]);
  pyodide.unpackArchive(await bundle.arrayBuffer(), "zip");
  return pyodide.pyimport("docs.builder.browser.page");
}

function showLoadError(reason) {
  statusElement.className = "problem";
  statusElement.textContent =
    `The playground could not load Python (${reason}). ` +
    "Check your connection and reload, or run wizard-rules explain in a terminal.";
}

statusElement.textContent = "Loading Python, about 6 MB. This takes a few seconds.";
// Pyodide never settles its promise when its WebAssembly cannot be fetched.
const timeoutReason = `it is still not here after ${LOAD_TIMEOUT_SECONDS} seconds`;
const loadTimer = setTimeout(showLoadError, LOAD_TIMEOUT_SECONDS * 1000, timeoutReason);
try {
  pageModule = await loadRules();
  renderQuery(location.search);
  addEventListener("popstate", () => location.search === `?${currentQuery}` || renderQuery(location.search));
  statusElement.hidden = true;
  playground.hidden = false;
} catch (error) {
  showLoadError(error.message);
} finally {
  clearTimeout(loadTimer);
}
