// Similar hands or initials: choose one, see its nearest matches, and set one of them beside it.

import { get, go, latest, link, remember } from "./addresses.js";
import { choice, field, finder, pager } from "./controls.js";
import { button, chip, dim, el, fill, grid, note } from "./elements.js";
import { crop, pageLink, pageName, reference } from "./items.js";
import { count, number, percent, singular } from "./text.js";

const SEARCHES = [
  ["style", "a similar style"],
  ["block", "the same block"],
];
const WAIT = "Searching. The first search builds an index, which takes a while in a large store.";

export const show = (root, state, signal) =>
  (state.page ? showMatches : showQueries)(root, { table: "hands", ...state }, signal);

async function showQueries(root, state, signal) {
  const [list, turner, thing] = [el("div.scroll"), el("div.end"), singular(state.table)];
  const card = (item) => {
    const href = link("similar", item);
    return el(
      "figure.card",
      {},
      el("a.picture", { href }, crop(item, 320)),
      el("figcaption", {}, pageLink(item, href)),
    );
  };
  const none = `No ${state.table} were found in this store. \`gpustroke analyze --with ${state.table}\` looks for them.`;
  const load = latest(
    () => get(`queries/${state.table}`, state),
    ({ items, total, step }) => {
      const turning = pager(Number(state.start ?? 0), step, total, (start) => change({ start }));
      fill(turner, turning);
      fill(list, total ? el("div.cards", {}, items.map(card)) : note(state.find ? "No page matches." : none));
    },
  );
  const change = (values) => signal.aborted || (remember("similar", Object.assign(state, values)), load());
  const hint = el("p.summary", {}, `Choose ${thing === "hand" ? "a" : "an"} ${thing} to see those most like it.`);
  const search = finder(state.find, (find) => change({ find, start: 0 }));
  fill(root, el("div.toolbar", {}, search, hint, turner), list);
  await load();
}

async function showMatches(root, state) {
  const query = reference({ number: 0, ...state });
  const [pair, evidence, list] = [el("div.pair"), el("div.evidence"), el("div.scroll.matches", {}, note(WAIT))];
  const isHand = state.table === "hands";
  const searches = choice("by", SEARCHES, state.by, (by) => go("similar", { ...query, by }));
  const title = el("h1", {}, `${isHand ? "Hands like that of" : "Initials like this one on"} ${state.page}`);
  const toolbar = el("div.toolbar", {}, title, el("div.end", {}, !isHand && field("Look for", searches)));
  fill(root, toolbar, el("div.panes", {}, el("div.scroll", {}, pair, evidence), list));
  const side = (letter, item, ...more) =>
    el("figure", {}, crop(item, 900), el("figcaption", {}, el("strong", {}, `${letter} `), pageLink(item), more));
  fill(pair, side("A", query));
  const compare = latest(
    (match) => get("evidence", { ...query, other: match.page, other_number: match.number }),
    (found) => fill(evidence, isHand ? traits(found) : wear(found)),
  );
  const choose = (match, card) => {
    for (const other of list.querySelectorAll(".card")) other.ariaCurrent = other === card;
    const onward = button("Search from this one", () => go("similar", { ...reference(match), by: state.by }), ".quiet");
    fill(pair, side("A", query), side("B", match, onward));
    fill(evidence, note("Comparing…"));
    return compare(match);
  };
  const matches = await get("similar", { ...query, by: state.by });
  const cards = matches.map((match, n) => {
    const label = match.label && el("div", {}, chip(match.label));
    const caption = el("figcaption", {}, pageName(match.page), dim(closeness(match)), label);
    return el("button.card", { onclick: () => choose(match, cards[n]) }, crop(match, 320), caption);
  });
  fill(list, el("h2", {}, `The nearest ${count(matches.length, singular(state.table))}`), el("div.cards", {}, cards));
  if (matches.length) await choose(matches[0], cards[0]);
}

function closeness({ distance, same_hand, same_block }) {
  if (same_hand != null) return `${percent(same_hand)} chance of one hand`;
  return same_block ? "the same block" : `distance ${number(Math.round(distance * 1000) / 1000)}`;
}

const wear = ({ picture, summary }) =>
  picture ? el("img", { src: picture, alt: summary }) : el("p.verdict", {}, summary);

function traits({ same_hand, traits }) {
  const rows = traits.map(({ trait, words, differs, crops }) => [
    [el("strong", {}, trait), differs && chip("differs", "suspect"), el("div", {}, words)],
    ...crops.map((src) => src && el("img", { src, alt: `A sample of ${trait}` })),
  ]);
  return [
    el("p.verdict", {}, "Estimated chance that one hand wrote both: ", el("strong", {}, percent(same_hand))),
    grid(["Trait", "A", "B"], rows, ".traits"),
  ];
}
