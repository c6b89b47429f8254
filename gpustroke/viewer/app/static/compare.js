// Any two pages side by side, each in deep zoom.

import { get, go, latest, link, remember } from "./addresses.js";
import { field } from "./controls.js";
import { el, fill, note } from "./elements.js";
import { setTitle } from "./header.js";
import { PageData } from "./layers.js";
import { pageNotices } from "./page-summary.js";
import { Zoom } from "./zoom.js";

const SIDES = { page: "at", other: "other_at" };

export async function show(root, state, signal) {
  const onward = el("div.end");
  const panes = Object.keys(SIDES).map(() => el("div.side"));
  setTitle([state.page, state.other].filter(Boolean).join(" and "));
  fill(root, el("div.toolbar", {}, el("h1", {}, "Two pages"), onward), el("div.panes", {}, panes));
  const infos = await Promise.all(Object.keys(SIDES).map((key, n) => showSide(panes[n], key, state, signal)));
  const href = link("similar", { table: "hands", page: state.page, other: state.other });
  fill(onward, infos.every((info) => info?.rows.hands) && el("a.button", { href }, "Compare their hands"));
}

async function showSide(pane, key, state, signal) {
  const [page, stage] = [state[key], el("div.map")];
  const open = page && el("a.button", { href: link("page", { page }) }, "Open");
  const chosen = (name) => go("compare", { ...state, [key]: name, [SIDES[key]]: null });
  fill(pane, el("div.toolbar", {}, pagePicker(key, page, chosen), open));
  if (!page) return void pane.append(note("Type a part of a page's name, and choose it."));
  const info = await get("page", { page }).catch((error) => void pane.append(note(error.message, ".error")));
  if (!info || signal.aborted) return;
  pane.append(el("div.notices", {}, pageNotices(info)), el("div.stage", {}, stage));
  if (!Object.keys(info.rows).length) return;
  const zoom = new Zoom(stage, new PageData(info), () => false);
  zoom.show(state[SIDES[key]]);
  zoom.map.on("moveend", () => signal.aborted || remember("compare", Object.assign(state, { [SIDES[key]]: zoom.at })));
  signal.addEventListener("abort", () => zoom.remove());
  return info;
}

/** A name from the list is taken at once, and Enter takes the first page that matches. */
function pagePicker(name, value, chosen) {
  const list = el("datalist", { id: `pages-${name}` });
  const input = el("input", { type: "search", name, value: value ?? "", autocomplete: "off" });
  const matching = async () => (await get("pages", { find: input.value })).pages.map(({ page }) => page);
  const suggest = latest(matching, (pages) =>
    fill(
      list,
      pages.map((page) => el("option", { value: page })),
    ),
  );
  const onsubmit = async (event) => {
    event.preventDefault();
    const pages = await matching();
    chosen(pages.includes(input.value) ? input.value : (pages[0] ?? input.value));
  };
  input.setAttribute("list", list.id);
  input.onfocus = suggest;
  input.oninput = ({ inputType }) =>
    [undefined, "insertReplacementText"].includes(inputType) && input.value ? chosen(input.value) : suggest();
  return el("form.picker", { onsubmit }, field("Page", input), list);
}
