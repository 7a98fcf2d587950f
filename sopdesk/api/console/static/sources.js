// Opens the source behind a citation: beside the answer where there is room, and over it elsewhere.

import { complaint, root, send } from "./page.js";

const panel = document.querySelector("dialog.source");
const content = panel.querySelector("[data-source]");
let opener;

function markOpen(button) {
  for (const each of document.querySelectorAll("[data-cite][aria-current]")) each.ariaCurrent = null;
  const twins = button?.closest("[data-run]").querySelectorAll(`[data-cite="${button.dataset.cite}"]`) ?? [];
  for (const each of twins) each.ariaCurrent = "true";
}

async function open(button) {
  opener = button;
  const address = `${root}/console/runs/${button.closest("[data-run]").dataset.run}/sources/${button.dataset.cite}`;
  const html = await send("GET", address).then((reply) => reply.text()).catch((error) => error);
  if (opener !== button) return;
  if (html instanceof Error) content.replaceChildren(complaint(html));
  else content.innerHTML = html;
  const hasRoom = document.body.matches(".asking") && matchMedia("(min-width: 56rem)").matches;
  if (!panel.open) hasRoom ? panel.show() : panel.showModal();
  markOpen(button);
  button.scrollIntoView({ block: "nearest" });
  panel.scrollTop = 0;
  content.querySelector("h2")?.focus({ preventScroll: true });
  content.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-cite]");
  if (button) open(button);
  else if (target === panel && panel.matches(":modal")) panel.close();
});
document.addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && panel.close());
panel.addEventListener("close", () => {
  markOpen(null);
  opener?.focus();
});
