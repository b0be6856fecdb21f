// What the theme leaves out for keyboards and screen readers.

// Zensical may have turned its label into a button already.
const menu = document.querySelector(".md-header__button:is([for=__drawer], [data-md-component=drawer])");
const drawer = document.querySelector("#__drawer");
const opener = Object.assign(document.createElement("button"), { type: "button", className: `${menu.className} menu-button` });
opener.append(...menu.children);
opener.ariaLabel = "Menu";
opener.ariaExpanded = "false";
opener.addEventListener("click", () => drawer.click());
drawer.addEventListener("change", () => (opener.ariaExpanded = String(drawer.checked)));
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !drawer.checked) return;
  drawer.click();
  opener.focus();
});
menu.replaceWith(opener);

// The theme makes a landmark of each copy button. On a touch screen, it also keeps the focus from
// code that scrolls. It does both as a block comes into view, so they are undone whenever it acts.
const article = document.querySelector("article");
function mendCode() {
  for (const bar of article.querySelectorAll(".md-code__nav:not([role])")) bar.role = "none";
  for (const code of article.querySelectorAll("pre > code:not([tabindex])")) code.tabIndex = 0;
}
new MutationObserver(mendCode).observe(article, { childList: true, subtree: true, attributeFilter: ["tabindex"] });
mendCode();
