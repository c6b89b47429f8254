// The pages as thumbnails, with their status and labels.

import {
  address,
  button,
  choice,
  count,
  el,
  field,
  fill,
  finder,
  get,
  latest,
  link,
  note,
  number,
  pageLink,
  pager,
  remember,
  singular,
} from "./common.js";
import { Selection } from "./labels.js";
import { tablesWhere } from "./tables.js";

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
      if (!turner.contains(document.activeElement) || drawn !== JSON.stringify(pages))
        fill(
          turner,
          pager(start, step, total, (to) => change({ start: to })),
        );
      fill(selectAll, `Select all ${number(total)}`).disabled = !total;
      if (drawn === (drawn = JSON.stringify(pages))) return;
      const byName = new Map(pages.map((page) => [page.page, page]));
      const cards = selection.cards(
        pages.map(({ page }) => ({ page })),
        ({ page }) => card(byName.get(page)),
      );
      fill(
        list,
        total
          ? cards
          : note(store.pages ? "No page matches." : "No page is finished yet. They appear here as they are."),
      );
    },
  );
  const change = (values) => (remember("collection", Object.assign(state, values)), (list.scrollTop = 0), load());
  const selectAll = button("Select all", async () =>
    selection.set((await get("page-names", state)).map((page) => ({ page }))),
  );
  const filters = [
    finder(state.find, (find) => change({ find, start: 0 })),
    field(
      "Show",
      choice("show", SHOW, state.show, (show) => change({ show, start: 0 })),
    ),
  ];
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
    el("span.dim", {}, "Click a page to open it. Tick pages to name their tool, hand or reader."),
  ];
}

function card({ page, status, error, suspect, rows, labels, version }) {
  const href = link("page", { page });
  const picture = Object.keys(rows).length
    ? el("img", { loading: "lazy", alt: "", src: address("thumbnail", { page, v: version }) })
    : el("span.cause", {}, error);
  const counts = COUNTED.filter((table) => rows[table]).map((table) => count(rows[table], singular(table)));
  const chips = Object.entries(labels).flatMap(([question, names]) =>
    names.map((name) => el("span.chip.given", {}, `${question}: ${name}`)),
  );
  return [
    el("a.picture", { href, tabIndex: -1 }, picture),
    el(
      "figcaption",
      {},
      pageLink({ page }),
      el("span.dim", {}, counts.join(", ")),
      el(
        "div",
        {},
        el(`span.chip.${status}`, { title: error ?? "" }, status),
        suspect && el("span.chip.suspect", { title: suspect }, "suspect"),
        chips,
      ),
    ),
  ];
}
