// All that users have said: the names and groups, to find, rename or remove, and the history of edits.

import { get, latest, link, remember } from "./addresses.js";
import { pager } from "./controls.js";
import { edit, editButton, onEdit, undoOrRedo } from "./edits.js";
import { button, dim, el, fill, grid, note } from "./elements.js";
import { fileButtons } from "./files.js";
import { capital, count, number } from "./text.js";

const FILE_HELP = "One file with every label, group, rejection, corrected kind and drawn box, for another store.";

export async function show(root, state, signal) {
  const [names, history] = [el("div.scroll.names"), el("div.scroll.history")];
  const load = latest(
    () => Promise.all([get("labels"), get("history", state)]),
    ([labels, { actions, total, step }]) => {
      fill(names, nameLists(labels), el("h2", {}, "All edits"), note(FILE_HELP), fileButtons("all"));
      const turn = (start) => (remember("labels", Object.assign(state, { start })), load());
      const head = el(
        "div.row.spaced",
        {},
        el("h2", {}, "History"),
        pager(Number(state.start ?? 0), step, total, turn),
      );
      fill(
        history,
        head,
        total ? grid(null, actions.map(actionRow), ".actions-done") : note("Nothing has been edited."),
      );
    },
  );
  fill(root, el("div.panes", {}, names, history));
  onEdit(signal, load);
  await load();
}

function nameLists({ names, groups }) {
  const list = (question, column, rows) =>
    rows.length > 0 &&
    grid(
      [column === "label" ? "Name" : "Group", "Pages", "Parts", ""],
      rows.map(nameRow(question, column)),
      ".numbers",
    );
  const lists = Object.keys(names).filter((question) => names[question].length);
  if (!lists.length) return [el("h2", {}, "Labels"), note("None yet. Tick pages in the collection to name them.")];
  return lists.map((question) => [
    el("h2", {}, `${capital(question)}s`),
    list(question, "label", names[question]),
    list(question, "group", groups[question]),
  ]);
}

const nameRow = (question, column) => (row) => {
  const old = row[column];
  const rename = (name) => edit("rename", { question, column, old, new: name });
  const cell = el("td", {}, el("a", { href: link("collection", { question, [column]: old }) }, old));
  const ask = () => {
    const input = el("input", { name: "new", value: old, required: true, pattern: ".*\\S.*", maxLength: 100 });
    input.ariaLabel = `New name for ${old}`;
    const onsubmit = (event) => (event.preventDefault(), rename(input.value));
    fill(cell, el("form.row", { onsubmit }, input, el("button.edit.primary", {}, "Save")));
    input.select();
  };
  const buttons = [button("Rename", ask, ".quiet"), editButton("Remove", () => rename(""), ".quiet.danger")];
  return [cell, number(row.pages), number(row.boxes), buttons];
};

function actionRow({ name, time, title, pages, page_count, is_undone }) {
  const when = new Date(1000 * time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const links = pages.map((page) => [" · ", el("a", { href: link("page", { page }) }, page)]);
  const more = page_count > pages.length && ` and ${count(page_count - pages.length, "other page")}`;
  const step = is_undone ? "redo" : "undo";
  return [
    [el(is_undone ? "s" : "span", {}, title), el("div", {}, dim([when, links, more]))],
    editButton(capital(step), () => undoOrRedo(step, name, title)),
  ];
}
