// The form that labels or rejects a selection, and the cards from which items are selected.

import { get, post } from "./addresses.js";
import { choice, field } from "./controls.js";
import { button, el, fill, toast } from "./elements.js";
import { crop, keyOf, pageLink, reference } from "./items.js";
import { TABLES } from "./tables.js";
import { count, number, singular } from "./text.js";

const QUESTIONS = { page: ["tool", "hand", "reader"], region: ["tool", "reader"] };
const GROUP_HELP = "Pages of one group, such as one pen or one manuscript, are never split between training and test.";
let lastQuestion;

/** Say that a change is saved, offer to undo it, and have the view read it. */
export function saved(text, change, changed) {
  const undo = async () => (await post("undo", { change }), toast("Undone."), changed());
  toast(text, { undo });
  return changed();
}

/** `targets` are all pages, all regions, or all items of one table. `changed` is called after each change. */
export function labelForm(targets, changed) {
  const kind = targets[0].table ?? (targets[0].box ? "region" : "page");
  const what = count(targets.length, kind === "hands" ? "page" : targets[0].table ? singular(kind) : kind);
  const sent = targets[0].table ? targets.map(reference) : targets;
  const { question, is_rejectable, kinds = {} } = TABLES[kind] ?? {};
  const questions = question ? [question] : QUESTIONS[kind];
  if (!questions && !is_rejectable) return null;
  const edits = [
    is_rejectable && Object.keys(kinds).length > 0 && kindChoice(Object.keys(kinds), sent, what, changed),
    (is_rejectable || kind === "region") && rejectButtons(kind, targets, sent, changed),
  ];
  return el("div.label-form", {}, questions && nameForm(questions, sent, what, changed), el("div.row", {}, edits));
}

function nameForm(questions, targets, what, changed) {
  const question = choice("question", questions, lastQuestion, (value) => ((lastQuestion = value), suggest()));
  const name = el("input", { name: "label", required: true, pattern: ".*\\S.*", maxLength: 100, autocomplete: "off" });
  const group = el("input", { name: "group", maxLength: 100, placeholder: "optional", title: GROUP_HELP });
  const known = el("datalist", { id: "known-names" });
  name.setAttribute("list", known.id);
  const option = ({ label }) => el("option", { value: label });
  const suggest = async () => fill(known, (await get("labels")).names[question.value].map(option));
  const give = async (label) => {
    const { change } = await post("labels", { question: question.value, label, group: label && group.value, targets });
    const subject = `the ${question.value} of ${what}`;
    saved(label ? `Saved: ${subject} is “${label}”.` : `Removed ${subject}.`, change, changed);
  };
  suggest();
  return el(
    "form.row",
    { onsubmit: (event) => (event.preventDefault(), give(name.value.trim())) },
    questions.length > 1 && field("Label the", question),
    field(questions.length > 1 ? "Name" : `Name the ${questions[0]}`, name),
    field("Group", group),
    known,
    el("button.primary", {}, "Save label"),
    button("Remove label", () => give("")),
  );
}

function kindChoice(kinds, targets, what, changed) {
  const correct = async (kind) => {
    const { change } = await post("kind", { kind, targets });
    saved(`Saved: the kind of ${what} is ${kind}.`, change, changed);
  };
  const menu = choice("kind", [["", "choose…"], ...kinds], "", (kind) => kind && correct(kind));
  return field("Correct the kind", menu);
}

function rejectButtons(kind, chosen, targets, changed) {
  const table = kind === "region" ? "endings" : kind;
  const send = async (rejected) => {
    const answer = await post("reject", { table, targets, rejected });
    saved(`${rejected ? "Rejected" : "Restored"} ${count(answer.count, singular(table))}.`, answer.change, changed);
  };
  const [reject, restore] = kind === "region" ? ["Reject its endings", "Restore them"] : ["Reject as wrong", "Restore"];
  const [canReject, canRestore] = [chosen.some((item) => !item.rejected), chosen.some((item) => item.rejected ?? true)];
  return [canReject && button(reject, () => send(true), ".danger"), canRestore && button(restore, () => send(false))];
}

/** A set of pages or items, with the bar that labels them. Shift+click selects a range. */
export class Selection {
  constructor(changed) {
    Object.assign(this, { changed, chosen: new Map(), shown: [], last: null });
    this.bar = el("div.label-bar", { hidden: true });
  }

  /** Cards for `targets`. `content` gives each card's picture and caption. */
  cards(targets, content, style = "") {
    const card = (target, n) => {
      const checked = this.chosen.has(keyOf(target));
      const box = el("input", { type: "checkbox", checked, ariaLabel: `Select ${target.page}` });
      const entry = { target, box };
      box.onclick = (event) => this.toggle(entry, event.shiftKey);
      this.shown.push(entry);
      return el("figure.card", {}, el("label.tick", {}, box), content(target, n));
    };
    return el(`div.cards${style}`, {}, targets.map(card));
  }

  crops(items, caption, style = ".small") {
    const boxOf = (picture) => this.shown.find(({ box }) => picture.parentNode.contains(box)).box;
    const tick = (event) => boxOf(event.target).dispatchEvent(new MouseEvent("click", event));
    const content = (item) => [
      Object.assign(crop(item), { onclick: tick }),
      el("figcaption", {}, caption(item), pageLink(item)),
    ];
    return this.cards(items, content, style);
  }

  toggle(entry, isRange) {
    const [at, before] = [this.shown.indexOf(entry), this.shown.indexOf(this.last)];
    const range = isRange && before >= 0 ? this.shown.slice(Math.min(at, before), Math.max(at, before) + 1) : [entry];
    this.last = entry;
    const targets = range.map(({ target }) => target);
    this.set(targets, entry.box.checked);
  }

  set(targets, isChosen = true) {
    for (const target of targets) isChosen ? this.chosen.set(keyOf(target), target) : this.chosen.delete(keyOf(target));
    this.shown = this.shown.filter(({ box }) => box.isConnected);
    for (const { target, box } of this.shown) box.checked = this.chosen.has(keyOf(target));
    const chosen = [...this.chosen.values()];
    this.bar.hidden = !chosen.length;
    const form = chosen.length > 0 && labelForm(chosen, () => (this.clear(), this.changed()));
    const clear = button("Clear", () => this.clear(), ".quiet");
    fill(this.bar, el("strong", {}, `${number(chosen.length)} selected`), form, clear);
  }

  clear() {
    this.set([...this.chosen.values()], false);
  }
}
