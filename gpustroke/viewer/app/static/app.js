// Chooses the view by the address, and puts it back as it was left.

import { enter, keepMemories, memory, request } from "./addresses.js";
import { el, fill, note, toast } from "./elements.js";
import { setTitle, watchStore } from "./header.js";

// Each is the module of that name. A view that has no tab of its own names the one that it lies under.
const VIEWS = {
  collection: "",
  page: "collection",
  compare: "collection",
  region: "collection",
  plots: "",
  similar: "",
  letters: "",
  "letter-search": "letters",
  train: "",
  labels: "",
};
const SCROLLING = "main .scroll, main .pane, main .panes";
let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [asked, state] = enter();
  const [name, kept] = [Object.hasOwn(VIEWS, asked) ? asked : "collection", memory()];
  const root = el(`div.view.${name}`, { ariaBusy: true });
  fill(document.querySelector("main"), root);
  markTab(name === "similar" ? `#similar?table=${state.table ?? "hands"}` : `#${VIEWS[name] || name}`);
  try {
    await (await import(`./${name}.js`)).show(root, state, signal);
    if (!signal.aborted) keepScrolling(kept, signal);
  } catch (error) {
    fill(root, note(error.message, ".error"));
  }
  root.ariaBusy = false;
}

function markTab(hash) {
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === hash ? "page" : null;
  setTitle(document.querySelector("nav a[aria-current]")?.textContent);
}

function keepScrolling(kept, signal) {
  const panes = () => [...document.querySelectorAll(SCROLLING)];
  panes().forEach((pane, n) => (pane.scrollTop ||= kept.scroll?.[n] ?? 0));
  const save = () => (kept.scroll = panes().map((pane) => pane.scrollTop));
  addEventListener("scroll", save, { capture: true, passive: true, signal });
  signal.addEventListener("abort", save);
}

/** The browser does not tell why a picture failed, so it is asked for again. */
async function explainPicture({ target: image }) {
  if (!image.src?.includes("/api/") || image.dataset.retried) return;
  image.dataset.retried = true;
  try {
    await request(image.src);
    image.src += "";
  } catch (error) {
    if (error.isOutdated) return;
    if (image.closest(".map"))
      image.dispatchEvent(new CustomEvent("unreadable", { bubbles: true, detail: error.message }));
    else image.replaceWith(el("span.cause", {}, error.message));
  }
}

let renewal;
addEventListener("outdated", ({ detail }) => {
  // Many requests of one view may meet the new analysis at once.
  renewal ??= route().finally(() => (renewal = null));
  toast(detail);
});
addEventListener("hashchange", route);
addEventListener("pagehide", keepMemories);
document.addEventListener("error", explainPicture, true);
addEventListener("unhandledrejection", (event) =>
  event.reason.isOutdated ? event.preventDefault() : toast(event.reason.message, { isError: true }),
);
route();
watchStore();
