// What is said of a page as a whole: its facts, what is wrong with it, its labels and its predictions.

import { link } from "./addresses.js";
import { button, chip, dim, el, grid, note, swatch } from "./elements.js";
import { count, number, percent, rgb } from "./text.js";

const MOST_PARTS = 30;
const STALE = "Outdated: the labels or the pages have changed since the last training. Train again.";

const labelWords = ({ question, label, group }) => `${question}: ${label}${group && `, group ${group}`}`;

export function pageFacts({ width, height, dpi, simulated, shelfmark, credit }) {
  const size = width && `${number(width)} × ${number(height)} px`;
  const facts = [shelfmark, size, dpi && `${Math.round(dpi)} dpi`, simulated && "simulated", ...credit];
  return facts.filter(Boolean).join(" · ");
}

export function pageNotices({ error, rows, damaged, is_outdated }) {
  const before = Object.keys(rows).length ? " What is shown is from before, and counts nowhere." : "";
  const lost = `${count(damaged.length, "file")} missing or cut, such as ${damaged[0]}`;
  return [
    error && note(`This page failed: ${error}${before}`, ".error"),
    damaged.length > 0 && note(`This page is damaged: ${lost}. \`gpustroke analyze --repair\` mends it.`, ".error"),
    is_outdated && note("An earlier method analyzed this page.", ".warning"),
  ];
}

/** `choose` selects the label of a part. */
export function aboutPage({ page, suspect, labels, hand, rows, has_image }, choose) {
  const whole = labels.filter(({ box }) => !box).map((label) => chip(labelWords(label)));
  const parts = labels.filter(({ box }) => box).reverse();
  const part = (label) =>
    button(label.label ? labelWords(label) : `no ${label.question}`, () => choose(label), ".chip.given.part");
  return [
    suspect && note(`Suspect: ${suspect}.`, ".warning"),
    !has_image && note("The store left the full image out. Without its source, this is the reduced preview."),
    whole.length > 0 && [el("h2", {}, "Labels of the page"), whole],
    parts.length > 0 && [el("h2", {}, "Labels of its parts"), parts.slice(0, MOST_PARTS).map(part)],
    parts.length > MOST_PARTS && el("p", {}, dim(`and ${number(parts.length - MOST_PARTS)} earlier ones`)),
    hand && [
      el("h2", {}, "Predicted hand"),
      el("p", {}, el("strong", {}, hand.label), hand.label !== "unknown" && ` ${percent(hand.confidence)}`),
      hand.stale && note(STALE, ".warning"),
    ],
    rows.hands > 0 && el("p", {}, el("a", { href: link("similar", { table: "hands", page }) }, "Find similar hands")),
  ];
}

export function toolSummary({ colours, counts, page, notes, stale }) {
  const rows = Object.entries(counts).map(([tool, endings]) => [[swatch(rgb(colours[tool])), tool], number(endings)]);
  const verdict = ["The whole page: ", el("strong", {}, page?.label ?? "unknown"), ` ${percent(page?.confidence)}`];
  return [
    el("h2", {}, "Predicted tool"),
    stale && note(STALE, ".warning"),
    el("p.verdict", {}, (page?.confidence ?? 1) < 0.5 ? "No one tool prevails." : verdict),
    rows.length > 0 && grid(["Tool", "Endings"], rows, ".numbers"),
    notes.map((text) => note(text, ".warning")),
  ];
}
