// What all views share. Text reaches the document only through `el`, which never reads it as markup.

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return node;
}

function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const address = (path, parameters = {}) => `/api/${path}${query(parameters)}`;
export const link = (view, parameters = {}) => `#${view}${query(parameters)}`;
export const go = (view, parameters) => (location.hash = link(view, parameters));
/** Keep the state in the address, for Back and for bookmarks, without drawing the view again. */
export const remember = (view, parameters) => history.replaceState(null, "", link(view, parameters));

export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The viewer has stopped. Start `gpustroke view` again; what was saved is safe.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const get = async (path, parameters) => (await request(address(path, parameters))).json();
export async function post(path, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(address(path), options)).json();
}

/** Wraps an async function so that only the answer to its latest call is used. */
export function latest(load, use) {
  let calls = 0;
  return async (...values) => {
    const call = ++calls;
    const answer = await load(...values);
    if (call === calls) return use(answer, ...values);
  };
}

let toastTimer;
export function toast(text, { isError = false, undo = null } = {}) {
  const box = document.getElementById("toast");
  const hide = () => (box.hidden = true);
  const close = el("button.quiet", { onclick: hide, ariaLabel: "Close" }, "×");
  fill(box, el("span", {}, text), undo && button("Undo", () => (hide(), undo())), close);
  Object.assign(box, { hidden: false, className: isError ? "error" : "" });
  clearTimeout(toastTimer);
  if (!isError) toastTimer = setTimeout(hide, 12000);
}

export const button = (text, onclick, style = "") => el(`button${style}`, { type: "button", onclick }, text);
/** Messages name commands between backticks. */
export const withCommands = (text) =>
  text.split(/`(gpustroke [^`]*)`/).map((part, n) => (n % 2 ? el("code", {}, part) : part));
export const note = (text, style = "") => el(`p.note${style}`, {}, withCommands(text));
export const field = (text, input) => el("label.field", {}, el("span", {}, text), input);

/** `options` are values, or pairs of a value and its words. */
export function choice(name, options, value, onchange) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, words(option)]));
  const list = pairs.map(([key, text]) => el("option", { value: key, selected: key === value }, text));
  return el("select", { name, onchange: (event) => onchange?.(event.target.value) }, list);
}

export function finder(value, onchange) {
  let timer;
  const oninput = ({ target }) => (clearTimeout(timer), (timer = setTimeout(() => onchange(target.value), 250)));
  return field("Page name holds", el("input", { type: "search", name: "find", value: value ?? "", oninput }));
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

export function number(value) {
  if (typeof value !== "number") return value === true ? "yes" : value === false ? "no" : (value ?? "");
  if (value && Math.abs(value) < 1e-3) return value.toExponential(2);
  const digits = Math.abs(value) >= 1000 ? { maximumFractionDigits: 1 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString("en", digits);
}

export const percent = (share) => (share == null ? "" : `${Math.round(100 * share)}%`);
export const count = (n, thing) => `${number(n)} ${n === 1 ? thing : thing.replace(/(x)?$/, (x) => (x ? "xes" : "s"))}`;
export const words = (column) =>
  column
    .replace(/_(px|mm2?|deg)$/, " ($1)")
    .replace("mm2", "mm²")
    .replaceAll("_", " ");
export const singular = (table) => table.slice(0, -1);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const swatch = (colour) => el("i.swatch", { style: `background: ${colour}` });
export const rgb = (colour) => `rgb(${colour})`;

export function grid(head, rows, style = "") {
  const line = (tag, cells) =>
    el(
      "tr",
      {},
      cells.map((cell) => (cell?.tagName === "TD" ? cell : el(tag, {}, cell))),
    );
  return el(
    `table${style}`,
    {},
    head && line("th", head),
    rows.map((row) => line("td", row)),
  );
}

/** What names an item to the server. An ending's place outlives a new analysis, and its number does not. */
export const reference = ({ page, table, number, x, y }) => ({ page, table, number, x, y });
export const keyOf = ({ page, table, number }) => JSON.stringify([page, table, number]);
export const pageLink = (item, href = link("page", reference(item))) => el("a", { href }, pageName(item.page));

/** Where room is short the middle gives way, since the names in a book differ at their ends. */
export function pageName(page) {
  const letters = Array.from(new Intl.Segmenter().segment(page), ({ segment }) => segment);
  const parts = [letters.slice(0, -9), letters.slice(-9)].map((part) => el("span", {}, part.join("")));
  return el("span.name", { title: page }, parts);
}

export function crop(item, side = 256) {
  const src = address("crop", { ...reference(item), side });
  return el("img.crop", { loading: "lazy", alt: `${singular(item.table)} on ${item.page}`, src });
}

// Paul Tol's muted scheme, which colour-blind readers can tell apart.
const PALETTE = "#332288 #CC6677 #117733 #DDCC77 #88CCEE #882255 #44AA99 #EE7733 #AA4499 #999933".split(" ");
export const paletteColour = (index) => PALETTE[index] ?? `hsl(${(index * 137.5) % 360} 55% 45%)`;
