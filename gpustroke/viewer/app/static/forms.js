// The form that labels, corrects or rejects a selection. Nothing is saved until a button is pressed.

import { latest, memory, post } from "./addresses.js";
import { choice, field } from "./controls.js";
import { edit, editButton } from "./edits.js";
import { chip, el, fill } from "./elements.js";
import { reference } from "./items.js";
import { QUESTIONS, TABLES, answerable, tablesWhere } from "./tables.js";
import { number, singular } from "./text.js";

const GROUP_HELP = "Pages of one group, such as one pen or one manuscript, are never split between training and test.";
const MOST_CHIPS = 4;
let lastQuestion;

/** What was typed and is not yet saved. It outlasts a change of the selection. */
const draft = () => (memory().draft ??= {});

/**
 * `targets` are all pages, all regions, or all items of one table. `rows` are the counts by table of their page or
 * store, and `done` is called with the path of each edit that is saved.
 */
export function labelForm(targets, rows, done = () => {}) {
  const [first] = targets;
  const sent = targets.map((target) => (target.table ? { ...reference(target), v: target.v } : target));
  const send = async (path, body) => {
    const [typed, answer] = [draft(), await edit(path, { ...body, targets: sent })];
    if (!answer) return;
    for (const key of Object.keys(body)) if (typed[key]?.trim() === body[key]) delete typed[key];
    done(path, body);
  };
  const { question, is_rejectable, kinds = {} } = TABLES[first.table] ?? {};
  const fixed = first.table ? question : first.saved;
  const questions = first.table || first.saved ? [fixed].filter(Boolean) : QUESTIONS;
  const isRegion = !first.table && first.box && !first.saved;
  const parts = [
    questions.length > 0 && nameForm(questions, rows, sent, send),
    is_rejectable && Object.keys(kinds).length > 0 && kindForm(targets, send),
    is_rejectable && rejectButtons(targets, send),
    isRegion && tablesWhere(({ name, measure }) => measure && name in rows).map((table) => drawForm(table, send)),
    isRegion && "endings" in rows && regionButtons(send),
  ].filter(Boolean);
  return parts.length ? el("div.label-form", {}, parts) : null;
}

function nameInput(name, properties) {
  const oninput = ({ target }) => (draft()[name] = target.value);
  const input = el("input", { name, value: draft()[name] ?? "", maxLength: 100, autocomplete: "off", oninput });
  input.setAttribute("list", `known-${name}s`);
  return [Object.assign(input, properties), el("datalist", { id: `known-${name}s` })];
}

function nameForm(questions, rows, targets, send) {
  const usable = answerable(rows).filter((name) => questions.includes(name));
  const start = draft().question ?? (usable.includes(lastQuestion) ? lastQuestion : (usable[0] ?? questions[0]));
  const question = choice("question", questions, start, (value) => ((draft().question = lastQuestion = value), read()));
  const [label, labels] = nameInput("label", { required: true, pattern: ".*\\S.*" });
  const [group, groups] = nameInput("group", { placeholder: "optional", title: GROUP_HELP });
  const present = el("div.present");
  const ungroup = editButton("Clear group", () => send("ungroup", { question: question.value }));
  let isGroupShown = false;
  const read = latest(
    () => post("selection", { question: question.value, targets }),
    (found) => {
      // A field starts on what all of the selection has, unless the user has typed there.
      const shared = ({ given }) => (given.length === 1 && given[0][1] === targets.length ? given[0][0] : "");
      for (const input of [label, group]) input.value = draft()[input.name] ?? shared(found[input.name]);
      for (const [list, { known }] of [
        [labels, found.label],
        [groups, found.group],
      ])
        fill(
          list,
          known.map((value) => el("option", { value })),
        );
      isGroupShown = !!shared(found.group);
      ungroup.hidden = !found.group.given.length;
      const chips = (text, { given }) =>
        given
          .slice(0, MOST_CHIPS)
          .map(([name, n]) => chip([`${text}: ${name}`, targets.length > 1 && ` (${number(n)})`]));
      fill(present, chips(question.value, found.label), chips("group", found.group));
    },
  );
  const give = (name) => {
    const values = { label: name, group: name && group.value.trim(), keeps_group: !isGroupShown };
    return send("labels", { question: question.value, ...values });
  };
  ungroup.hidden = true;
  read();
  return el(
    "form.row",
    { onsubmit: (event) => (event.preventDefault(), give(label.value.trim())) },
    questions.length > 1 && field("Label the", question),
    field(questions.length > 1 ? "Name" : `Name the ${questions[0]}`, label),
    field("Group", group),
    [labels, groups],
    el("button.edit.primary", {}, "Save label"),
    editButton("Remove label", () => give("")),
    ungroup,
    present,
  );
}

const kindChoice = (table, value) =>
  Object.assign(choice("kind", [["", "choose…"], ...Object.keys(TABLES[table].kinds)], value), { required: true });
const submitted = (act, ...children) =>
  el("form.row", { onsubmit: (event) => (event.preventDefault(), act()) }, children);

function kindForm(targets, send) {
  const { name, kind_column } = TABLES[targets[0].table];
  const kinds = new Set(targets.map((target) => target[kind_column]));
  const menu = kindChoice(name, kinds.size === 1 ? [...kinds][0] : "");
  const save = () => send("kind", { kind: menu.value });
  return submitted(save, field("Kind", menu), el("button.edit", {}, "Save kind"));
}

function drawForm(table, send) {
  const menu = Object.keys(TABLES[table].kinds).length > 0 && kindChoice(table, "");
  const draw = () => send("draw", { table, kind: menu ? menu.value : "" });
  const add = el("button.edit", {}, `Add as a missed ${singular(table)}`);
  return submitted(draw, menu && field(`Kind of ${singular(table)}`, menu), add);
}

function rejectButtons(targets, send) {
  const verdict = (rejected) => () => send("reject", { table: targets[0].table, rejected });
  const reject = targets.every(({ drawn }) => drawn) ? "Remove the drawn box" : "Reject as wrong";
  return el(
    "div.row",
    {},
    targets.some(({ rejected }) => !rejected) && editButton(reject, verdict(true), ".danger"),
    targets.some(({ rejected }) => rejected) && editButton("Restore", verdict(false)),
  );
}

function regionButtons(send) {
  const verdict = (rejected) => () => send("reject", { table: "endings", rejected });
  const reject = editButton("Reject its endings", verdict(true), ".danger");
  return el("div.row", {}, reject, editButton("Restore them", verdict(false)));
}
