// A conversation. The server sends each part of an answer as HTML that it has made safe.

import { attach, complaint, describe, element, pause, Refusal, root, send, toast, words } from "./page.js";
import { valuesOf } from "./values.js";
import "./handoff.js";
import "./sources.js";

const DOUBLE_CLICK = 500; // milliseconds

async function* events(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; !(piece = await reader.read()).done; ) {
    const frames = (rest + piece.value).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) {
      const [, name, data] = frame.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

export class Chat {
  #attachments = new Map(); // each chip, with the promise of its id
  #run = null;

  constructor(section, { beforeAsking = async () => true, onStarted = () => {} } = {}) {
    Object.assign(this, { section, beforeAsking, onStarted });
    this.thread = section.querySelector(".thread");
    this.form = section.querySelector(".composer");
    this.box = this.form.querySelector("textarea");
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.ask();
    });
    this.box.addEventListener("keydown", (event) => this.#onKey(event));
    this.box.addEventListener("input", () => this.#fitBox());
    this.box.addEventListener("paste", ({ clipboardData }) => {
      if (!clipboardData.types.includes("text/plain")) this.#attach(clipboardData.files);
    });
    this.form.querySelector("[data-attach]").addEventListener("change", ({ target }) => {
      this.#attach(target.files);
      target.value = "";
    });
    section.addEventListener("click", ({ target }) => this.#onClick(target.closest("button")));
    this.thread.querySelector(".exchange:last-of-type")?.scrollIntoView();
    const unfinished = this.thread.querySelector("[data-status=running]");
    if (unfinished) this.#watch(unfinished.dataset.run);
  }

  async ask() {
    const question = this.box.value.trim();
    if (this.#run || !question) return;
    await this.#busy(async () => {
      if (!(await this.beforeAsking())) return;
      const body = { ...(await valuesOf(this.form)), conversation_id: this.section.dataset.conversation || null };
      const chips = [...this.#attachments.keys()];
      body.attachments = await Promise.all(this.#attachments.values());
      if (body.attachments.includes(null)) return; // the question may make no sense without it

      const exchange = this.#blank();
      const names = chips.map((chip) => element("small", { className: "line" }, chip.firstChild.textContent));
      exchange.querySelector(".question").append(question, ...names);
      this.thread.querySelector(".welcome")?.remove();
      this.thread.append(exchange);
      this.#type("");
      this.thread.scrollTop = this.thread.scrollHeight;
      if (await this.#follow(exchange.querySelector(".reply"), "ask", body)) chips.forEach((chip) => this.#detach(chip));
      else if (!this.box.value) this.#type(question);
    });
  }

  #onKey(event) {
    // Safari ends the composition before it reports the Enter that did so, and gives that the code 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    this.form.requestSubmit();
  }

  #onClick(button) {
    const { stop, decide, rate, example, new: anew } = button?.dataset ?? {};
    if (stop !== undefined) this.#stop();
    else if (decide) this.#decide(button, decide === "true");
    else if (rate) this.#rate(button, rate);
    else if (example !== undefined) this.#type(button.textContent).form.requestSubmit();
    else if (anew !== undefined && !this.#run) {
      this.section.dataset.conversation = "";
      this.thread.replaceChildren();
    }
  }

  async #busy(work) {
    const show = (isBusy) => {
      const hadFocus = document.activeElement.matches("[data-send], [data-stop], body");
      this.form.querySelector("[data-send]").hidden = isBusy;
      this.form.querySelector("[data-stop]").hidden = !isBusy;
      if (hadFocus && matchMedia("(pointer: fine)").matches) this.box.focus();
    };
    this.#run = { id: null, since: performance.now(), isStopping: false };
    show(true);
    try {
      await work();
    } finally {
      this.#run = null;
      show(false);
    }
  }

  // Resolves to whether the run came to an answer.
  async #follow(reply, path, body) {
    try {
      const stream = await send("POST", `${root}/console/${path}`, body);
      for await (const [name, data] of events(stream)) {
        const wasAtEnd = this.thread.scrollHeight - this.thread.scrollTop - this.thread.clientHeight < 80;
        if (name === "error") throw new Refusal(data.status, data);
        if (name === "start") this.#started(data);
        if (name === "step") reply.querySelector(".steps").insertAdjacentHTML("beforeend", data);
        if (name === "text") reply.querySelector(".answer").innerHTML = data;
        if (name === "done") return this.#finish(reply, data, wasAtEnd);
        if (wasAtEnd) this.thread.scrollTop = this.thread.scrollHeight;
      }
      throw new TypeError("the stream broke off");
    } catch (error) {
      // Text that was never checked must not stay.
      reply.replaceChildren(reply.querySelector(".steps"), complaint(error));
      reply.scrollIntoView({ block: "nearest" });
      return false;
    }
  }

  #started({ run_id, conversation_id }) {
    this.#run.id = run_id;
    this.section.dataset.conversation = conversation_id;
    this.onStarted(conversation_id);
    if (this.#run.isStopping) this.#stop();
  }

  #finish(reply, html, wasAtEnd) {
    const exchange = reply.closest(".exchange");
    reply.outerHTML = html;
    // A long answer is read from its top.
    if (wasAtEnd) this.thread.scrollTop = (exchange.querySelector(".approval") ?? exchange).offsetTop - 12;
    const said = exchange.querySelectorAll(".notice, [data-verified], .answer, .approval strong");
    this.form.querySelector("[data-announce]").textContent = [...said].map((each) => each.textContent).join(" ");
    return true;
  }

  #stop() {
    const run = this.#run;
    if (!run || performance.now() - run.since < DOUBLE_CLICK) return; // Stop takes Send's place
    run.isStopping = true;
    if (run.id) send("POST", `${root}/v1/runs/${run.id}/cancel`).catch((error) => toast(...describe(error)));
  }

  // A run goes on when its page is left, so one that was loaded unfinished is watched.
  async #watch(id) {
    await this.#busy(async () => {
      this.#run.id = id;
      const selector = `[data-run="${id}"]`;
      for (;;) {
        await pause(1);
        const html = await send("GET", `${root}/console/runs/${id}`).then((reply) => reply.text(), (error) => error);
        const reply = this.thread.querySelector(selector);
        if (html.status < 429) return reply.replaceChildren(complaint(html));
        if (typeof html === "string" && html) return this.#finish(reply, html, true);
      }
    });
  }

  async #decide(button, approve) {
    if (this.#run) return;
    const old = button.closest(".reply");
    const path = `runs/${old.dataset.run}/approvals/${button.closest("[data-approval]").dataset.approval}`;
    const reply = this.#blank().querySelector(".reply");
    reply.querySelector(".steps").replaceWith(old.querySelector(".steps").cloneNode(true));
    old.replaceWith(reply);
    await this.#busy(async () => {
      // Without a start, nothing was decided.
      if (!(await this.#follow(reply, path, { approve })) && !this.#run.id) {
        old.append(reply.lastChild);
        reply.replaceWith(old);
      }
    });
  }

  async #rate(button, rating) {
    const reply = button.closest(".reply");
    const form = reply.querySelector(".comment");
    const comment = rating === "down" ? form.querySelector("input").value : null;
    try {
      await send("POST", `${root}/v1/runs/${reply.dataset.run}/feedback`, { rating, comment });
    } catch (error) {
      return toast(...describe(error));
    }
    for (const each of reply.querySelectorAll("[data-rate]")) each.ariaPressed = String(each === button);
    if (rating === "down") reply.querySelector("[data-ask-hr]")?.classList.add("primary");
    form.hidden = rating === "up";
    form.querySelector("input").focus();
  }

  #attach(files) {
    for (const file of files) {
      const remove = element("button", { type: "button", ariaLabel: `${words.remove} ${file.name}` }, "×");
      const chip = element("li", { className: "badge", ariaBusy: "true" }, element("span", {}, file.name), remove);
      remove.addEventListener("click", () => this.#detach(chip));
      this.form.querySelector(".attached").append(chip);
      const id = attach(file).then(
        (attachment) => attachment.id,
        (error) => {
          this.#detach(chip);
          toast(...describe(error));
          return null;
        },
      );
      this.#attachments.set(chip, id.finally(() => (chip.ariaBusy = null)));
    }
  }

  #detach(chip) {
    this.#attachments.delete(chip);
    chip.remove();
  }

  #blank() {
    return this.form.querySelector("template").content.firstElementChild.cloneNode(true);
  }

  #type(text) {
    this.box.value = text;
    this.#fitBox();
    return this.box;
  }

  #fitBox() {
    this.box.style.height = "auto";
    this.box.style.height = `${this.box.scrollHeight}px`;
  }
}
