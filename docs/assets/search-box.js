// The search button in the header, and the dialog that it opens.

import { searcher } from "./search.js";

const ROOT = new URL("..", import.meta.url);
const MOST_RESULTS = 12;
const EXCERPT = 170;

document.querySelector(".md-header__inner").insertAdjacentHTML(
  "beforeend",
  `<button class="search-button" type="button" aria-label="Search" aria-keyshortcuts="/">
     <svg viewBox="0 0 24 24" aria-hidden="true"><circle cx="10" cy="10" r="6"/><path d="m15 15 6 6"/></svg><span>Search</span>
   </button>`,
);
document.body.insertAdjacentHTML(
  "beforeend",
  `<dialog class="search" aria-label="Search">
     <form><input type="search" aria-label="Search" placeholder="A question, a clause id or a card" autocomplete="off">
     <button type="button">Close</button></form>
     <p role="status"></p><ol></ol>
   </dialog>`,
);
const dialog = document.querySelector("dialog.search");
const [input, close, status, list] = ["input", "button", "p", "ol"].map((tag) => dialog.querySelector(tag));
let loading;

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

function result({ address, title, label, text, kind }) {
  const where = ["rule", "page", "card"].includes(kind) || label.startsWith(kind) ? label : `${label}, ${kind} only`;
  const excerpt = text.length > EXCERPT ? `${text.slice(0, EXCERPT).replace(/\s\S*$/, "")}…` : text;
  const parts = [element("b", {}, title), " ", element("small", {}, where), element("span", {}, excerpt)];
  return element("li", {}, element("a", { href: new URL(address, ROOT) }, ...parts));
}

async function update() {
  loading ??= fetch(new URL("generated/search.json", ROOT)).then((reply) => reply.json()).then(searcher);
  try {
    const found = (await loading)(input.value).slice(0, MOST_RESULTS);
    list.replaceChildren(...found.map(result));
    status.textContent = input.value.trim() && (found.length ? `The best ${found.length}` : "Nothing was found.");
  } catch (error) {
    loading = null;
    status.textContent = `The search could not be loaded (${error.message}).`;
  }
}

function open() {
  dialog.showModal();
  input.select();
  update();
}

document.querySelector(".search-button").addEventListener("click", open);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || dialog.open || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  open();
});
input.addEventListener("input", update);
input.form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await update();
  list.querySelector("a")?.click();
});
dialog.addEventListener("click", ({ target }) => {
  if (target === dialog || target === close || target.closest("a")) dialog.close();
});
dialog.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [input, ...list.querySelectorAll("a")];
  stops[stops.indexOf(event.target) + step]?.focus();
});
