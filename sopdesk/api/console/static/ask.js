// The front page.

import { Chat } from "./chat.js";
import { refresh, root } from "./page.js";

const chat = new Chat(document.querySelector(".chat"), {
  async onStarted(conversation) {
    history.replaceState(null, "", `${root}/conversations/${conversation}`);
    await refresh(`${root}/`);
    document.querySelector(`#conversations a[href$="/${conversation}"]`)?.setAttribute("aria-current", "page");
  },
});

const wide = matchMedia("(min-width: 56rem)");
function fold() {
  for (const part of document.querySelectorAll("#past, .folded:not([data-in-use])")) part.open = wide.matches;
}
wide.addEventListener("change", fold);
fold();

// On a phone this would raise the keyboard over the page.
if (matchMedia("(pointer: fine)").matches) chat.box.focus();
