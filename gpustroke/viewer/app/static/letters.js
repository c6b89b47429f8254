// The plate of one alphabet or of two. A click on a letter leads to its page, and ticked letters can be rejected.

import { address, get, latest, link, remember } from "./addresses.js";
import { field } from "./controls.js";
import { onEdit } from "./edits.js";
import { el, fill, note } from "./elements.js";
import { reference } from "./items.js";
import { Selection } from "./selection.js";
import { capital, number, percent } from "./text.js";

const KINDS = ["typical", "unusual", "doubtful"];
const NONE =
  "This store has no letters. `gpustroke analyze --with letters --zones DIR` finds them from a transcription. " +
  "To search by example without one, drag a box around a letter on a page.";
const HINT = "Click a letter for its page, or tick it to reject it.";

export async function show(root, state, signal) {
  const names = await get("letter-groups");
  if (!names.page) return fill(root, el("div.scroll", {}, note(NONE)));
  state.first ??= names.hand[0] ?? names.folder[0];
  const [selection, sheet] = [new Selection(), el("div.scroll", {}, note("Drawing the plate…"))];
  const download = el("a.button", {}, "Download as PDF");
  const load = latest(
    () => get("letter-plate", state).catch((error) => ({ error })),
    (plate) => {
      download.href = address("letter-plate.pdf", state);
      download.hidden = !!plate.error;
      const whole =
        state.label && el("p", {}, el("a", { href: link("letters", { ...state, label: "" }) }, "All letters"));
      fill(sheet, whole, plate.error ? note(plate.error.message, ".error") : table(plate, state, selection));
    },
  );
  const change = (values) => signal.aborted || (remember("letters", Object.assign(state, values)), load());
  const menus = [
    field("Letters of", menu("first", names, names.folder.length ? null : "all pages", state, change)),
    field("Beside", menu("second", names, "nothing", state, change)),
  ];
  const toolbar = el("div.toolbar", {}, menus, el("p.summary", {}, HINT), el("div.end", {}, download));
  fill(root, toolbar, sheet, selection.bar);
  onEdit(signal, load);
  await load();
}

function menu(name, names, none, state, change) {
  const option = (value, text = value) => el("option", { value, selected: value === (state[name] ?? "") }, text);
  const groups = ["hand", "folder", "page"]
    .filter((kind) => names[kind].length)
    .map((kind) =>
      el(
        "optgroup",
        { label: `${capital(kind)}s` },
        names[kind].map((value) => option(value)),
      ),
    );
  const onchange = ({ target }) => change({ [name]: target.value });
  return el("select", { name, onchange }, none && option("", none), groups);
}

function table({ groups, rows }, state, selection) {
  const titles = ["mean forms", ...KINDS];
  const heading = (name) => el("th", { colSpan: titles.length }, el("h2", {}, name));
  const head = [
    el("tr", {}, el("th"), groups.map(heading)),
    el(
      "tr",
      {},
      el("th"),
      groups.map(() => titles.map((title) => el("th", {}, title))),
    ),
  ];
  const row = ({ label, difference, entries }) => {
    const href = link("letters", { ...state, label });
    const counts = el("small", {}, entries.map(({ count }) => number(count)).join(" | "));
    const apart = difference != null && el("small", {}, `difference ${difference.toFixed(2)}`);
    const name = el("th.label", { scope: "row" }, el("a", { href, title: "Show more" }, label || "?"), counts, apart);
    return el(
      "tr",
      {},
      name,
      entries.map((entry) => cells(entry, label, selection)),
    );
  };
  return el(`table.plate${state.label ? ".one-letter" : ""}`, {}, head, rows.map(row));
}

function cells(entry, label, selection) {
  const mean = ({ picture, share }) =>
    el("figure", {}, el("img", { src: picture, alt: `mean ${label}` }), el("figcaption", {}, percent(share)));
  const cards = (items) =>
    selection.cards(items.map(reference), (item, n) => {
      const image = el("img", { src: items[n].picture, alt: `${label} on ${item.page}` });
      return el("a", { href: link("page", item), title: item.page }, image);
    });
  const parts = [el("div.means", {}, entry.forms.map(mean)), ...KINDS.map((kind) => cards(entry[kind]))];
  return parts.map((part) => el("td", {}, part));
}
