// One page: its layers, the measurements of what is clicked, and labels for it.

import { filterOf, get, latest, link, memory, remember } from "./addresses.js";
import { selectionDetails, showPrediction } from "./details.js";
import { onEdit } from "./edits.js";
import { button, dim, el, fill, foldingPane, note, swatch } from "./elements.js";
import { labelForm } from "./forms.js";
import { setTitle } from "./header.js";
import { keyOf, reference } from "./items.js";
import { LAYERS, PageData } from "./layers.js";
import { aboutPage, pageNotices, pageFacts, toolSummary } from "./page-summary.js";
import { tablesWhere } from "./tables.js";
import { number } from "./text.js";
import { Zoom } from "./zoom.js";

const REACH = 10; // screen pixels
const USUAL_LAYERS = ["endings", "tools", "labels", ...tablesWhere(({ is_find }) => is_find)];
// The choice of layers lasts from page to page.
let switchedOn = new Set(USUAL_LAYERS);

export async function show(root, state, signal) {
  const info = await get("page", { page: state.page });
  if (signal.aborted) return;
  setTitle(info.page);
  const [turner, notices] = [el("div.end.row"), el("div.notices", {}, pageNotices(info))];
  fill(root, el("div.toolbar", {}, el("h1", {}, info.page), dim(pageFacts(info)), turner), notices);
  get("neighbours", { page: info.page, ...filterOf(state) }).then(({ previous, next }) => {
    const turn = (page, text) =>
      page != null && el("a.button", { href: link("page", { page, ...filterOf(state) }), title: page }, text);
    fill(turner, turn(previous, "‹ Previous"), turn(next, "Next ›"));
  });
  // An address that the view has written has `at`, and names the layers unless they are the usual ones.
  if (state.layers || state.at) switchedOn = new Set(state.layers?.split(",") ?? USUAL_LAYERS);
  if (Object.keys(info.rows).length) await new PageView(root, notices, info, state, signal).start();
}

class PageView {
  constructor(root, notices, info, state, signal) {
    Object.assign(this, { data: new PageData(info), page: { page: info.page, v: info.version }, state, signal });
    Object.assign(this, { notices, targets: [], kept: memory(), stage: el("div.map") });
    Object.assign(this, { switches: el("div.switches"), about: el("div"), details: el("div") });
    this.regionButton = button("Select a region", () => this.selectRegion());
    const whole = button("Show the whole page", () => this.zoom.fit());
    const compare = el("a.button", { href: link("compare", { page: info.page }) }, "Compare with…");
    const actions = el("div.actions", {}, this.regionButton, whole, compare);
    const layers = foldingPane(
      ".layers",
      "Layers and labels",
      el("h2.wide-only", {}, "Layers"),
      this.switches,
      actions,
      this.about,
    );
    this.detailsPane = foldingPane(".details", "Selection", this.details);
    root.append(el("div.panes", {}, layers, el("div.stage", {}, this.stage), this.detailsPane));
    this.zoom = new Zoom(this.stage, this.data, (name) => this.isOn(name));
    this.listen();
  }

  listen() {
    const { signal, zoom } = this;
    const clicked = ({ item }, event) => this.clicked(item, event.originalEvent);
    zoom.map.on("click", latest(this.pick.bind(this), clicked));
    zoom.map.on("moveend", () => this.remember());
    zoom.painted.on("loading load", ({ type }) => (this.stage.ariaBusy = type === "loading"));
    const escape = () => (this.giveUp ? this.giveUp() : this.select([]));
    addEventListener("keydown", ({ key }) => key === "Escape" && escape(), { signal });
    this.stage.addEventListener("unreadable", ({ detail }) => this.notify(detail, ".error"));
    onEdit(signal, latest(this.readAgain.bind(this), this.showAgain.bind(this)));
    let revision;
    // The server refuses a version that a new analysis has replaced, and the view is then drawn anew.
    const check = ({ detail }) => revision === (revision = detail.revision) || get("page", this.page);
    addEventListener("store-read", check, { signal });
    signal.addEventListener("abort", () => zoom.remove());
  }

  async start() {
    const { table, box, saved, at } = this.state;
    const region = box && { box: box.split(",").map(Number), saved };
    const wanted = this.kept.selected ?? (table && table !== "hands" ? [this.state] : region ? [region] : []);
    const onGone = (error) => this.notify(error.message, ".warning");
    const targets = (await this.present(wanted, onGone)).filter(this.stands, this);
    if (this.signal.aborted) return;
    this.targets = targets;
    // On a narrow screen the pane takes room from the picture, so it opens first.
    this.detailsPane.open ||= targets.length > 0;
    this.zoom.show(at, targets[0]?.box);
    await Promise.all([this.select(targets), this.describePage()]);
  }

  notify(text, style) {
    const notice = note(text, style);
    if (!this.notices.textContent.includes(notice.textContent)) this.notices.append(notice);
  }

  /** The targets as they are now, without those that are gone. */
  async present(targets, onGone = () => {}) {
    const again = (target) =>
      target.table
        ? get("item", { ...reference(target), ...this.page }).catch((error) => void onGone(error))
        : { ...this.page, box: target.box, saved: target.saved };
    return (await Promise.all(targets.map(again))).filter(Boolean);
  }

  /** False for a label that has been removed. */
  stands({ box, saved }) {
    return !saved || this.data.info.labels.some((label) => label.question === saved && `${label.box}` === `${box}`);
  }

  remember() {
    if (this.signal.aborted) return;
    const [first] = this.targets;
    const chosen = first?.table ? reference(first) : { box: first?.box, saved: first?.saved };
    const isUsual = switchedOn.size === USUAL_LAYERS.length && USUAL_LAYERS.every((name) => switchedOn.has(name));
    const layers = isUsual ? null : [...switchedOn].join() || "none";
    this.kept.selected = this.targets.length > 1 ? this.targets.map(reference) : null;
    remember("page", { page: this.page.page, ...chosen, at: this.zoom.at, layers, ...filterOf(this.state) });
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

  layerSwitch([name, { title, colour }]) {
    const onchange = ({ target }) => {
      target.checked ? switchedOn.add(name) : switchedOn.delete(name);
      this.remember();
      this.zoom.redraw();
    };
    const [lack, { rows, rejected }] = [this.lack(name), this.data.info];
    const box = el("input", { type: "checkbox", name, checked: this.isOn(name), disabled: !!lack, onchange });
    const tally = lack ?? [number(rows[name]), rejected[name] > 0 && ` (+${number(rejected[name])} rejected)`];
    return el("label.switch", {}, box, swatch(colour), title, dim(tally));
  }

  async describePage() {
    const tools = el("div.prediction");
    const choose = ({ box, question }) => (this.select([{ ...this.page, box, saved: question }]), this.zoom.fit(box));
    fill(this.switches, Object.entries(LAYERS).map(this.layerSwitch, this));
    fill(this.about, aboutPage(this.data.info, choose), tools);
    if (!this.lack("tools")) fill(tools, toolSummary(await this.data.tools()));
  }

  /** An item, or else the label whose frame was clicked. */
  async pick({ latlng: { lng: x, lat: y } }) {
    const tables = Object.keys(LAYERS).flatMap((name) => (this.isOn(name) && LAYERS[name].picks) || []);
    const reach = REACH / 2 ** this.zoom.map.getZoom();
    const { item } = tables.length ? await get("pick", { ...this.page, x, y, reach, tables }) : {};
    const isNear = ({ box: [x0, y0, x1, y1] }) => Math.abs(Math.max(x0 - x, x - x1, y0 - y, y - y1)) <= reach;
    const label = this.isOn("labels") && this.data.info.labels.findLast((each) => each.box && isNear(each));
    return { item: item ?? (label ? { ...this.page, box: label.box, saved: label.question } : null) };
  }

  clicked(item, { shiftKey, ctrlKey, metaKey }) {
    if (!(shiftKey || ctrlKey || metaKey)) return this.select(item ? [item] : []);
    if (!item?.table) return;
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
      this.select(box ? [{ ...this.page, box }] : []);
    });
  }

  /** The page and the selection, as they are after an edit. */
  async readAgain() {
    const before = this.targets;
    return [before, ...(await Promise.all([get("page", this.page), this.present(before)]))];
  }

  async showAgain([before, info, targets]) {
    if (this.signal.aborted) return;
    this.data.renew(info);
    this.zoom.redraw();
    await Promise.all([this.targets === before && this.select(targets.filter(this.stands, this)), this.describePage()]);
  }

  /** What was drawn in takes the place of its region. */
  async edited(path, { table }) {
    if (path !== "draw") return;
    switchedOn.add(table);
    const number = (await get("layer", { ...this.page, table })).drawn.lastIndexOf(true);
    await this.select(await this.present([{ table, number }]));
  }

  async select(targets) {
    if (this.signal.aborted) return;
    this.zoom.highlight((this.targets = targets));
    this.remember();
    this.detailsPane.open ||= targets.length > 0;
    const form = labelForm(targets.length ? targets : [this.page], this.data.info.rows, this.edited.bind(this));
    const predicted = el("p.predicted");
    fill(this.details, selectionDetails(targets, this.data.info, predicted, form));
    if (targets.length === 1 && targets[0].table === "endings" && !this.lack("tools"))
      showPrediction(predicted, await this.data.tools(), targets[0].number);
  }
}
