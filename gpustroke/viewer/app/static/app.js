// Chooses the view by the address, and keeps the header up with a run that is going on.

import { get } from "./addresses.js";
import { el, fill, note, toast } from "./elements.js";
import { number } from "./text.js";

const VIEWS = ["collection", "page", "plots", "similar", "train"];
const POLL = 2000; // ms
let leaving = new AbortController();
let isNamed = false;

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [asked, query] = location.hash.slice(1).split(/\?(.*)/);
  const name = VIEWS.includes(asked) ? asked : "collection";
  const state = Object.fromEntries(new URLSearchParams(query));
  const root = el(`div.view.${name}`);
  fill(document.querySelector("main"), root);
  const tab = name === "similar" ? `#similar?table=${state.table}` : name === "page" ? "#collection" : `#${name}`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === tab ? "page" : null;
  try {
    await (await import(`./${name}.js`)).show(root, state, signal);
  } catch (error) {
    fill(root, note(error.message, ".error"));
  }
}

function runNotice(run) {
  if (!run) return [];
  if (!run.alive) return ["The last run was killed. The same command finishes the rest."];
  const left = run.seconds_left ? `, about ${Math.ceil(run.seconds_left / 60)} min left` : "";
  return [
    el("progress", { max: Math.max(run.pending, 1), value: run.finished }),
    `Analyzing: ${number(run.finished)} of ${number(run.pending)} pages${left}`,
    run.dashboard && el("a", { href: run.dashboard, target: "_blank", rel: "noreferrer" }, "Dask dashboard ↗"),
  ];
}

async function watchStore() {
  let store;
  try {
    if (isNamed && document.hidden) return;
    store = await get("store");
    document.title = `${store.name} · gpustroke`;
    fill(document.getElementById("store-name"), store.name);
    fill(document.getElementById("run"), runNotice(store.run));
    isNamed = true;
    dispatchEvent(new CustomEvent("store-read", { detail: store }));
  } catch (error) {
    fill(document.getElementById("run"), error.message);
  } finally {
    setTimeout(watchStore, store?.reading ? POLL / 4 : POLL);
  }
}

addEventListener("hashchange", route);
addEventListener("unhandledrejection", (event) => toast(event.reason.message, { isError: true }));
route();
watchStore();
