// Hands within a page: the layer that colours each line by its hand, and what is said of a region's hand.

import { get, link } from "./addresses.js";
import { el, fill, note } from "./elements.js";
import { paletteColour, percent } from "./text.js";

const OPACITY = [0.12, 0.38]; // of the least and the most sure line

export const LINE_HANDS = {
  title: "Lines by hand",
  colour: `linear-gradient(0deg, ${paletteColour(1)} 50%, ${paletteColour(0)} 50%)`,
  needs: "lines",
  picks: "lines",
  async paint(pen, data) {
    const [lines, courses] = await Promise.all([data.get("line-hands"), data.curves("lines")]);
    const heightOf = (n) => 1.5 * lines[n].letter_height_px * pen.scale;
    pen.context.lineCap = "butt";
    for (const [n, { colour, confidence }] of lines.entries()) {
      pen.context.globalAlpha = OPACITY[0] + confidence * (OPACITY[1] - OPACITY[0]);
      pen.curves(courses, (other) => other === n && paletteColour(colour), heightOf);
    }
    Object.assign(pen.context, { globalAlpha: 1, lineCap: "round" });
    // Each run of lines is named once, so that the colours are not needed to read it.
    for (const [n, { x0, y0, label, colour, confidence, given }] of lines.entries())
      if (label !== lines[n - 1]?.label || y0 < lines[n - 1].y0)
        pen.text(x0, y0, paletteColour(colour), given ? label : `${label} (${percent(confidence)})`);
  },
};

const corners = (box) => box.map(Math.round).join();
const searchLink = ({ page, box }) =>
  el("a", { href: link("region", { page, box: corners(box) }) }, "Find this hand elsewhere");

export const lineLinks = (line) => [
  el("a", { href: link("page", { page: line.page, box: corners(line.box) }) }, "Name the hand of this line"),
  " · ",
  searchLink(line),
];

/** For a page that was analyzed for lines. */
export function regionHand({ page, v, box }) {
  const verdict = el("p.likeliest");
  const say = ({ nearest_label, confidence }) =>
    nearest_label &&
    fill(
      verdict,
      confidence < 0.5 ? "No named hand is likely. The nearest: " : "Likeliest hand: ",
      el("strong", {}, nearest_label),
      ` ${percent(confidence)}`,
    );
  get("region-hand", { page, v, box: corners(box) }).then(say, ({ message }) => fill(verdict, note(message)));
  return [verdict, el("p", {}, searchLink({ page, box }))];
}
