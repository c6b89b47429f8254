// Similar hands or initials: choose one, see its nearest matches, and set one of them beside it.

import {
  button,
  choice,
  count,
  crop,
  el,
  field,
  fill,
  finder,
  get,
  go,
  grid,
  latest,
  link,
  note,
  number,
  pageLink,
  pageName,
  pager,
  percent,
  reference,
  remember,
  singular,
} from "./common.js";

const SEARCHES = [
  ["style", "a similar style"],
  ["block", "the same block"],
];
const WAIT = "Searching. The first search builds an index, which takes a while in a large store.";

export const show = (root, state, signal) =>
  (state.page ? showMatches : showQueries)(root, { table: "hands", ...state }, signal);

async function showQueries(root, state, signal) {
  const [list, turner, thing] = [el("div.scroll"), el("div.end"), singular(state.table)];
  const card = (item) =>
    el(
      "figure.card",
      {},
      el("a.picture", { href: link("similar", item) }, crop(item, 320)),
      el("figcaption", {}, pageLink(item, link("similar", item))),
    );
  const none = `No ${state.table} were found in this store. \`gpustroke analyze --with ${state.table}\` looks for them.`;
  const load = latest(
    () => get(`queries/${state.table}`, state),
    ({ items, total, step }) => {
      fill(
        turner,
        pager(Number(state.start ?? 0), step, total, (start) => change({ start })),
      );
      fill(list, total ? el("div.cards", {}, items.map(card)) : note(state.find ? "No page matches." : none));
    },
  );
  const change = (values) => signal.aborted || (remember("similar", Object.assign(state, values)), load());
  const hint = el("p.summary", {}, `Choose ${thing === "hand" ? "a" : "an"} ${thing} to see those most like it.`);
  fill(
    root,
    el(
      "div.toolbar",
      {},
      finder(state.find, (find) => change({ find, start: 0 })),
      hint,
      turner,
    ),
    list,
  );
  await load();
}

async function showMatches(root, state) {
  const query = reference({ number: 0, ...state });
  const [pair, evidence, list] = [el("div.pair"), el("div.evidence"), el("div.scroll.matches", {}, note(WAIT))];
  const by =
    state.table === "initials" &&
    field(
      "Look for",
      choice("by", SEARCHES, state.by, (by) => go("similar", { ...query, by })),
    );
  const title = el(
    "h1",
    {},
    `${state.table === "hands" ? "Hands" : "Initials"} like ${state.table === "hands" ? "that of" : "this one on"} ${state.page}`,
  );
  fill(
    root,
    el("div.toolbar", {}, title, el("div.end", {}, by)),
    el("div.panes", {}, el("div.scroll", {}, pair, evidence), list),
  );
  const side = (letter, item, ...more) =>
    el("figure", {}, crop(item, 900), el("figcaption", {}, el("strong", {}, `${letter} `), pageLink(item), more));
  fill(pair, side("A", query));
  const compare = latest(
    (match) => get("evidence", { ...query, other: match.page, other_number: match.number }),
    (found) =>
      fill(
        evidence,
        state.table === "hands"
          ? traits(found)
          : [
              found.picture
                ? el("img", { src: found.picture, alt: found.summary })
                : el("p.verdict", {}, found.summary),
            ],
      ),
  );
  const choose = (match, card) => {
    for (const other of list.querySelectorAll(".card")) other.ariaCurrent = other === card;
    fill(
      pair,
      side("A", query),
      side(
        "B",
        match,
        button("Search from this one", () => go("similar", { ...reference(match), by: state.by }), ".quiet"),
      ),
    );
    fill(evidence, note("Comparing…"));
    return compare(match);
  };
  const matches = await get("similar", { ...query, by: state.by });
  const cards = matches.map((match, n) => {
    const caption = el(
      "figcaption",
      {},
      pageName(match.page),
      el("span.dim", {}, closeness(match)),
      match.label && el("div", {}, el("span.chip.given", {}, match.label)),
    );
    return el("button.card", { onclick: () => choose(match, cards[n]) }, crop(match, 320), caption);
  });
  fill(list, el("h2", {}, `The nearest ${count(matches.length, singular(state.table))}`), el("div.cards", {}, cards));
  if (matches.length) await choose(matches[0], cards[0]);
}

function closeness({ distance, same_hand, same_block }) {
  if (same_hand != null) return `${percent(same_hand)} chance of one hand`;
  return same_block ? "the same block" : `distance ${number(Math.round(distance * 1000) / 1000)}`;
}

function traits({ same_hand, traits }) {
  const rows = traits.map(({ trait, words, differs, crops }) => [
    [el("strong", {}, trait), differs && el("span.chip.suspect", {}, "differs"), el("div", {}, words)],
    ...crops.map((src) => src && el("img", { src, alt: `A sample of ${trait}` })),
  ]);
  return [
    el("p.verdict", {}, "Estimated chance that one hand wrote both: ", el("strong", {}, percent(same_hand))),
    grid(["Trait", "A", "B"], rows, ".traits"),
  ];
}
