// The pages as thumbnails, with their status and labels.

import { address, get, latest, link, remember } from "./addresses.js";
import { choice, field, finder, pager } from "./controls.js";
import { button, chip, dim, el, fill, note } from "./elements.js";
import { pageLink } from "./items.js";
import { Selection } from "./labels.js";
import { tablesWhere } from "./tables.js";
import { count, number, singular } from "./text.js";

const SHOW = [["", "all pages"], "done", "blank", "failed", "suspect", "labelled", "unlabelled"];
const COUNTED = ["endings", ...tablesWhere(({ is_find }) => is_find)];
const contentOf = ({ statuses, rows, reading }) => JSON.stringify([statuses, rows, reading]);

export async function show(root, state, signal) {
  const [summary, list, turner] = [el("p.summary"), el("div.scroll"), el("div.end")];
  const selection = new Selection(() => load());
  let drawn, described;
  const load = latest(
    () => get("pages", state),
    ({ total, step, pages, store }) => {
      if (signal.aborted) return;
      described = contentOf(store);
      const start = Number(state.start ?? 0);
      if (start && start >= total && !store.reading) return change({ start: 0 });
      fill(summary, describe(store));
      const turning = pager(start, step, total, (to) => change({ start: to }));
      if (!turner.contains(document.activeElement) || drawn !== JSON.stringify(pages)) fill(turner, turning);
      fill(selectAll, `Select all ${number(total)}`).disabled = !total;
      if (drawn === (drawn = JSON.stringify(pages))) return;
      const targets = pages.map(({ page }) => ({ page }));
      const cards = selection.cards(targets, (_, n) => card(pages[n]));
      const none = store.pages ? "No page matches." : "No page is finished yet. They appear here as they are.";
      fill(list, total ? cards : note(none));
    },
  );
  const change = (values) => (remember("collection", Object.assign(state, values)), (list.scrollTop = 0), load());
  const selectAll = button("Select all", async () =>
    selection.set((await get("page-names", state)).map((page) => ({ page }))),
  );
  const shown = choice("show", SHOW, state.show, (show) => change({ show, start: 0 }));
  const filters = [finder(state.find, (find) => change({ find, start: 0 })), field("Show", shown)];
  fill(root, el("div.toolbar", {}, filters, selectAll, summary, turner), list, selection.bar);
  const follow = ({ detail: store }) => {
    if (!described || described === contentOf(store)) return;
    described = contentOf(store);
    load();
  };
  addEventListener("store-read", follow, { signal });
  await load();
}

function describe(store) {
  const statuses = Object.entries(store.statuses).map(([status, pages]) => `${number(pages)} ${status}`);
  return [
    el("strong", {}, count(store.pages, "page")),
    statuses.length > 0 && `: ${statuses.join(", ")}`,
    store.reading && !store.run?.alive && ". Reading more…",
    store.damaged > 0 &&
      `. Damaged and not shown: ${count(store.damaged, "page")}; analyzing again with --repair mends that.`,
    dim("Click a page to open it. Tick pages to name their tool, hand or reader."),
  ];
}

function card({ page, status, error, suspect, rows, labels, version }) {
  const href = link("page", { page });
  const picture = Object.keys(rows).length
    ? el("img", { loading: "lazy", alt: "", src: address("thumbnail", { page, v: version }) })
    : el("span.cause", {}, error);
  const counts = COUNTED.filter((table) => rows[table]).map((table) => count(rows[table], singular(table)));
  const given = Object.entries(labels).flatMap(([question, names]) => names.map((name) => `${question}: ${name}`));
  const chips = [
    chip(status, status, error),
    suspect && chip("suspect", "suspect", suspect),
    given.map((text) => chip(text)),
  ];
  return [
    el("a.picture", { href, tabIndex: -1 }, picture),
    el("figcaption", {}, pageLink({ page }), dim(counts.join(", ")), el("div", {}, chips)),
  ];
}
