// The form of a verified answer. A search changes only the passages that are not ticked.

import { complaint, element, filled, send, warnBeforeLeaving } from "./page.js";

const form = document.getElementById("verified");
const [query, day, choices, outcome] = ["query", "day", "passages", "searched"].map((id) => document.getElementById(id));
let latest;

async function search() {
  const q = query.value.trim() || form.querySelector("[data-key=questions]").value.trim().split("\n")[0];
  if (!q) return query.focus();
  if (!day.reportValidity()) return;
  outcome.replaceChildren(element("p", { className: "working" }, outcome.dataset.working));
  const asked = (latest = send("GET", `${choices.dataset.from}?${new URLSearchParams({ q, as_of: day.value })}`));
  const html = await asked.then((reply) => reply.text()).catch((error) => error);
  if (asked !== latest) return;
  if (html instanceof Error) return outcome.replaceChildren(complaint(html));
  for (const box of choices.querySelectorAll("input:not(:checked)")) box.closest(".passage").remove();
  const ticked = [...choices.querySelectorAll("input")].map((box) => box.value);
  const found = [...element("template", { innerHTML: html }).content.children];
  choices.append(...found.filter((each) => !ticked.includes(each.querySelector("input").value)));
  outcome.replaceChildren(element("small", {}, filled(outcome.dataset.found, { count: found.length })));
}

document.getElementById("find").addEventListener("click", search);
for (const field of [query, day]) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // or it would save the form
    if (!event.isComposing && event.keyCode !== 229) search();
  });
}
if (query.value && !choices.children.length) search();

let isChanged = false;
form.addEventListener("input", ({ target }) => (isChanged ||= target !== query && target !== day));
warnBeforeLeaving(() => isChanged);

form.addEventListener("sent", async ({ detail }) => {
  isChanged = false;
  form.inert = true;
  // If this fails, the server tries the gap again by itself.
  if (form.dataset.retry) await send("POST", form.dataset.retry).catch(() => {});
  location.assign(filled(form.dataset.next, detail));
});
addEventListener("pageshow", () => (form.inert = false));
