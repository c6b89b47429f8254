// What the pane beside a page says of the selection.

import { link } from "./addresses.js";
import { chip, el, fill, grid, note, swatch } from "./elements.js";
import { crop, reference } from "./items.js";
import { likeLink } from "./letter-search.js";
import { lineLinks, regionHand } from "./line-hands.js";
import { tablesWhere } from "./tables.js";
import { capital, count, percent, rgb, singular } from "./text.js";
import { columnWords, meaning, valueWords } from "./wording.js";

const NUMBERS = new Set(["start_knot", "end_knot", ...tablesWhere(({ geometry }) => geometry).map(singular)]);
const HINT = "Click anything that is drawn for its measurements. Shift+click adds to the selection.";
/** By table: links that lead on from one of its items. */
const ONWARD = {
  lines: lineLinks,
  letters: likeLink,
  words: likeLink,
  initials: (item) => el("a", { href: link("similar", reference(item)) }, "Find similar initials"),
};

export function selectionDetails(targets, info, predicted, form) {
  const [first] = targets;
  if (!first) return [el("h2", {}, "The whole page"), form, note(HINT)];
  if (!first.table) return regionDetails(first, info, form);
  if (targets.length === 1) return itemDetails(first, predicted, form);
  const crops = targets.map((item) => crop(item, 128));
  return [el("h2", {}, count(targets.length, singular(first.table))), el("div.strip", {}, crops), form];
}

function regionDetails({ page, v, box, saved }, info, form) {
  const [x0, y0, x1, y1] = box.map(Math.round);
  const about = saved ? "Removing this label shows again what lies under it." : "Its label holds for what lies inside.";
  return [
    el("h2", {}, saved ? "Labelled region" : "Region"),
    note(`From ${x0}, ${y0} to ${x1}, ${y1}. ${about}`),
    "lines" in info.rows && regionHand({ page, v, box }),
    "search_maps" in info.rows && el("p", {}, likeLink({ page, box })),
    form,
  ];
}

function itemDetails(item, predicted, form) {
  const rows = Object.entries(item.measurements).map(([name, value]) => [
    el("span", { title: meaning(item.table, name) }, columnWords(item.table, name)),
    NUMBERS.has(name) ? (value < 0 ? "none" : value) : valueWords(item.table, name, value),
  ]);
  const chips = [
    item.rejected && chip("rejected", "failed"),
    item.drawn && chip("drawn in"),
    item.label && chip(item.label),
  ];
  return [
    el("h2", {}, `${capital(singular(item.table))} ${item.number} `, chips),
    crop(item, 480),
    predicted,
    item.table in ONWARD && el("p", {}, ONWARD[item.table](item)),
    form,
    el("h2", {}, "Measurements"),
    grid(null, rows, ".numbers"),
  ];
}

export function showPrediction(container, { label, confidence, colours, stale }, number) {
  const [tool, sure] = [label[number], confidence[number]];
  const remarks = [sure != null && ` ${percent(sure)}`, stale && chip("outdated", "suspect")];
  fill(container, "Predicted tool: ", swatch(rgb(colours[tool])), el("strong", {}, tool), remarks);
}
