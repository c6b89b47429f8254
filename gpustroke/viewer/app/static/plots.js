// One measurement against another. Selecting points shows their crops.

import { get, latest, remember } from "./addresses.js";
import { choice, field, finder, pager } from "./controls.js";
import { button, dim, el, fill, note, swatch } from "./elements.js";
import { Selection } from "./labels.js";
import { tablesWhere } from "./tables.js";
import { count, number, paletteColour, singular, words } from "./text.js";

const PLOTTED = new Set(["endings", ...tablesWhere(({ axes }) => axes)]);
const COLOURINGS = { endings: ["label", "prediction"], strokes: ["kind"], marks: ["kind", "label"], hands: ["label"] };
const SCALES = [
  ["linear", "linear"],
  ["log", "logarithmic"],
];
const [CROPS_SHOWN, LEGEND_ROWS] = [40, 24];
const HINT = "Drag a box around some points, or click one, to see their crops.";
let bokeh;

// So that the first crops are a fair sample of a selection, and not all from its first page.
const scrambled = (n) => (n * 0.618034) % 1;
const script = (src) => new Promise((onload, onerror) => document.head.append(el("script", { src, onload, onerror })));

export async function show(root, state, signal) {
  bokeh ??= script("/bokeh/bokeh.min.js").then(() => script("/bokeh/bokeh-api.min.js"));
  const { rows } = await get("store");
  const tables = [...PLOTTED].filter((table) => rows[table]);
  if (!tables.length) return fill(root, note("No page has measurements to plot yet."));
  if (!tables.includes(state.table)) state.table = tables[0];
  const [controls, chart, legend, crops] = [el("div.row"), el("div.chart"), el("div.legend"), el("div.scroll.crops")];
  const selection = new Selection(() => load());
  let view;
  const load = latest(
    async () => {
      const colourings = [...(COLOURINGS[state.table] ?? []), "folder", "page"];
      if (!colourings.includes(state.colour)) state.colour = colourings[0] === "kind" ? "kind" : "folder";
      chart.ariaBusy = true;
      return [colourings, ...(await Promise.all([get("scatter", state).catch((error) => ({ error })), bokeh]))];
    },
    async ([colourings, data]) => {
      if (signal.aborted) return;
      const set = (key) => (value) => change({ [key]: value });
      const menu = (title, key, options, value = state[key]) => field(title, choice(key, options, value, set(key)));
      const axis = (title, key, n) => !data.error && menu(title, key, data.columns, data.axes[n]);
      const axes = [axis("Across", "across", 0), axis("Up", "up", 1), menu("Axes", "scale", SCALES)];
      fill(controls, menu("Plot", "table", tables), axes, menu("Colour by", "colour", colourings));
      selection.clear();
      view?.remove();
      fill(crops, note(HINT));
      fill(legend, data.error ? note(data.error.message, ".error") : legendOf(data, state));
      const selected = (indices) => showCrops(crops, selection, itemsAt(data, state.table, indices));
      view = data.error ? null : await plot(fill(chart), data, state.scale ?? "linear", selected);
      chart.ariaBusy = false;
    },
  );
  const change = (values) => (remember("plots", Object.assign(state, values)), load());
  const panes = el("div.panes", {}, el("div.plot-pane", {}, chart, legend), crops);
  const search = finder(state.find, (find) => change({ find }));
  fill(root, el("div.toolbar", {}, controls, search), panes, selection.bar);
  signal.addEventListener("abort", () => view?.remove());
  await load();
}

function colours({ groups }) {
  let named = 0;
  return groups.map((name) => (name === "" || name === "unknown" ? "#999999" : paletteColour(named++)));
}

function legendOf(data, { table, colour }) {
  const [shades, shown] = [colours(data), data.points.number.length];
  const sample = shown < data.total ? `A sample: ${number(shown)} of ` : "";
  const pages = data.pages.length < data.total_pages ? `${number(data.pages.length)} of ` : "";
  return [
    data.groups.slice(0, LEGEND_ROWS).map((name, n) => el("span", {}, swatch(shades[n]), name || `no ${colour}`)),
    data.groups.length > LEGEND_ROWS && dim(`and ${number(data.groups.length - LEGEND_ROWS)} more`),
    el("p.dim", {}, `${sample}${count(data.total, singular(table))}, from ${pages}${count(data.total_pages, "page")}.`),
  ];
}

async function plot(container, data, scale, selected) {
  const [{ across, up, group }, shades] = [data.points, colours(data)];
  const source = new Bokeh.ColumnDataSource({ data: { across, up, colour: group.map((n) => shades[n]) } });
  const figure = Bokeh.Plotting.figure({
    tools: "box_select,lasso_select,tap,pan,wheel_zoom,reset,save",
    sizing_mode: "stretch_both",
    toolbar_location: "above",
    x_axis_label: words(data.axes[0]),
    y_axis_label: words(data.axes[1]),
    x_axis_type: scale,
    y_axis_type: scale,
  });
  const tool = (type) => figure.toolbar.tools.find((each) => each.type === type);
  figure.toolbar.setv({ logo: null, active_drag: tool("BoxSelectTool"), active_scroll: tool("WheelZoomTool") });
  for (const axis of [...figure.xaxes, ...figure.yaxes]) axis.axis_label_text_font_style = "normal";
  const size = across.length > 2000 ? 4 : 8;
  figure.scatter(
    { field: "across" },
    { field: "up" },
    { source, size, fill_color: { field: "colour" }, line_color: null, fill_alpha: 0.7, nonselection_fill_alpha: 0.2 },
  );
  source.selected.properties.indices.change.connect(() =>
    selected([...source.selected.indices].sort((a, b) => scrambled(a) - scrambled(b))),
  );
  return Bokeh.Plotting.show(figure, container);
}

function itemsAt({ points, pages, groups }, table, indices) {
  return indices.map((n) => ({
    page: pages[points.page[n]],
    table,
    number: points.number[n],
    x: points.x?.[n],
    y: points.y?.[n],
    group: groups[points.group[n]],
    values: `${number(points.across[n])}; ${number(points.up[n])}`,
  }));
}

function showCrops(container, selection, items, start = 0) {
  if (!start) selection.clear();
  if (!items.length) return fill(container, note(HINT));
  const turner = pager(start, CROPS_SHOWN, items.length, (to) => showCrops(container, selection, items, to));
  const caption = ({ group, values, page }) => [dim(values), !page.startsWith(group) && el("span", {}, group)];
  const title = el("h2", {}, count(items.length, singular(items[0].table)));
  const selectAll = button("Select all", () => selection.set(items));
  const cards = selection.crops(items.slice(start, start + CROPS_SHOWN), caption);
  fill(container, el("div.row.spaced", {}, title, selectAll, turner), cards);
}
