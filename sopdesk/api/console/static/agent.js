// The agent's form. What is tried or published is always what the form shows.

import { Chat } from "./chat.js";
import { submit } from "./forms.js";
import { pause, toast, warnBeforeLeaving } from "./page.js";

const draft = document.getElementById("draft");
let isChanged = false;
draft.addEventListener("input", () => (isChanged = true));
draft.addEventListener("sending", () => (isChanged = false));
draft.addEventListener("refused", () => (isChanged = true));
warnBeforeLeaving(() => isChanged);

// Even if nothing was typed: the browser may have refilled the form, and a stale one must be refused.
async function saved() {
  while (draft.ariaBusy) await pause(0.05);
  return submit(draft, { quietly: true });
}

document.getElementById("generate")?.addEventListener("sent", ({ detail: { prompt, name, ...names } }) => {
  for (const [key, value] of Object.entries({ ...names, ...prompt })) draft.querySelector(`[data-key=${key}]`).value = value;
  const nameField = draft.querySelector("[data-key=name][required]");
  if (nameField && !nameField.value) nameField.value = name; // programs may know the agent by its present one
  isChanged = true;
});

let hasNews = true;
draft.addEventListener("sent", ({ detail }) => {
  hasNews = detail.has_unpublished_changes;
  const revision = draft.querySelector("[data-key=revision]");
  if (revision) revision.value = detail.revision;
});

let isPublishing = false;
document.getElementById("publish")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isPublishing) return;
  isPublishing = true;
  if (await saved()) await (hasNews ? submit(event.target) : toast(event.target.dataset.same));
  isPublishing = false;
});

const trial = document.querySelector(".chat");
if (trial) new Chat(trial, { beforeAsking: saved });
