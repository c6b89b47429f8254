// The labels so far, training on them, its evaluation, and the cases worth a look next.

import {
  address,
  button,
  count,
  el,
  fill,
  get,
  grid,
  link,
  note,
  number,
  percent,
  post,
  request,
  rgb,
  swatch,
} from "./common.js";
import { Selection, saved } from "./labels.js";

const TITLES = { tool: "Tools", hand: "Hands", reader: "Readers" };
const HOW = {
  tool: "Name the tool of whole pages in the collection, or of regions and endings on a page. Two pages of each tool allow a fair test.",
  hand: "Name the hand of whole pages in the collection. Two pages of each hand allow a fair test.",
  reader: "Name the reader of pages, regions or marks. `gpustroke marks cluster --labels` takes the exported file.",
};
const POLL = 500; // ms

export async function show(root, state, signal) {
  const question = state.question in TITLES ? state.question : "tool";
  const [side, main, status] = [el("aside.given-labels"), el("div.scroll.results"), el("div.status")];
  const selection = new Selection(() => load());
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
    const [labels, training] = await Promise.all([get("labels"), trainButton && get(`training/${question}`)]);
    fill(side, givenLabels(question, labels), trainButton, status, files(question, load));
    training ? follow(training) : fill(main, note(HOW.reader));
  };
  fill(root, el("div.toolbar", {}, tabs), el("div.panes", {}, side, main), selection.bar);
  await load();
}

function givenLabels(question, { names, rejected }) {
  const rows = names[question].map(({ label, pages, boxes }) => [
    label,
    number(pages),
    ...(question === "hand" ? [] : [number(boxes)]),
  ]);
  return [
    el("h2", {}, "Your labels"),
    rows.length
      ? grid(["Name", "Pages", ...(question === "hand" ? [] : ["Parts"])], rows, ".numbers")
      : note("None yet."),
    question === "tool" &&
      rejected.endings > 0 &&
      note(`${count(rejected.endings, "ending")} rejected, and kept out of training.`),
  ];
}

function files(question, changed) {
  const upload = async ({
    target: {
      files: [file],
    },
  }) => {
    const url = address(`labels/${question}.${/\.xlsx$/i.test(file.name) ? "xlsx" : "csv"}`);
    chooser.value = "";
    const { change, warnings } = await (await request(url, { method: "POST", body: file })).json();
    const left = warnings.length ? ` ${count(warnings.length, "row")} left out. ${warnings[0]}` : "";
    saved(`Added the labels of ${file.name}.${left}`, change, changed);
  };
  const chooser = el("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx", hidden: true, onchange: upload });
  const download = (suffix) =>
    el("a.button", { href: address(`labels/${question}.${suffix}`), download: "" }, `Export ${suffix.toUpperCase()}`);
  return [
    el("h2", {}, "Labels file"),
    el(
      "div.row",
      {},
      download("csv"),
      download("xlsx"),
      button("Import…", () => chooser.click()),
      chooser,
    ),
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
  el(
    "div.figure",
    {},
    el("strong", {}, percent(value)),
    title,
    details.map((text) => el("span.dim", {}, text)),
  );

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
  const cards = (list) =>
    selection.crops(
      list.map((item) => ({ ...item, table: "endings", number: item.ending })),
      caption,
    );
  return [
    figures && [toolFigures(figures), confusion(figures.confusion)],
    el(
      "p",
      {},
      "Open any page to see its predicted tools. ",
      el("a", { href: address("tools.model"), download: "" }, "Download the model"),
      " for ",
      el("code", {}, "gpustroke tools predict"),
      ".",
    ),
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
  const accuracy = ({ balanced_accuracy, balanced_accuracy_interval: [low, high], balanced_chance }, title) =>
    figure(
      balanced_accuracy,
      title,
      `95% interval ${percent(low)} to ${percent(high)}`,
      `guessing scores ${percent(balanced_chance)}`,
    );
  return [
    el(
      "p.dim",
      {},
      `${count(figures.endings, "ending")} in ${count(figures.groups, "group")}, each tested by a model that saw none of its group. A page without a group is one of its own. Every tool counts alike.`,
    ),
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
    return [
      truth,
      ...answers.map((answer) => el("td", { style: shade(row[answer]) }, row[answer] ? number(row[answer]) : "·")),
    ];
  });
  return grid(["Labelled ↓  Predicted →", ...answers], rows, ".confusion");
}

function handReport({ figures, named, unlabelled }, selection) {
  const score = (key, title) => figure(figures[key], title, `colour and size alone: ${percent(figures.baseline[key])}`);
  const caption = ({ label, nearest_label, confidence }) => [
    el("span", {}, label),
    el("span.dim", {}, `${percent(confidence)} chance of ${nearest_label}`),
  ];
  const rows = Object.entries(named).map(([hand, pages]) => [hand, number(pages)]);
  return [
    figures && [
      el(
        "p.dim",
        {},
        `${count(figures.queries, "labelled page")} searched the other labelled pages, less those of the same group.`,
      ),
      el(
        "div.figures",
        {},
        score("top1", "find their own hand first"),
        score("top5", "find it among five"),
        score("map", "mean average precision"),
      ),
    ],
    rows.length > 0 && [el("h2", {}, "The other pages"), grid(["Predicted hand", "Pages"], rows, ".numbers.narrow")],
    cases(
      "Least certain pages",
      "Click to select and name them; then train again.",
      selection.crops(
        unlabelled.map((item) => ({ ...item, table: "hands", number: 0 })),
        caption,
        ".wide",
      ),
    ),
  ];
}
