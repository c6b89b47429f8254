// The stretches of main text whose hand is most like that of a region.

import { get, link } from "./addresses.js";
import { dim, el, fill, note } from "./elements.js";
import { setTitle } from "./header.js";
import { cropFrom, pageLink } from "./items.js";
import { percent } from "./text.js";

const WAIT = "Searching. The first search builds an index, which takes a while in a large store.";
const NOWHERE = "This hand is probably in no other main text of the collection. These are the nearest.";

/** The middle of a stretch, large enough to read. */
function sampleOf([x0, y0, x1, y1]) {
  const [x, y, side] = [(x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 6];
  return [x - side, Math.max(y0, y - side), x + side, Math.min(y1, y + side)].join();
}

function card({ page, box, shown = box }, caption) {
  const href = link("page", { page, box, layers: "lines,labels" });
  const image = cropFrom("region-crop", { page, box: shown }, `Writing on ${page}`);
  return el(
    "figure.card",
    {},
    el("a.picture", { href }, image),
    el("figcaption", {}, pageLink({ page }, href), caption),
  );
}

export async function show(root, { page, box }, signal) {
  const [title, list] = [el("h1", {}, `Hands like that of a region of ${page}`), el("div.found", {}, note(WAIT))];
  setTitle(title.textContent);
  fill(root, el("div.toolbar", {}, title), el("div.scroll", {}, el("div.cards", {}, card({ page, box })), list));
  const matches = await get("region-matches", { page, box });
  if (signal.aborted) return;
  const cards = matches.map(({ match_page, x0, y0, x1, y1, same_hand }) =>
    card(
      { page: match_page, box: [x0, y0, x1, y1].join(), shown: sampleOf([x0, y0, x1, y1]) },
      dim(`${percent(same_hand)} chance of one hand`),
    ),
  );
  const remark = !matches.length ? "There is no other main text." : matches[0].same_hand < 0.5 && NOWHERE;
  fill(list, el("h2", {}, "The nearest stretches of main text"), remark && note(remark), el("div.cards", {}, cards));
}
