// The pages as thumbnails, with their status and labels.

import { address, filterOf, get, latest, link, remember } from "./addresses.js";
import { choice, field, finder, pager } from "./controls.js";
import { onEdit } from "./edits.js";
import { button, chip, dim, el, fill, note } from "./elements.js";
import { pageLink } from "./items.js";
import { Selection } from "./selection.js";
import { tablesWhere } from "./tables.js";
import { count, number, singular } from "./text.js";

const SHOW = [["", "all pages"], "done", "blank", "failed", "suspect", "labelled", "unlabelled"];
const COUNTED = ["endings", ...tablesWhere(({ is_find }) => is_find)];
const ANY_LABEL = { question: null, label: null, group: null, start: 0 };
const contentOf = ({ statuses, rows, reading, revision }) => JSON.stringify([statuses, rows, reading, revision]);

export async function show(root, state, signal) {
  const [summary, list, turner, narrowed] = [el("p.summary"), el("div.scroll"), el("div.end"), el("div")];
  const selection = new Selection(compareLink);
  let drawn, described;
  const load = latest(
    () => get("pages", state),
    ({ total, step, pages, store }) => {
      if (signal.aborted) return;
      [described, selection.rows] = [contentOf(store), store.rows];
      const [start, content] = [Number(state.start ?? 0), JSON.stringify([pages, filterOf(state)])];
      if (start && start >= total && !store.reading) return change({ start: 0 });
      fill(summary, describe(store));
      fill(narrowed, (state.label || state.group) && labelFilter(state, () => change(ANY_LABEL)));
      const turning = pager(start, step, total, (to) => change({ start: to }));
      if (!turner.contains(document.activeElement) || drawn !== content) fill(turner, turning);
      fill(selectAll, `Select all ${number(total)}`).disabled = !total;
      if (drawn === content) return;
      drawn = content;
      const targets = pages.map(({ page }) => ({ page }));
      const cards = selection.cards(targets, (_, n) => card(pages[n], filterOf(state)));
      const none = store.pages ? "No page matches." : "No page is finished yet. They appear here as they are.";
      fill(list, total ? cards : note(none));
    },
  );
  const change = (values) =>
    signal.aborted || (remember("collection", Object.assign(state, values)), (list.scrollTop = 0), load());
  const selectAll = button("Select all", async () =>
    selection.set((await get("page-names", state)).map((page) => ({ page }))),
  );
  const shown = choice("show", SHOW, state.show, (show) => change({ show, start: 0 }));
  const filters = [finder(state.find, (find) => change({ find, start: 0 })), field("Show", shown), narrowed];
  fill(root, el("div.toolbar", {}, filters, selectAll, summary, turner), list, selection.bar);
  const follow = ({ detail: store }) => {
    if (!described || described === contentOf(store)) return;
    described = contentOf(store);
    load();
  };
  addEventListener("store-read", follow, { signal });
  onEdit(signal, load);
  await load();
}

const labelFilter = ({ question, label, group }, drop) =>
  Object.assign(button(`${label ? `${question}: ${label}` : `group: ${group}`} ×`, drop), { title: "Show all again" });

function compareLink(chosen) {
  if (chosen.length !== 2) return null;
  return el("a.button", { href: link("compare", { page: chosen[0].page, other: chosen[1].page }) }, "Compare");
}

function describe(store) {
  const statuses = Object.entries(store.statuses).map(([status, pages]) => `${number(pages)} ${status}`);
  return [
    el("strong", {}, count(store.pages, "page")),
    statuses.length > 0 && `: ${statuses.join(", ")}`,
    store.reading && !store.run && ". Reading more…",
    dim("Click a page to open it. Tick pages to name their tool, hand or reader, or two to compare them."),
  ];
}

function card({ page, shelfmark, status, error, suspect, rows, labels, version }, filter) {
  const href = link("page", { page, ...filter });
  const picture = Object.keys(rows).length
    ? el("img", { loading: "lazy", alt: "", src: address("thumbnail", { page, v: version }) })
    : el("span.cause", {}, error);
  const counts = COUNTED.filter((table) => rows[table]).map((table) => count(rows[table], singular(table)));
  const names = labels.map(({ question, label, is_part }) => `${question}: ${label}${is_part ? " (in part)" : ""}`);
  const groups = labels.flatMap(({ group }) => (group ? `group: ${group}` : []));
  const chips = [
    chip(status, status, error),
    suspect && chip("suspect", "suspect", suspect),
    [...new Set([...names, ...groups])].map((text) => chip(text, "given", text)),
  ];
  return [
    el("a.picture", { href, tabIndex: -1 }, picture),
    el(
      "figcaption",
      {},
      pageLink({ page, shelfmark }, href),
      el("div.dim", {}, counts.join(", ")),
      el("div", {}, chips),
    ),
  ];
}
