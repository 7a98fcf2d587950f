// Actions on the documents that are ticked in a list.

import { filled } from "./page.js";

const [list, bar] = ["documents", "bulk"].map((id) => document.getElementById(id));
const ticked = () => [...list.querySelectorAll("[data-document]:checked")].map((box) => box.dataset.document);

function showTicked() {
  const [documents, label] = [ticked(), bar.querySelector("[data-words]")];
  bar.hidden = !documents.length;
  label.textContent = filled(label.dataset.words, { count: documents.length });
  for (const form of bar.querySelectorAll("form")) {
    form.dataset.body = JSON.stringify({ ...JSON.parse(form.dataset.body), documents });
  }
}

if (bar) {
  list.addEventListener("change", ({ target }) => {
    if ("all" in target.dataset) for (const box of list.querySelectorAll("[data-document]")) box.checked = target.checked;
    showTicked();
  });
  new MutationObserver(showTicked).observe(list, { childList: true }); // a refreshed list has no ticks
  addEventListener("pageshow", showTicked);
}
