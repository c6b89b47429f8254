// The inputs of forms and toolbars.

import { el } from "./elements.js";
import { number, words } from "./text.js";

export const field = (text, input) => el("label.field", {}, el("span", {}, text), input);

/** `options` are values, or pairs of a value and its words. */
export function choice(name, options, value, onchange) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, words(option)]));
  const list = pairs.map(([key, text]) => el("option", { value: key, selected: key === value }, text));
  return el("select", { name, onchange: (event) => onchange?.(event.target.value) }, list);
}

export function finder(value, onchange, title = "Page name holds") {
  let timer;
  const oninput = ({ target }) => (clearTimeout(timer), (timer = setTimeout(() => onchange(target.value), 250)));
  return field(title, el("input", { type: "search", name: "find", value: value ?? "", oninput }));
}

export function pager(start, step, total, onchange) {
  if (total <= step) return null;
  const turn = (text, to) => el("button", { disabled: to < 0 || to >= total, onclick: () => onchange(to) }, text);
  const last = Math.ceil(total / step);
  const jump = ({ target }) => onchange((Math.min(Math.max(Math.round(target.value) || 1, 1), last) - 1) * step);
  const at = el("input", { type: "number", min: 1, max: last, value: Math.floor(start / step) + 1, onchange: jump });
  at.ariaLabel = "Screen";
  return el("div.pager", {}, turn("‹ Previous", start - step), at, `of ${number(last)}`, turn("Next ›", start + step));
}
