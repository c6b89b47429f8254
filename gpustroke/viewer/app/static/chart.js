// A scatter plot, drawn by Bokeh.

import { el } from "./elements.js";
import { paletteColour, rgb } from "./text.js";

const FENCE = 3; // times the range between the quartiles: Tukey's "far out"
const [TAIL, MARGIN] = [0.02, 0.05];
let bokeh;

const script = (src) => new Promise((onload, onerror) => document.head.append(el("script", { src, onload, onerror })));
export const loadBokeh = () => (bokeh ??= script("/bokeh/bokeh.min.js").then(() => script("/bokeh/bokeh-api.min.js")));
export const colours = (data) => data.colours.map((each) => (Array.isArray(each) ? rgb(each) : paletteColour(each)));

/** The `ranges` of the two axes, and the number of points `outside` them. A few far ones must not flatten the rest. */
export function viewOf({ across, up }, scale = "linear", withAll = false) {
  const [forth, back] = scale === "log" ? [Math.log, Math.exp] : [Number, Number];
  const ranges = [across, up].map((values) => extent(Float64Array.from(values, forth).sort(), withAll).map(back));
  const isWithin = (value, [low, high]) => low <= value && value <= high;
  const outside = across.filter((x, n) => !(isWithin(x, ranges[0]) && isWithin(up[n], ranges[1]))).length;
  return { scale, ranges, outside };
}

function extent(sorted, withAll) {
  const last = sorted.length - 1;
  const [from, to] = [(share) => sorted[Math.ceil(share * last)], (share) => sorted[Math.floor((1 - share) * last)]];
  const reach = FENCE * (to(0.25) - from(0.25));
  // Of counts, more than half may be the same, and the others are no outliers for that.
  const [least, most] = [Math.min(from(0.25) - reach, from(TAIL)), Math.max(to(0.25) + reach, to(TAIL))];
  const kept = withAll || last < 8 ? sorted : sorted.filter((value) => least <= value && value <= most);
  const [low = 0, high = 0] = [kept[0], kept.at(-1)];
  const margin = MARGIN * (high - low) || 0.5;
  return [low - margin, high + margin];
}

/** `zoomed` keeps the ranges that the user zooms to, and `onpick` gets the `indices` of the selected points. */
export function drawChart(container, data, { titles, view, zoomed, indices, onpick }) {
  const [{ across, up, group }, shades] = [data.points, colours(data)];
  const source = new Bokeh.ColumnDataSource({ data: { across, up, colour: group.map((n) => shades[n]) } });
  const [x_range, y_range] = view.ranges.map(([reset_start, reset_end], axis) => {
    const [start, end] = zoomed[axis] ?? [reset_start, reset_end];
    const range = new Bokeh.Range1d({ start, end, reset_start, reset_end });
    range.change.connect(() => (zoomed[axis] = [range.start, range.end]));
    return range;
  });
  const figure = Bokeh.Plotting.figure({
    tools: "box_select,lasso_select,tap,pan,wheel_zoom,reset,save",
    sizing_mode: "stretch_both",
    toolbar_location: "above",
    x_axis_label: titles[0],
    y_axis_label: titles[1],
    x_axis_type: view.scale,
    y_axis_type: view.scale,
    x_range,
    y_range,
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
  source.selected.indices = indices;
  source.selected.properties.indices.change.connect(() => onpick([...source.selected.indices]));
  return Bokeh.Plotting.show(figure, container);
}
