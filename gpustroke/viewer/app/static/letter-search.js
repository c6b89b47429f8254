// The like of a boxed letter or word, on all pages.

import { get, link } from "./addresses.js";
import { dim, el, fill, note } from "./elements.js";
import { setTitle } from "./header.js";
import { cropFrom, pageName } from "./items.js";

const WAIT = "Searching. The first search builds an index, which takes a while in a large store.";

export const likeLink = ({ page, box }) =>
  el("a", { href: link("letter-search", { page, box: box.map(Math.round).join() }) }, "Find the like on all pages");

export async function show(root, { page, box }) {
  const title = el("h1", {}, `Shapes like this one on ${page}`);
  const list = el("div.scroll", {}, note(WAIT));
  setTitle(title.textContent);
  fill(root, el("div.toolbar", {}, title), list);
  const matches = await get("letter-matches", { page, box });
  const found = ({ page, x0, y0, x1, y1, distance }) =>
    card({ page, box: [x0, y0, x1, y1].join() }, `distance ${distance.toFixed(3)}`);
  fill(list, el("div.cards.small", {}, card({ page, box }, "the example"), matches.map(found)));
}

function card(place, caption) {
  const href = link("page", place);
  const image = cropFrom("letter-crop", place, `On ${place.page}`);
  const name = el("a", { href }, pageName(place));
  return el("figure.card", {}, el("a.picture", { href }, image), el("figcaption", {}, dim(caption), name));
}
