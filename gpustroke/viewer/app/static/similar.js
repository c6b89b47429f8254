// Similar hands or initials: choose one, see its nearest matches, and set one of them beside it.

import { get, go, latest, link, remember } from "./addresses.js";
import { choice, field, finder, pager } from "./controls.js";
import { button, chip, dim, el, fill, grid, note } from "./elements.js";
import { setTitle } from "./header.js";
import { crop, keyOf, pageLink, pageName, reference } from "./items.js";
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

async function showMatches(root, state, signal) {
  const [query, isHand] = [reference({ number: 0, ...state }), state.table === "hands"];
  const [pair, evidence, list] = [el("div.pair"), el("div.evidence"), el("div", {}, note(WAIT))];
  const keep = (values) => signal.aborted || remember("similar", Object.assign(state, values));
  const searches = choice("by", SEARCHES, state.by, (by) => go("similar", { ...query, by }));
  const title = el("h1", {}, `${isHand ? "Hands like that of" : "Initials like this one on"} ${state.page}`);
  const toolbar = el("div.toolbar", {}, title, el("div.end", {}, !isHand && field("Look for", searches)));
  const search = finder(state.find, (find) => (keep({ find }), load()), "Compare with any page");
  const panes = [el("div.scroll", {}, pair, evidence), el("div.scroll.matches", {}, search, list)];
  setTitle(title.textContent);
  fill(root, toolbar, el("div.panes", {}, panes));
  const side = (letter, item, ...more) =>
    el("figure", {}, crop(item, 900), el("figcaption", {}, el("strong", {}, `${letter} `), pageLink(item), more));
  fill(pair, side("A", query));
  const compare = latest(
    (match) => get("evidence", { ...query, ...asOther(match) }).catch((error) => ({ error })),
    (found, match) =>
      fill(
        evidence,
        found.error ? note(found.error.message, ".error") : (isHand ? traits : wear)(found, [query, match]),
      ),
  );
  const markChosen = () => {
    for (const card of list.querySelectorAll(".card")) card.ariaCurrent = card.value === keyOf(otherOf(state));
  };
  const choose = (match) => {
    keep(asOther(match));
    markChosen();
    const onward = button("Search from this one", () => go("similar", { ...reference(match), by: state.by }), ".quiet");
    fill(pair, side("A", query), side("B", match, onward));
    fill(evidence, note("Comparing…"));
    return compare(match);
  };
  const card = (match) => {
    const label = match.label && el("div", {}, chip(match.label));
    const caption = el("figcaption", {}, pageName(match), "rank" in match && dim(closeness(match)), label);
    return el("button.card", { value: keyOf(match), onclick: () => choose(match) }, crop(match, 320), caption);
  };
  const nearest = get("similar", { ...query, by: state.by });
  const load = latest(
    async () => (state.find ? (await get(`queries/${state.table}`, { find: state.find })).items : nearest),
    (items) => {
      fill(list, heading(items.length, state, query), verdict(items), el("div.cards", {}, items.map(card)));
      markChosen();
      return items;
    },
  );
  const [first] = (await load()) ?? [];
  if (state.other || first) await choose(state.other ? otherOf(state) : first);
}

const asOther = ({ page, number, x, y }) => ({ other: page, other_number: number, other_x: x, other_y: y });
const otherOf = ({ table, other, other_number, other_x: x, other_y: y }) =>
  reference({ page: other, table, number: Number(other_number ?? 0), x, y });

function heading(found, { table, find, by }, query) {
  if (find) return found ? el("h2", {}, `The ${table} of those pages`) : note(`No such page has ${table}.`);
  if (by !== "block")
    return found ? el("h2", {}, `The nearest ${count(found, singular(table))}`) : note("There is no other.");
  if (found) return el("h2", {}, `${count(found, "other impression")} of this block`);
  const byStyle = el("a", { href: link("similar", { ...query, by: "style" }) }, "Look for a similar style");
  return [note("No other impression of this block was found."), byStyle];
}

const VERDICTS = {
  print: "Print has no scribe's hand, so these chances are low.",
  "not in this collection": "This hand is probably on no other page of the collection.",
};
const verdict = (matches) => matches.length > 0 && matches.every((m) => m.note) && note(VERDICTS[matches[0].note]);

function closeness({ distance, same_hand, same_block }) {
  if (same_hand != null) return `${percent(same_hand)} chance of one hand`;
  return same_block ? "the same block" : `distance ${number(Math.round(distance * 1000) / 1000)}`;
}

const wear = ({ picture, summary }) =>
  picture ? el("img", { src: picture, alt: summary }) : el("p.verdict", {}, summary);

function traits({ same_hand, traits }, hands) {
  const rows = traits.map(({ trait, words, differs, has_crops }) => [
    [el("strong", {}, trait), differs && chip("differs", "suspect"), el("div", {}, words)],
    ...hands.map((hand, n) => has_crops[n] && crop({ ...reference(hand), trait }, 400)),
  ]);
  return [
    el("p.verdict", {}, "Estimated chance that one hand wrote both: ", el("strong", {}, percent(same_hand))),
    grid(["Trait", "A", "B"], rows, ".traits"),
  ];
}
