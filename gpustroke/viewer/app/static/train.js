// The labels so far, training on them, its evaluation, and the cases worth a look next.

import { address, get, link, post } from "./addresses.js";
import { onEdit } from "./edits.js";
import { button, dim, el, fill, grid, note, swatch, withCommands } from "./elements.js";
import { fileButtons } from "./files.js";
import { Selection } from "./selection.js";
import { answerable } from "./tables.js";
import { count, number, percent, rgb } from "./text.js";

const TITLES = { tool: "Tools", hand: "Hands", reader: "Readers" };
const HOW = {
  tool: "Name the tool of whole pages in the collection, or of regions and endings on a page. Two pages of each tool allow a fair test.",
  hand: "Name the hand of whole pages in the collection. Two pages of each hand allow a fair test.",
  reader: "Name the reader of pages, regions or marks. `gpustroke marks cluster --labels` takes the exported file.",
};
const FILE_HELP = {
  tool: "It holds the rejected endings too.",
  hand: "It holds the hands and their groups.",
  reader: "It holds the readers alone. The file of all edits, under Labels, has the corrected marks too.",
};
const SEARCHED = " searched the other labelled pages, less those of the same group.";
const SCORES = { top1: "find their own hand first", top5: "find it among five", map: "mean average precision" };
const POLL = 500; // ms

export async function show(root, state, signal) {
  const question = state.question in TITLES ? state.question : await firstQuestion();
  if (signal.aborted) return;
  const [side, main, status] = [el("aside.given-labels"), el("div.scroll.results"), el("div.status")];
  const selection = new Selection();
  const tabs = Object.entries(TITLES).map(([key, title]) =>
    el("a.tab", { href: link("train", { question: key }), ariaCurrent: key === question }, title),
  );
  const trainButton =
    question !== "reader" && button("Train", async () => follow(await post(`training/${question}`)), ".primary.large");
  let timer;
  const follow = ({ job, result }) => {
    clearTimeout(timer);
    if (signal.aborted) return;
    trainButton.disabled = !!job?.is_running;
    if (job?.is_running) {
      fill(status, el("progress"), note(`${job.step}…`));
      return (timer = setTimeout(async () => follow(await get(`training/${question}`)), POLL));
    }
    fill(status, job?.error && note(job.error, ".error"));
    fill(main, result ? report(question, result, selection) : note(`Nothing has been trained yet. ${HOW[question]}`));
  };
  const load = async () => {
    // The button comes with the state, since an answer that came after a click would hide the training.
    const asked = [get("labels"), get("store"), trainButton && get(`training/${question}`)];
    const [labels, { rejected }, training] = await Promise.all(asked);
    const file = [el("h2", {}, "Labels file"), fileButtons(question), note(FILE_HELP[question])];
    fill(side, givenLabels(question, labels, rejected), trainButton, status, file);
    training ? follow(training) : fill(main, note(HOW.reader));
  };
  fill(root, el("div.toolbar", {}, tabs), el("div.panes", {}, side, main), selection.bar);
  onEdit(signal, load);
  await load();
}

/** One that the store can answer: if possible one that can be trained, and that has labels. */
async function firstQuestion() {
  const [{ rows }, { names }] = await Promise.all([get("store"), get("labels")]);
  const [usable, trained] = [answerable(rows), answerable(rows).filter((name) => name !== "reader")];
  return trained.find((name) => names[name].length) ?? trained[0] ?? usable[0] ?? "tool";
}

function givenLabels(question, { names }, rejected) {
  const rows = names[question].map(({ label, pages, boxes }) => [
    el("a", { href: link("collection", { question, label }) }, label),
    number(pages),
    number(boxes),
  ]);
  const hasRejected = question === "tool" && rejected.endings > 0;
  return [
    el("h2", {}, "Your labels"),
    rows.length ? grid(["Name", "Pages", "Parts"], rows, ".numbers") : note("None yet."),
    rows.length > 0 && el("p", {}, el("a", { href: link("labels") }, "Rename or remove a label")),
    hasRejected && note(`${count(rejected.endings, "ending")} rejected, and kept out of training.`),
  ];
}

function report(question, result, selection) {
  return [
    result.stale &&
      note("The labels or the pages have changed since this training. Train again to use them.", ".warning"),
    result.notes.map((text) => note(text, ".warning")),
    el("h2", {}, "Evaluation"),
    result.untested && note(`Trained, but not tested. ${result.untested}`, ".warning"),
    (question === "tool" ? toolReport : handReport)(result, selection),
  ];
}

const figure = (value, title, ...details) =>
  el("div.figure", {}, el("strong", {}, percent(value)), title, details.map(dim));

function cases(title, advice, cards) {
  return cards.children.length > 0 && [el("h2", {}, title), el("p.dim", {}, advice), cards];
}

function toolReport({ figures, colours, held_out = [], unlabelled }, selection) {
  const guess = ({ label, confidence }) =>
    el("span", { title: label }, swatch(rgb(colours[label])), `${percent(confidence)} ${label}`);
  const caption = (item) => [
    guess(item),
    item.truth &&
      el(`span.${item.truth === item.label ? "dim" : "wrong"}`, { title: item.truth }, `labelled ${item.truth}`),
  ];
  const asItem = (item) => ({ ...item, table: "endings", number: item.ending });
  const cards = (list) => selection.crops(list.map(asItem), caption);
  const download = el("a", { href: address("tools.model"), download: "" }, "Download the model");
  const command = withCommands(" for `gpustroke tools predict`.");
  return [
    figures && [toolFigures(figures), confusion(figures.confusion)],
    el("p", {}, "Open any page to see its predicted tools. ", download, command),
    cases(
      "Least certain of the unlabelled endings",
      "Naming or rejecting these teaches the most. Click to select; then train again.",
      cards(unlabelled),
    ),
    cases(
      "Least certain of the labelled endings",
      "Each was judged by a model that had not seen its page. Look for wrong labels and wrong finds.",
      cards(held_out),
    ),
  ];
}

function toolFigures(figures) {
  const accuracy = ({ balanced_accuracy, balanced_accuracy_interval, balanced_chance }, title) => {
    const interval = `95% interval ${balanced_accuracy_interval.map(percent).join(" to ")}`;
    return figure(balanced_accuracy, title, interval, `guessing scores ${percent(balanced_chance)}`);
  };
  const tested = `${count(figures.endings, "ending")} in ${count(figures.groups, "group")}, each tested by a model that saw none of its group.`;
  return [
    el("p.dim", {}, tested, " A page without a group is one of its own. Every tool counts alike."),
    el(
      "div.figures",
      {},
      accuracy(figures, "of endings right"),
      figures.pages.pages > 0 && accuracy(figures.pages, "of whole pages right"),
      figure(figures.unknown, "of endings unknown", "unlike the training data,", "and counted as wrong"),
    ),
  ];
}

function confusion(table) {
  const answers = Object.keys(Object.values(table)[0]);
  const rows = Object.entries(table).map(([truth, row]) => {
    const total = Object.values(row).reduce((sum, n) => sum + n, 0);
    const shade = (n) =>
      `background: rgb(26 86 219 / ${(0.85 * n) / total}); color: ${n / total > 0.55 ? "white" : "inherit"}`;
    const cell = (answer) => el("td", { style: shade(row[answer]) }, row[answer] ? number(row[answer]) : "·");
    return [truth, ...answers.map(cell)];
  });
  return grid(["Labelled ↓  Predicted →", ...answers], rows, ".confusion");
}

function handReport({ figures, named, unlabelled }, selection) {
  const score = ([key, title]) =>
    figure(figures[key], title, `colour and size alone: ${percent(figures.baseline[key])}`);
  const caption = ({ label, nearest_label, confidence }) => [
    el("span", {}, label),
    dim(`${percent(confidence)} chance of ${nearest_label}`),
  ];
  const rows = Object.entries(named).map(([hand, pages]) => [hand, number(pages)]);
  const items = unlabelled.map((item) => ({ ...item, table: "hands", number: 0 }));
  return [
    figures && [
      el("p.dim", {}, count(figures.queries, "labelled page"), SEARCHED),
      el("div.figures", {}, Object.entries(SCORES).map(score)),
    ],
    rows.length > 0 && [el("h2", {}, "The other pages"), grid(["Predicted hand", "Pages"], rows, ".numbers.narrow")],
    cases(
      "Least certain pages",
      "Click to select and name them; then train again.",
      selection.crops(items, caption, ".wide"),
    ),
  ];
}
