// One measurement against another. Selecting points shows their crops.

import { get, latest, memory, remember } from "./addresses.js";
import { colours, drawChart, loadBokeh, viewOf } from "./chart.js";
import { choice, field, finder, pager } from "./controls.js";
import { onEdit } from "./edits.js";
import { button, dim, el, fill, note, swatch } from "./elements.js";
import { keyOf } from "./items.js";
import { Selection } from "./selection.js";
import { tablesWhere } from "./tables.js";
import { count, number, singular } from "./text.js";
import { columnWords, kindWords } from "./wording.js";

const PLOTTED = new Set(["endings", ...tablesWhere(({ axes }) => axes)]);
const COLOURINGS = { endings: ["label", "prediction"], strokes: ["kind"], marks: ["kind", "label"], hands: ["label"] };
const SCALES = [
  ["linear", "linear"],
  ["log", "logarithmic"],
];
const [CROPS_SHOWN, LEGEND_ROWS] = [40, 24];
const HINT = "Drag a box around some points, or click one, to see their crops.";
const STALE = "These predictions are outdated: the labels or the pages have changed since the last training.";

// So that the first crops are a fair sample of a selection, and not all from its first page.
const scrambled = (n) => (n * 0.618034) % 1;

export async function show(root, state, signal) {
  const bokeh = loadBokeh();
  const [kept, { rows }] = [memory(), await get("store")];
  const tables = [...PLOTTED].filter((table) => rows[table]);
  if (!tables.length) return fill(root, note("No page has measurements to plot yet."));
  if (!tables.includes(state.table)) state.table = tables[0];
  const [controls, chart, legend, crops] = [el("div.row"), el("div.chart"), el("div.legend"), el("div.scroll.crops")];
  const selection = new Selection();
  let drawn;
  const load = latest(
    async () => {
      const colourings = [...(COLOURINGS[state.table] ?? []), "folder", "page"];
      if (!colourings.includes(state.colour)) state.colour = colourings[0] === "kind" ? "kind" : "folder";
      chart.ariaBusy = true;
      return [colourings, ...(await Promise.all([get("scatter", state).catch((error) => ({ error })), bokeh]))];
    },
    async ([colourings, data]) => {
      if (signal.aborted) return;
      fill(controls, menus(state, tables, colourings, data, change));
      drawn?.remove();
      if (data.error) (fill(legend, note(data.error.message, ".error")), fill(crops));
      drawn = data.error ? null : await draw(data);
      chart.ariaBusy = false;
    },
  );
  const draw = (data) => {
    const [items, view] = [itemsOf(data, state), viewOf(data.points, state.scale, state.range === "all")];
    const list = (indices) =>
      showCrops(
        crops,
        selection,
        kept,
        indices.map((n) => items[n]),
      );
    const picked = new Set(kept.picked);
    const indices = [...items.keys()].filter((n) => picked.has(keyOf(items[n])));
    const onpick = (chosen) => {
      Object.assign(kept, { picked: chosen.map((n) => keyOf(items[n])), start: 0 });
      selection.clear();
      list(chosen.toSorted((a, b) => scrambled(a) - scrambled(b)));
    };
    fill(legend, legendOf(data, state, view.outside, change));
    list(indices.toSorted((a, b) => scrambled(a) - scrambled(b)));
    const titles = data.axes.map((column) => columnWords(state.table, column));
    return drawChart(fill(chart), data, { titles, view, zoomed: (kept.zoomed ??= {}), indices, onpick });
  };
  const change = (values) => {
    if (signal.aborted) return;
    if (!("colour" in values)) (Object.assign(kept, { picked: [], start: 0, zoomed: {} }), selection.clear());
    remember("plots", Object.assign(state, values));
    return load();
  };
  const panes = el("div.panes", {}, el("div.plot-pane", {}, chart, legend), crops);
  const search = finder(state.find, (find) => change({ find }));
  fill(root, el("div.toolbar", {}, controls, search), panes, selection.bar);
  signal.addEventListener("abort", () => drawn?.remove());
  onEdit(signal, load);
  await load();
}

function menus(state, tables, colourings, data, change) {
  const menu = (title, key, options, value = state[key]) =>
    field(
      title,
      choice(key, options, value, (chosen) => change({ [key]: chosen })),
    );
  const columns = data.columns?.map((column) => [column, columnWords(state.table, column)]);
  const axes = columns && [menu("Across", "across", columns, data.axes[0]), menu("Up", "up", columns, data.axes[1])];
  return [menu("Plot", "table", tables), axes, menu("Axes", "scale", SCALES), menu("Colour by", "colour", colourings)];
}

/** It accounts for every item: each is drawn, or left out for a cause that is named. */
function legendOf(data, { table, colour, range }, outside, change) {
  const [shades, things] = [colours(data), count(data.total, singular(table))];
  const key = (name, n) => el("span", {}, swatch(shades[n]), groupWords(name, table, colour) || `no ${colour}`);
  const sample = data.sampled < data.total ? `A sample: ${number(data.sampled)} of ` : "";
  const pages = data.pages.length < data.total_pages ? `${number(data.pages.length)} of ` : "";
  const left = [
    data.unmeasured > 0 && `${number(data.unmeasured)} without these measurements`,
    data.not_positive > 0 && `${number(data.not_positive)} at 0 or less, which logarithmic axes cannot show`,
    data.outdated_pages > 0 && `${count(data.outdated_pages, "page")} of an earlier method`,
  ].filter(Boolean);
  const widen = (text, to) => button(text, () => change({ range: to }), ".quiet");
  return [
    data.groups.slice(0, LEGEND_ROWS).map(key),
    data.groups.length > LEGEND_ROWS && dim(`and ${number(data.groups.length - LEGEND_ROWS)} more`),
    el(
      "p.dim",
      {},
      `${sample}${things}, from ${pages}${count(data.total_pages, "page")}.`,
      left.length > 0 && ` Not drawn: ${left.join("; ")}.`,
      outside > 0 && [` Beyond the axes: ${count(outside, "outlier")}.`, widen("Show all", "all")],
      range === "all" && widen("Leave outliers beyond the axes", null),
    ),
    data.is_stale && note(STALE, ".warning"),
  ];
}

const groupWords = (name, table, colour) => (colour === "kind" ? kindWords(table, name) : name);

function itemsOf({ points, pages, groups }, { table, colour }) {
  return points.number.map((item, n) => ({
    page: pages[points.page[n]],
    table,
    number: item,
    x: points.x?.[n],
    y: points.y?.[n],
    group: groupWords(groups[points.group[n]], table, colour),
    values: [points.across[n], points.up[n]],
  }));
}

function showCrops(container, selection, kept, items) {
  if (!items.length) return fill(container, note(HINT));
  const start = kept.start < items.length ? kept.start : 0;
  const turn = (to) => ((kept.start = to), showCrops(container, selection, kept, items));
  const caption = ({ group, values, page }) => [
    dim(values.map(number).join("; ")),
    !page.startsWith(group) && el("span", {}, group),
  ];
  const title = el("h2", {}, count(items.length, singular(items[0].table)));
  const selectAll = button("Select all", () => selection.set(items));
  const cards = selection.crops(items.slice(start, start + CROPS_SHOWN), caption);
  fill(container, el("div.row.spaced", {}, title, selectAll, pager(start, CROPS_SHOWN, items.length, turn)), cards);
}
