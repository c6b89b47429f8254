// Keeps the title, the header and its notices up with the store, and tells the views when that has changed.

import { address, get } from "./addresses.js";
import { editsSeen } from "./edits.js";
import { el, fill, note } from "./elements.js";
import { count, number } from "./text.js";

const POLL = 2000; // ms
const title = { view: "", store: "" };
let hasGaps = false;

export function setTitle(view = title.view) {
  title.view = view;
  document.title = [view, title.store, "gpustroke"].filter(Boolean).join(" · ");
}

function progress(run) {
  const left = run.seconds_left ? `, about ${Math.ceil(run.seconds_left / 60)} min left` : "";
  return [
    el("progress", { max: Math.max(run.pending, 1), value: run.finished }),
    `Analyzing: ${number(run.finished)} of ${number(run.pending)} pages${left}`,
    run.dashboard && el("a", { href: run.dashboard, target: "_blank", rel: "noreferrer" }, "Dask dashboard ↗"),
  ];
}

function notices({ unfinished, outdated, damaged }) {
  return [
    unfinished,
    outdated && `An earlier method analyzed ${count(outdated, "page")}. \`gpustroke analyze --upgrade\` redoes that.`,
    damaged && `Damaged, and not shown: ${count(damaged, "page")}. \`gpustroke analyze --repair\` mends that.`,
  ].map((text) => (text ? note(text, ".warning") : null));
}

export async function watchStore() {
  let store;
  try {
    if (title.store && document.hidden) return;
    const asked = performance.now();
    store = await get("store");
    // The address and its memory hold all state, so a reload fills what could not be fetched.
    if (hasGaps) return location.reload();
    title.store = store.name;
    setTitle();
    fill(document.getElementById("store-name"), store.name);
    fill(document.getElementById("run"), store.run && progress(store.run));
    fill(document.getElementById("notices"), notices(store));
    editsSeen(store.edits, asked);
    dispatchEvent(new CustomEvent("store-read", { detail: store }));
  } catch (error) {
    fill(document.getElementById("run"));
    fill(document.getElementById("notices"), note(error.message, ".error"));
  } finally {
    setTimeout(watchStore, store?.reading ? POLL / 4 : POLL);
  }
}

addEventListener("cut-off", ({ detail: url }) => (hasGaps ||= url !== address("store")));
