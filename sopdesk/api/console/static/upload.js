// Sends files one at a time, each as a job of its own, and follows each job to its end.

import {
  agrees, confirmed, Declined, describe, element, explained, filled, pause, Refusal, refresh, root, send, warnBeforeLeaving, words,
} from "./page.js";
import { valuesOf } from "./values.js";

const form = document.getElementById("upload");
const LITTER = /(^|\/)(\.|~\$|__MACOSX\/|\$RECYCLE\.BIN\/|@eaDir\/)|(^|\/)(thumbs\.db|desktop\.ini)$|\.tmp$|~$/i;
const counts = { total: 0, sent: 0, done: 0, failed: 0 };
let sending = Promise.resolve();
let watching = Promise.resolve();

const suffix = (name) => name.split(".").pop().toLowerCase();

function showCounts() {
  const progress = document.getElementById("progress");
  progress.hidden = false;
  Object.assign(progress.querySelector("progress"), { max: counts.total, value: counts.done });
  const label = progress.querySelector("[data-words]");
  label.textContent = filled(label.dataset.words, counts);
}

class Row {
  constructor(name) {
    this.item = element("li", {}, element("b", {}, name), " ", element("span"), element("p"));
    form.querySelector(".outcomes").append(this.item);
    this.show("waiting");
  }

  show(status, share = 0, ...notes) {
    const [, badge, text] = this.item.children;
    badge.className = `badge ${{ failed: "error", added: "good", updated: "good" }[status] ?? ""}`;
    badge.textContent = words.statuses[status] + (share ? ` ${Math.round(share * 100)}%` : "");
    text.replaceChildren(...notes);
  }

  end(status, ...notes) {
    this.show(status, 0, ...notes);
    if (notes.some(Boolean)) this.item.parentNode.prepend(this.item); // so that it is not lost in a long list
    counts.done += 1;
    counts.failed += status === "failed";
    showCounts();
    if (counts.done === counts.total) refresh();
  }
}

// XMLHttpRequest, since fetch does not tell how much has been sent.
function post(body, row, headers) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", `${form.dataset.to}?wait=0`);
    for (const header of Object.entries(headers)) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => row.show("sending", loaded / total);
    request.onerror = () => reject(new TypeError("no connection"));
    request.onload = () => {
      const { status, response } = request;
      status < 300 ? resolve(response) : reject(new Refusal(status, response ?? {}));
    };
    request.send(body);
  });
}

async function patiently(attempt) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (error.status !== 429) throw error;
      await pause(error.retryAfter || 5);
    }
  }
}

async function watch(job, row) {
  while (!job.finished_at) {
    row.show(job.status, job.done, ...explained(job.error ?? ""));
    if (job.error) await pause(5);
    job = await patiently(async () => (await send("GET", `${root}/v1/jobs/${job.job_id}?wait=1`)).json());
  }
  // An archive has many files. Its row shows the gravest outcome, and each file's notes under its name.
  const status = ["failed", "added", "updated", "unchanged", "skipped"].find((each) => job.counts[each]) ?? job.status;
  const told = job.files.flatMap(({ document, reason, warnings }) => {
    const notes = [reason, ...warnings].filter(Boolean).flatMap((note) => explained(note));
    return job.files.length > 1 && notes.length ? [element("b", {}, ` ${document} `), ...notes] : notes;
  });
  row.end(status, ...(job.error ? explained(job.error) : []), ...told);
}

async function upload(name, file, options, row) {
  if (file?.size > form.dataset.mostMegabytes * 2 ** 20) throw new Refusal(413);
  const body = new FormData();
  const { asName, supersedes, taken = "[]" } = form.dataset;
  const isEdition = asName && suffix(asName) === suffix(name);
  if (!isEdition && JSON.parse(taken).includes(name)) throw new Refusal(409, { detail: `${name} is taken.` });
  file ? body.append("file", file, isEdition ? asName : name) : body.append("url", name);
  if (supersedes && !isEdition) body.append("supersedes", supersedes);
  for (const group of options.groups ?? []) body.append("group", group);
  for (const group of options.applies_to ?? []) body.append("applies_to", group);
  if (options.effective_from) body.append("effective_from", options.effective_from);
  const job = await confirmed((headers) => patiently(() => post(body, row, headers)), options.ask);
  row.show("queued");
  watching = watching.then(() => watch(job, row)).catch((error) => row.end("failed", ...describe(error)));
}

// Each is [name, file], or [url].
async function add(inputs) {
  // A half-typed date reads as none, and next year's rule would apply from today.
  if (!form.querySelector("[data-key=effective_from]").reportValidity()) return;
  const answers = {}; // each kind of caution is asked about once for all these files
  const ask = (warnings) => (answers[warnings.map((each) => each.split(":")[0])] ??= agrees(warnings, words.goOnWithAll));
  const options = { ...(await valuesOf(form)), ask };
  counts.total += inputs.length;
  showCounts();
  for (const [name, file] of inputs) {
    const row = new Row(name);
    sending = sending
      .then(() => (file && LITTER.test(name) ? row.end("skipped", words.litter) : upload(name, file, options, row)))
      .catch((error) => (error instanceof Declined ? row.end("cancelled") : row.end("failed", ...describe(error))))
      .finally(() => (counts.sent += 1));
  }
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const [reader, found] = [entry.createReader(), []];
  // It gives a hundred at a time.
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const each of some) found.push(...(await filesIn(each)));
  }
  return found;
}

if (form) {
  warnBeforeLeaving(() => counts.sent < counts.total);
  form.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    add([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const field = form.querySelector("[data-key=url]");
    if (!field) return;
    add([[field.value.trim()]]);
    field.value = "";
  });
}

if (form?.querySelector(".drop")) {
  // The whole page takes them, or a near miss would open the file in place of the console.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", async (event) => {
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    form.classList.remove("dragging");
    const dropped = items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    add((await Promise.all(dropped.map((each) => (each instanceof File ? [[each.name, each]] : filesIn(each))))).flat());
  });
}
