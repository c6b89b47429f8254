// Pages and the things on them: their names, links and crops.

import { address, link } from "./addresses.js";
import { el } from "./elements.js";
import { singular } from "./text.js";

/** What names an item to the server. An ending's place outlives a new analysis, and its number does not. */
export const reference = ({ page, table, number, x, y }) => ({ page, table, number, x, y });
export const keyOf = ({ page, table, number }) => JSON.stringify([page, table, number]);
export const pageLink = (item, href = link("page", reference(item))) => el("a", { href }, pageName(item.page));

/** Where room is short the middle gives way, since the names in a book differ at their ends. */
export function pageName(page) {
  const letters = Array.from(new Intl.Segmenter().segment(page), ({ segment }) => segment);
  const parts = [letters.slice(0, -9), letters.slice(-9)].map((part) => el("span", {}, part.join("")));
  return el("span.name", { title: page }, parts);
}

export function crop(item, side = 256) {
  const src = address("crop", { ...reference(item), side });
  return el("img.crop", { loading: "lazy", alt: `${singular(item.table)} on ${item.page}`, src });
}
