// Sends edits. Each is one action: the server words it, one Undo takes it back, and every view is told.

import { post } from "./addresses.js";
import { button, toast } from "./elements.js";

const pending = new Set();
let last = {};
let seen = { edits: null, at: 0 };

/** Call `changed` after each edit, be it of this window or of another. */
export const onEdit = (signal, changed) => addEventListener("edited", () => changed(), { signal });

/** A button that edits. The second click of a double click reaches neither it nor what has taken its place. */
export const editButton = (text, onclick, style = "") => button(text, onclick, `.edit${style}`);

/** Post an edit to the server. Returns its answer, or nothing if the same is still on its way. */
export async function edit(path, body) {
  const key = JSON.stringify([path, body]);
  if (pending.has(key)) return;
  pending.add(key);
  const answer = await post(path, body).finally(() => pending.delete(key));
  return announce(answer.change || last.key !== key ? { ...answer, key } : last);
}

export function announce(answer) {
  const { change, title, warnings = [] } = (last = answer);
  const left = warnings.length ? ` Rows left out: ${warnings.length}. ${warnings[0]}` : "";
  const undo = change && editButton("Undo", () => undoOrRedo("undo", change, title));
  toast(change ? `${title}.${left}` : `Nothing changed.${left}`, { action: undo, isError: !!left });
  changed(answer.edits);
  return answer;
}

export async function undoOrRedo(step, change, title) {
  const { edits } = await post(step, { change });
  const [done, back, verb] = step === "undo" ? ["Undone", "redo", "Redo"] : ["Redone", "undo", "Undo"];
  last = {};
  toast(`${done}: ${title}.`, { action: editButton(verb, () => undoOrRedo(back, change, title)) });
  changed(edits);
}

function changed(edits) {
  seen = { edits, at: performance.now() };
  dispatchEvent(new Event("edited"));
}

/** The state of the store's edits, as it was asked for at that time. */
export function editsSeen(edits, asked) {
  if (pending.size || asked < seen.at || edits === seen.edits) return;
  seen.edits ? changed(edits) : (seen.edits = edits);
}

let isAfterEdit = false;
function ignoreSecondClick(event) {
  if (event.detail === 1 && event.type === "click") isAfterEdit = !!event.target.closest(".edit");
  if (event.detail > 1 && isAfterEdit) (event.preventDefault(), event.stopImmediatePropagation());
}
for (const type of ["mousedown", "click", "dblclick"]) addEventListener(type, ignoreSecondClick, true);
