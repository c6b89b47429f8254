// A page in deep zoom. Zoom 0 is full size, and a place is [y, x] in the page's pixels.

import { address, get } from "./addresses.js";
import { el } from "./elements.js";
import { paintedLayer } from "./layers.js";
import { TABLES } from "./tables.js";

const TILE = 1024;
const [FARTHEST, NEAREST] = [-10, 4];
const CHOSEN = { color: "#1a56db", weight: 3, fill: false, interactive: false };
// (0, 0) is the centre of the first pixel.
const PIXELS = L.extend({}, L.CRS.Simple, { transformation: L.transformation(1, 0.5, 1, 0.5) });
const corners = ([x0, y0, x1, y1]) => L.latLngBounds([y0, x0], [y1, x1]);

export class Zoom {
  constructor(container, data, isOn) {
    const { page, version: v, width, height, preview_factor, has_image } = data.info;
    const bounds = (this.bounds = corners([-0.5, -0.5, width - 0.5, height - 0.5]));
    const range = { minZoom: FARTHEST, maxZoom: NEAREST };
    const plain = { boxZoom: false, attributionControl: false, fadeAnimation: false };
    const options = { crs: PIXELS, ...range, zoomSnap: 0.25, maxBounds: bounds.pad(1), ...plain };
    const map = (this.map = L.map(container, options));
    map.createPane("preview").style.zIndex = 100;
    const cover = (side) => Math.ceil(side / preview_factor) * preview_factor - 0.5;
    const covered = corners([-0.5, -0.5, cover(width), cover(height)]);
    L.imageOverlay(address("preview", { page, v }), covered, { pane: "preview" }).addTo(map);

    const tiles = (kind, more) => {
      const getTileUrl = ({ x, y, z }) => address(`tile/${kind}/${-z}/${x}/${y}`, { page, v });
      const inner = corners([0, 0, width - 1, height - 1]);
      const layer = L.tileLayer("", { ...range, bounds: inner, tileSize: TILE, maxNativeZoom: 0, ...more });
      return Object.assign(layer, { getTileUrl });
    };
    // Farther out, the preview is as sharp as the screen.
    const sharpFrom = 0.5 - Math.log2(preview_factor * devicePixelRatio);
    const sharp = { minZoom: Math.ceil(sharpFrom), zIndex: 1 };
    const stored = has_image && preview_factor > 1 ? tiles("image", sharp).addTo(map) : null;
    // The store's tiles show until the source is read, and for good if it cannot be.
    const colour = async () => {
      if (map.getZoom() < sharp.minZoom - 0.5) return;
      map.off("moveend", colour);
      if (!(await get("colour", { page, v })).is_full || this.isRemoved) return;
      const source = tiles("colour", sharp).on("tileerror", () => (source.remove(), stored?.addTo(map)));
      source.once("load", () => map.hasLayer(source) && stored?.remove()).addTo(map);
    };
    map.on("moveend", colour);
    // A notice or a folding pane changes the room without a change of the window.
    this.resizing = new ResizeObserver(() => map.invalidateSize());
    this.resizing.observe(container);
    this.ink = tiles("ink", { opacity: 0.7, zIndex: 2 });
    const painting = { ...range, bounds: bounds.pad(0.1), tileSize: 512, zIndex: 3, updateWhenZooming: false };
    this.painted = paintedLayer(data, isOn, painting).addTo(map);
    this.chosen = L.layerGroup().addTo(map);
    this.isOn = isOn;
  }

  /** Where it looks, for an address: x, y and the zoom. */
  get at() {
    const { lng, lat } = this.map.getCenter();
    return [Math.round(lng), Math.round(lat), this.map.getZoom()].join();
  }

  /** Start where it was `at`, or else on a box, or else on the whole page. */
  show(at, box) {
    const [x, y, zoom] = at?.split(",").map(Number) ?? [];
    this.map.invalidateSize();
    Number.isFinite(x + y + zoom) ? this.map.setView([y, x], zoom, { animate: false }) : this.fit(box);
    if (this.isOn("ink")) this.ink.addTo(this.map);
  }

  remove() {
    this.isRemoved = true;
    this.resizing.disconnect();
    // Leaflet ends a zoom that is under way even after the map is gone, and fails.
    this.map._animatingZoom = false;
    this.map.remove();
  }

  fit(box) {
    const options = box ? { maxZoom: 2, padding: [80, 80] } : { padding: [8, 8] };
    this.map.fitBounds(box ? corners(box) : this.bounds, { ...options, animate: false });
  }

  redraw() {
    this.isOn("ink") ? this.ink.addTo(this.map) : this.ink.remove();
    // `redraw` does not round a zoom that lies between two levels.
    this.painted.remove().addTo(this.map);
  }

  highlight(targets) {
    this.chosen.clearLayers();
    for (const { table, x, y, box } of targets) {
      const isPoint = TABLES[table]?.geometry === "point";
      const shape = isPoint ? L.circleMarker([y, x], { ...CHOSEN, radius: 12 }) : L.rectangle(corners(box), CHOSEN);
      this.chosen.addLayer(shape);
    }
  }

  /** Let the user drag one box. Returns the function that gives up. */
  dragBox(done) {
    const sheet = this.map.getContainer().parentNode.appendChild(el("div.drag-sheet"));
    let start, box;
    const follow = (event) => {
      const { lng: x, lat: y } = this.map.mouseEventToLatLng(event);
      start ??= { x, y };
      box = [Math.min(x, start.x), Math.min(y, start.y), Math.max(x, start.x), Math.max(y, start.y)];
      box = box.map((value) => Math.round(10 * value) / 10);
      this.highlight([{ box }]);
    };
    sheet.onpointerdown = (event) => (sheet.setPointerCapture(event.pointerId), follow(event));
    sheet.onpointermove = (event) => start && follow(event);
    sheet.onpointerup = () => start && (sheet.remove(), done(box[2] > box[0] && box[3] > box[1] ? box : null));
    return () => (sheet.remove(), done(null));
  }
}
