// "Ask HR" under a reply: first what would be sent, and afterwards what became of it.

import { complaint, root, send, showLocalTimes } from "./page.js";

async function show(reply) {
  const part = reply.querySelector("[data-handoff]");
  try {
    part.innerHTML = await (await send("GET", `${root}/console/runs/${reply.dataset.run}/handoff`)).text();
  } catch (error) {
    part.replaceChildren(complaint(error));
  }
  if (part.querySelector("[data-sent]")) reply.querySelector("[data-ask-hr]")?.remove();
  showLocalTimes();
  part.focus({ preventScroll: true });
  part.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", ({ target }) => {
  const reply = target.closest("[data-ask-hr], [data-not-now]")?.closest("[data-run]");
  if (!reply) return;
  const [opener, part] = [reply.querySelector("[data-ask-hr]"), reply.querySelector("[data-handoff]")];
  part.hidden = opener.ariaExpanded === "true";
  opener.ariaExpanded = String(!part.hidden);
  if (part.hidden) opener.focus();
  else if (part.querySelector("form")) part.focus(); // with the note as it was left
  else show(reply);
});

document.addEventListener("sent", ({ target }) => target.closest("[data-handoff]") && show(target.closest("[data-run]")), true);
