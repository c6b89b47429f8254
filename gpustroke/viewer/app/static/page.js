// One page: its layers, the measurements of what is clicked, and labels for it.

import { get, latest, link, remember } from "./addresses.js";
import { button, chip, dim, el, fill, grid, note, swatch } from "./elements.js";
import { crop, keyOf, reference } from "./items.js";
import { labelForm } from "./labels.js";
import { LAYERS, PageData } from "./layers.js";
import { tablesWhere } from "./tables.js";
import { capital, count, number, percent, rgb, singular, words } from "./text.js";
import { Zoom } from "./zoom.js";

const NUMBERS = new Set(["start_knot", "end_knot", ...tablesWhere(({ geometry }) => geometry).map(singular)]);
const REACH = 10; // screen pixels
const HINT = "Click anything that is drawn for its measurements. Shift+click adds to the selection.";
// The choice of layers lasts from page to page.
const switchedOn = new Set(["endings", "tools", "labels", ...tablesWhere(({ is_find }) => is_find)]);

export async function show(root, state, signal) {
  const info = await get("page", { page: state.page });
  if (signal.aborted) return;
  const turner = el("div.end.row");
  fill(root, el("div.toolbar", {}, el("h1", {}, info.page), dim(facts(info)), turner));
  get("neighbours", { page: info.page }).then(({ previous, next }) => {
    const turn = (page, text) => page != null && el("a.button", { href: link("page", { page }), title: page }, text);
    fill(turner, turn(previous, "‹ Previous"), turn(next, "Next ›"));
  });
  if (info.error) root.append(note(`This page failed: ${info.error}`, ".error"));
  if (Object.keys(info.rows).length) await new PageView(root, info, signal).start(state);
}

function facts({ width, height, dpi, simulated, credit }) {
  const size = width && `${number(width)} × ${number(height)} px`;
  return [size, dpi && `${Math.round(dpi)} dpi`, simulated && "simulated", ...credit].filter(Boolean).join(" · ");
}

class PageView {
  constructor(root, info, signal) {
    Object.assign(this, { data: new PageData(info), targets: [], page: info.page, signal });
    Object.assign(this, { about: el("div"), details: el("aside.details"), stage: el("div.map") });
    this.changed = latest(this.readAgain.bind(this), this.showAgain.bind(this));
    this.regionButton = button("Select a region", () => this.selectRegion());
    const whole = button("Show the whole page", () => this.zoom.fit());
    const actions = el("div.actions", {}, this.regionButton, whole);
    const side = el("aside.layers", {}, el("h2", {}, "Layers"), this.switches(), actions, this.about);
    root.append(el("div.panes", {}, side, el("div.stage", {}, this.stage), this.details));
    this.zoom = new Zoom(this.stage, this.data, (name) => this.isOn(name));
    const clicked = ({ item }, event) => this.clicked(item, event.originalEvent);
    this.zoom.map.on("click", latest(this.pick.bind(this), clicked));
    this.zoom.painted.on("loading load", ({ type }) => (this.stage.ariaBusy = type === "loading"));
    const escape = () => (this.giveUp ? this.giveUp() : this.select([]));
    addEventListener("keydown", ({ key }) => key === "Escape" && escape(), { signal });
    signal.addEventListener("abort", () => this.zoom.map.remove());
  }

  async start(state) {
    const item = state.table && state.table !== "hands" ? await get("item", reference(state)) : null;
    if (this.signal.aborted) return;
    this.zoom.fit(item?.box);
    if (this.isOn("ink")) this.zoom.ink.addTo(this.zoom.map);
    await Promise.all([this.select(item ? [item] : []), this.describePage()]);
  }

  /** Why a layer cannot be shown, if so. */
  lack(name) {
    const [{ needs }, { rows, has_model }] = [LAYERS[name], this.data.info];
    if (needs && !(needs in rows)) return "not analyzed";
    return name === "tools" && !has_model ? "train first" : null;
  }

  isOn(name) {
    return switchedOn.has(name) && !this.lack(name);
  }

  switches() {
    return Object.entries(LAYERS).map(([name, { title, colour }]) => {
      const onchange = ({ target }) => {
        target.checked ? switchedOn.add(name) : switchedOn.delete(name);
        this.zoom.redraw();
      };
      const lack = this.lack(name);
      const box = el("input", { type: "checkbox", name, checked: this.isOn(name), disabled: !!lack, onchange });
      return el("label.switch", {}, box, swatch(colour), title, dim(lack ?? number(this.data.info.rows[name])));
    });
  }

  async describePage() {
    const { suspect, labels, hand, rows, has_image } = this.data.info;
    const describe = ({ question, label, group }) => chip([`${question}: ${label}`, group && `, group ${group}`]);
    const given = labels.filter(({ box }) => !box).map(describe);
    const tools = el("div.prediction");
    fill(
      this.about,
      suspect && note(`Suspect: ${suspect}.`, ".warning"),
      !has_image && note("The store left the full image out, so this is its reduced preview."),
      given.length > 0 && [el("h2", {}, "Labels of the page"), given],
      hand && [
        el("h2", {}, "Predicted hand"),
        el("p", {}, el("strong", {}, hand.label), hand.label !== "unknown" && ` ${percent(hand.confidence)}`),
      ],
      rows.hands > 0 &&
        el("p", {}, el("a", { href: link("similar", { table: "hands", page: this.page }) }, "Find similar hands")),
      tools,
    );
    if (!this.lack("tools")) fill(tools, toolSummary(await this.data.tools()));
  }

  pick({ latlng }) {
    const tables = Object.keys(LAYERS)
      .filter((name) => this.isOn(name) && LAYERS[name].picks)
      .map((name) => LAYERS[name].picks);
    const reach = REACH / 2 ** this.zoom.map.getZoom();
    return tables.length ? get("pick", { page: this.page, x: latlng.lng, y: latlng.lat, reach, tables }) : {};
  }

  clicked(item, { shiftKey, ctrlKey, metaKey }) {
    if (!(shiftKey || ctrlKey || metaKey)) return this.select(item ? [item] : []);
    if (!item) return;
    const alike = this.targets.filter(({ table }) => table === item.table);
    const others = alike.filter((target) => keyOf(target) !== keyOf(item));
    return this.select(others.length < alike.length ? others : [...others, item]);
  }

  selectRegion() {
    if (this.giveUp) return this.giveUp();
    fill(this.regionButton, "Drag a box (Esc gives up)").classList.add("primary");
    this.giveUp = this.zoom.dragBox((box) => {
      fill(this.regionButton, "Select a region").classList.remove("primary");
      this.giveUp = null;
      this.select(box ? [{ page: this.page, box }] : []);
    });
  }

  /** The page and the selected items, as they are after a change. */
  async readAgain() {
    const again = (target) => (target.table ? get("item", reference(target)) : target);
    const before = this.targets;
    return [before, ...(await Promise.all([get("page", { page: this.page }), ...before.map(again)]))];
  }

  async showAgain([before, info, ...targets]) {
    if (this.signal.aborted) return;
    this.data.info = info;
    this.data.changing.clear();
    this.zoom.redraw();
    await Promise.all([this.targets === before && this.select(targets), this.describePage()]);
  }

  async select(targets) {
    if (this.signal.aborted) return;
    this.zoom.highlight((this.targets = targets));
    const first = targets[0];
    remember("page", first?.table ? reference(first) : { page: this.page });
    const form = labelForm(first ? targets : [{ page: this.page }], this.changed);
    if (!first) return fill(this.details, el("h2", {}, "The whole page"), form, note(HINT));
    if (!first.table) {
      const [x0, y0, x1, y1] = first.box.map(Math.round);
      const extent = note(`From ${x0}, ${y0} to ${x1}, ${y1}. Its label holds for the tips and marks inside.`);
      return fill(this.details, el("h2", {}, "Region"), extent, form);
    }
    if (targets.length > 1) {
      const crops = targets.map((item) => crop(item, 128));
      const title = el("h2", {}, count(targets.length, singular(first.table)));
      return fill(this.details, title, el("div.strip", {}, crops), form);
    }
    const predicted = el("p.predicted");
    fill(this.details, itemDetails(first, predicted, form));
    if (first.table !== "endings" || this.lack("tools")) return;
    const { label, confidence, colours } = await this.data.tools();
    const [tool, sure] = [label[first.number], confidence[first.number]];
    const certainty = sure != null && ` ${percent(sure)}`;
    fill(predicted, "Predicted tool: ", swatch(rgb(colours[tool])), el("strong", {}, tool), certainty);
  }
}

function itemDetails(item, predicted, form) {
  const rows = Object.entries(item.measurements).map(([name, value]) => [
    words(name),
    NUMBERS.has(name) ? (value < 0 ? "none" : value) : number(value),
  ]);
  const chips = [item.rejected && chip("rejected", "failed"), item.label && chip(item.label)];
  return [
    el("h2", {}, `${capital(singular(item.table))} ${item.number} `, chips),
    crop(item, 480),
    predicted,
    item.table === "initials" &&
      el("p", {}, el("a", { href: link("similar", reference(item)) }, "Find similar initials")),
    form,
    el("h2", {}, "Measurements"),
    grid(null, rows, ".numbers"),
  ];
}

function toolSummary({ colours, counts, page, notes }) {
  const rows = Object.entries(counts).map(([tool, endings]) => [[swatch(rgb(colours[tool])), tool], number(endings)]);
  const verdict = ["The whole page: ", el("strong", {}, page?.label ?? "unknown"), ` ${percent(page?.confidence)}`];
  return [
    el("h2", {}, "Predicted tool"),
    el("p.verdict", {}, (page?.confidence ?? 1) < 0.5 ? "No one tool prevails." : verdict),
    rows.length > 0 && grid(["Tool", "Endings"], rows, ".numbers"),
    notes.map((text) => note(text, ".warning")),
  ];
}
