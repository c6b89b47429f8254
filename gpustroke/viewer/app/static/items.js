// Pages and the things on them: their names, links and crops.

import { address, link, request } from "./addresses.js";
import { el } from "./elements.js";
import { singular } from "./text.js";

/** What names an item to the server. Its place outlives a new analysis, and its number does not. */
export const reference = ({ page, table, number, x, y }) => ({ page, table, number, x, y });
export const keyOf = ({ page, table, number }) => JSON.stringify([page, table, number]);
export const pageLink = (item, href = link("page", reference(item))) => el("a", { href }, pageName(item));

/** The book on a line of its own, since a shelfmark tells more than the name of a scan. */
export function pageName({ page, shelfmark }) {
  const [, folder = "", leaf] = page.match(/^(?:(.*)\/)?(.*)$/s);
  const book = shelfmark || folder;
  return el("span.name", { title: page }, book && shortened(book, ".book"), shortened(leaf));
}

/** Where room is short the middle gives way, since the names in a library differ at their ends. */
function shortened(text, style = "") {
  const letters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const parts = [letters.slice(0, -9), letters.slice(-9)].map((part) => el("span", {}, part.join("")));
  return el(`span.line${style}`, {}, parts);
}

export function crop(item, side = 256) {
  const alt = `${item.trait ?? singular(item.table)} on ${item.page}`;
  return cropFrom("crop", { ...reference(item), v: item.v, trait: item.trait, side }, alt, `.of-${item.table}`);
}

/** It shows at once in the store's colours, and then in those of the source. */
export function cropFrom(path, parameters, alt, style = "") {
  const image = el(`img.crop${style}`, { loading: "lazy", alt, src: address(path, parameters) });
  const enqueue = () => (colouring = colouring.then(() => colour(image, path, parameters)));
  image.addEventListener("load", enqueue, { once: true });
  return image;
}

// One at a time, since reading a source may take long, and the browser has few connections.
let colouring = Promise.resolve();

async function colour(image, path, parameters) {
  if (!image.isConnected) return;
  const response = await request(address(path, { ...parameters, v: null, colour: 1 })).catch(() => null);
  if (response?.status !== 200) return;
  image.addEventListener("load", () => URL.revokeObjectURL(image.src), { once: true });
  image.src = URL.createObjectURL(await response.blob());
}
