// The parts that views are built of. Text reaches the document only through `el`, which never reads it as markup.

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

let toastTimer;
export function toast(text, { isError = false, action = null } = {}) {
  const box = document.getElementById("toast");
  const hide = () => (box.hidden = true);
  const close = el("button.quiet", { onclick: hide, ariaLabel: "Close" }, "×");
  fill(box, el("span", {}, withCommands(text)), action, close);
  Object.assign(box, { hidden: false, className: isError ? "error" : "" });
  clearTimeout(toastTimer);
  if (!isError) toastTimer = setTimeout(hide, 12000);
}

export const button = (text, onclick, style = "") => el(`button${style}`, { type: "button", onclick }, text);
/** Messages name commands between backticks. */
export const withCommands = (text) =>
  text.split(/`(gpustroke [^`]*)`/).map((part, n) => (n % 2 ? el("code", {}, part) : part));
export const note = (text, style = "") => el(`p.note${style}`, {}, withCommands(text));
export const dim = (text) => el("span.dim", {}, text);
export const chip = (text, style = "given", title) => el(`span.chip.${style}`, { title: title ?? "" }, text);
export const swatch = (colour) => el("i.swatch", { style: `background: ${colour}` });

const narrow = matchMedia("(max-width: 900px)");
narrow.onchange = () => document.querySelectorAll("details.pane").forEach((pane) => (pane.open = !narrow.matches));

/** Two open panes would leave no room between them. */
function foldOthers({ target }) {
  if (!narrow.matches || !target.open) return;
  for (const pane of document.querySelectorAll("details.pane")) pane.open = pane === target;
}

/** Beside the main pane in a wide window, and folded to its `title` in a narrow one. */
export const foldingPane = (style, title, ...children) =>
  el(`details.pane${style}`, { open: !narrow.matches, ontoggle: foldOthers }, el("summary", {}, title), children);

export function grid(head, rows, style = "") {
  const cell = (tag) => (content) => (content?.tagName === "TD" ? content : el(tag, {}, content));
  const lines = rows.map((row) => el("tr", {}, row.map(cell("td"))));
  return el(`table${style}`, {}, head && el("tr", {}, head.map(cell("th"))), lines);
}
