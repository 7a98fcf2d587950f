// Reads a form as JSON.
//   data-key      a control's field; "" spreads its value over the whole body
//   data-as       how its text is read
//   data-empty    "omit" or "null", for when it is empty
//   data-object   a container whose controls make a nested object
//   data-choices  a container whose ticked boxes make a list of their values
//   data-items    a container whose ticked [data-item]s make a list of objects

import { attach, words } from "./page.js";

const split = (text, separator) => text.split(separator).map((part) => part.trim()).filter(Boolean);

function json(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${words.notJson} ${error.message}`);
  }
}

function header(line) {
  const [, name, value] = line.match(/^([^:]+):(.*)$/) ?? [];
  if (!name) throw new Error(words.notHeaders);
  return [name.trim(), value.trim()];
}

// Windows tools often save JSON as UTF-16.
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8").decode(bytes);
}

const readers = {
  text: ({ value, tagName, type }) => (tagName === "INPUT" && type !== "password" ? value.trim() : value),
  number: ({ value }) => Number(value),
  check: ({ checked }) => checked,
  list: ({ value }) => split(value, /[,，、;；]/),
  lines: ({ value }) => split(value, "\n"),
  json: ({ value }) => json(value),
  headers: ({ value }) => Object.fromEntries(split(value, "\n").map(header)),
  file: ({ files }) => files[0],
  "text-file": ({ files }) => textOf(files[0]),
  export: async ({ files: [file] }) => (/\.zip$/i.test(file.name) ? { zip: file } : json(await textOf(file))),
  attachments: async ({ files }) => [(await attach(files[0])).id],
};

function ticked(container, selector) {
  const place = (box) => Number(box.dataset.order ?? Number.MAX_SAFE_INTEGER);
  return [...container.querySelectorAll(`${selector}:checked`)].sort((a, b) => place(a) - place(b));
}

export async function valuesOf(container, values = {}) {
  for (const child of container.children) {
    const { key, as = "text", empty, object, choices, items } = child.dataset;
    if (object) {
      values[object] = await valuesOf(child);
    } else if (choices) {
      const chosen = ticked(child, "input").map((box) => box.value);
      if (chosen.length || !empty) values[choices] = chosen;
    } else if (items) {
      values[items] = await Promise.all(ticked(child, "[data-include]").map((box) => valuesOf(box.closest("[data-item]"))));
    } else if (key === undefined) {
      await valuesOf(child, values);
    } else if (empty && !child.value.trim()) {
      if (empty === "null") values[key] = null;
    } else {
      const value = await readers[as](child);
      Object.assign(values, key ? { [key]: value } : value);
    }
  }
  return values;
}
