// What is drawn over a page. Each layer paints one tile at a time, in the page's own pixels.

import { address, get, request } from "./addresses.js";
import { LINE_HANDS } from "./line-hands.js";
import { TABLES, tablesWhere } from "./tables.js";
import { capital, rgb, singular } from "./text.js";

const GREY = "#6e6e6e";
const TINTS = ["#ffc740", "#56b4e9", "#6fd08c", "#f08cc0", "#a58cf5"];
const LABELLED = "#6a2fd0";
const OUTLINES_FROM = 1; // screen pixels to a pixel of the page

/** The data of one page, each part fetched when a layer first asks for it. */
export class PageData {
  constructor(info) {
    Object.assign(this, { info, fixed: new Map(), changing: new Map() });
  }

  once(cache, key, load) {
    const forget = (error) => (cache.delete(key), Promise.reject(error));
    if (!cache.has(key)) cache.set(key, load().catch(forget));
    return cache.get(key);
  }

  /** After an edit. */
  renew(info) {
    this.info = info;
    this.changing.clear();
  }

  /** Any of the server's answers for this page, as it is shown. */
  get(path, parameters = {}) {
    const load = () => get(path, { page: this.info.page, v: this.info.version, ...parameters });
    return this.once(this.changing, JSON.stringify([path, parameters]), load);
  }

  items(table) {
    return this.get("layer", { table });
  }

  tools() {
    return this.get("tools");
  }

  curves(table) {
    const url = address("curves", { page: this.info.page, table, v: this.info.version });
    return this.once(this.fixed, table, async () => unpack(await (await request(url)).arrayBuffer()));
  }
}

function unpack(buffer) {
  const length = new Int32Array(buffer, 0, 1)[0];
  const [offsets, points] = [new Int32Array(buffer, 4, length + 1), new Float32Array(buffer, 4 * (length + 2))];
  const boxes = new Float32Array(4 * length);
  for (let n = 0; n < length; n++) {
    let [x0, y0, x1, y1] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let at = 2 * offsets[n]; at < 2 * offsets[n + 1]; at += 2) {
      x0 = Math.min(x0, points[at]);
      x1 = Math.max(x1, points[at]);
      y0 = Math.min(y0, points[at + 1]);
      y1 = Math.max(y1, points[at + 1]);
    }
    boxes.set([x0, y0, x1, y1], 4 * n);
  }
  return { length, offsets, points, boxes };
}

/** Draws on one tile. `scale` is screen pixels to a pixel of the page, and widths are in screen pixels. */
class Pen {
  constructor(context, scale, box) {
    Object.assign(this, { context, scale, box });
    Object.assign(context, { lineJoin: "round", lineCap: "round" });
  }

  reaches(x0, y0, x1, y1, margin) {
    const [box, pad] = [this.box, margin / this.scale];
    return x1 >= box[0] - pad && y1 >= box[1] - pad && x0 <= box[2] + pad && y0 <= box[3] + pad;
  }

  stroke(colour, width) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width / this.scale }).stroke();
  }

  curves({ length, offsets, points, boxes }, colourOf, widthOf, isClosed = false) {
    const [context, step] = [this.context, Math.max(1, Math.floor(1 / this.scale))];
    for (let n = 0; n < length; n++) {
      if (!this.reaches(boxes[4 * n], boxes[4 * n + 1], boxes[4 * n + 2], boxes[4 * n + 3], widthOf(n)) || !colourOf(n))
        continue;
      const last = offsets[n + 1] - 1;
      context.beginPath();
      for (let at = offsets[n]; at < last; at += step) context.lineTo(points[2 * at], points[2 * at + 1]);
      context.lineTo(points[2 * last], points[2 * last + 1] + 1e-3);
      if (isClosed) context.closePath();
      this.stroke(colourOf(n), widthOf(n));
    }
  }

  /** A rejected point is a cross. */
  dots({ x, y, rejected }, radius, colourOf) {
    const [context, reach] = [this.context, radius / this.scale];
    for (let n = 0; n < x.length; n++) {
      if (!this.reaches(x[n], y[n], x[n], y[n], radius + 2) || !colourOf(n)) continue;
      if (radius < 1.5 && !rejected?.[n]) {
        // At this size a square looks the same, and is drawn several times faster.
        Object.assign(context, { fillStyle: colourOf(n) }).fillRect(x[n] - reach, y[n] - reach, 2 * reach, 2 * reach);
        continue;
      }
      context.beginPath();
      if (rejected?.[n]) {
        for (const side of [reach, -reach])
          (context.moveTo(x[n] - reach, y[n] - side), context.lineTo(x[n] + reach, y[n] + side));
        this.stroke("white", radius);
        this.stroke("black", radius / 2.5);
        continue;
      }
      context.arc(x[n], y[n], reach, 0, 2 * Math.PI);
      if (radius > 2.5) this.stroke("white", 2);
      Object.assign(context, { fillStyle: colourOf(n) }).fill();
    }
  }

  frame([x0, y0, x1, y1], colour, text, isDashed = false) {
    const [context, pad] = [this.context, 0.5 + 2 / this.scale];
    if (!this.reaches(x0, y0, x1, y1, 400)) return;
    context.setLineDash(isDashed ? [6 / this.scale, 5 / this.scale] : []);
    context.beginPath();
    context.rect(x0 - pad, y0 - pad, x1 - x0 + 2 * pad, y1 - y0 + 2 * pad);
    this.stroke(colour, 2);
    context.setLineDash([]);
    this.text(x0 - pad, Math.max(y0 - pad - 5 / this.scale, 14 / this.scale), colour, text);
  }

  text(x, y, colour, text) {
    if (!this.reaches(x, y, x, y, 400)) return;
    const context = this.context;
    context.save();
    context.transform(1 / this.scale, 0, 0, 1 / this.scale, x, y);
    context.font = "600 13px system-ui, sans-serif";
    Object.assign(context, { strokeStyle: "white", lineWidth: 3, fillStyle: colour });
    context.strokeText(text, 0, 0, 380);
    context.fillText(text, 0, 0, 380);
    context.restore();
  }
}

const dotRadius = (pen, data) => Math.min(5, Math.max(1, 0.4 * (data.info.stroke_width_px ?? 4) * pen.scale));
const lineWidth = (pen) => Math.min(1.6, Math.max(0.6, 1.5 * pen.scale));

function frames(pen, items, colourOf, textOf) {
  items.x0.forEach((x0, n) => {
    const [box, rejected] = [[x0, items.y0[n], items.x1[n], items.y1[n]], items.rejected?.[n]];
    const text = rejected ? "rejected" : `${textOf(n)}${items.drawn?.[n] ? " (drawn in)" : ""}`;
    pen.frame(box, rejected ? GREY : colourOf(n), text, rejected);
  });
}

async function bands(pen, data, colourOf, opacity) {
  const [lines, { width_px }] = await Promise.all([data.curves("strokes"), data.items("strokes")]);
  pen.context.globalAlpha = opacity;
  pen.curves(lines, colourOf, (n) => Math.max(1, width_px[n] * pen.scale));
  pen.context.globalAlpha = 1;
}

/** A table as it is declared: its curves, then its points or boxes. */
function tableLayer(name, colour = rgb(TABLES[name].colour)) {
  const { geometry, curve, is_closed, is_dense, is_find, kinds, kind_column } = TABLES[name];
  async function paint(pen, data) {
    const items = geometry ? await data.items(name) : {};
    const kindOf = (n) => items[kind_column]?.[n];
    const colourOf = (n) => (kindOf(n) in kinds ? rgb(kinds[kindOf(n)]) : colour);
    const keptColourOf = (n) => !items.rejected?.[n] && colourOf(n);
    // From afar a point stands for its outline.
    if (curve && (geometry !== "point" || pen.scale >= OUTLINES_FROM))
      pen.curves(await data.curves(name), keptColourOf, () => (is_dense ? lineWidth(pen) : 2), is_closed);
    if (geometry === "point") pen.dots(items, is_dense ? dotRadius(pen, data) : 5, colourOf);
    const textOf = (n) => [kindOf(n) ?? (is_find && singular(name)), items.label?.[n]].filter(Boolean).join(": ");
    if (geometry === "box" && curve) items.x0.forEach((x0, n) => pen.text(x0, items.y0[n], colourOf(n), textOf(n)));
    else if (geometry === "box") frames(pen, items, colourOf, textOf);
  }
  return { title: capital(name), colour, needs: name, picks: name, paint };
}

// The ink stands for the formations.
const PLAIN = tablesWhere(({ name, geometry }) => geometry && !["formations", "strokes"].includes(name));

/** From the bottom to the top. A layer `needs` a table, and a click on it `picks` from one. */
export const LAYERS = {
  ink: { title: "Ink", colour: "#ffc107", picks: "formations" },
  strokes: {
    title: "Static strokes",
    colour: `linear-gradient(90deg, ${TINTS})`,
    needs: "strokes",
    picks: "strokes",
    paint: (pen, data) => bands(pen, data, (n) => TINTS[n % TINTS.length], 0.75),
  },
  contours: { ...tableLayer("contours"), picks: "formations" },
  skeleton: { ...tableLayer("strokes", "#00d5e8"), title: "Skeleton" },
  ...Object.fromEntries(PLAIN.map((name) => [name, tableLayer(name)])),
  lines: LINE_HANDS,
  tools: {
    title: "Tools",
    colour: "linear-gradient(90deg, #332288, #CC6677, #117733)",
    needs: "endings",
    picks: "endings",
    async paint(pen, data) {
      const [endings, { colours, label, strokes }] = await Promise.all([data.items("endings"), data.tools()]);
      await bands(pen, data, (n) => strokes[n] && rgb(colours[strokes[n]]), 0.85);
      pen.dots(endings, dotRadius(pen, data), (n) => rgb(colours[label[n]]));
    },
  },
  labels: {
    title: "Your labels",
    colour: LABELLED,
    paint(pen, data) {
      for (const { box, label, question } of data.info.labels.filter(({ box }) => box)) {
        const isRoomy = (box[2] - box[0]) * pen.scale > 14;
        pen.frame(box, label ? LABELLED : GREY, isRoomy ? label || `no ${question}` : "", !label);
      }
    },
  },
};

/** One Leaflet layer that paints all the layers that are switched on. */
export function paintedLayer(data, isOn, options) {
  const createTile = ({ x, y, z }, done) => {
    const [canvas, side, scale] = [document.createElement("canvas"), options.tileSize, 2 ** z];
    // Between two whole zoom levels a tile is enlarged.
    const density = Math.max(1.5, devicePixelRatio);
    canvas.width = canvas.height = side * density;
    const [context, left, top] = [canvas.getContext("2d"), (x * side) / scale - 0.5, (y * side) / scale - 0.5];
    context.scale(density * scale, density * scale);
    context.translate(-left, -top);
    const pen = new Pen(context, scale, [left, top, left + side / scale, top + side / scale]);
    const paintAll = async () => {
      for (const [name, layer] of Object.entries(LAYERS)) if (isOn(name)) await layer.paint?.(pen, data);
    };
    paintAll().finally(() => done(null, canvas));
    return canvas;
  };
  return Object.assign(L.gridLayer(options), { createTile });
}
