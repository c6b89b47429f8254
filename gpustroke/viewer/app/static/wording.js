// Plain words for the columns and values whose names in the tables would mislead.

import { TABLES } from "./tables.js";
import { number, words } from "./text.js";

const SHAPES = {
  discontinuous: "in several pieces",
  disjunctive: "stands apart",
  close_ranked: "close to other ink",
  straight: "straight strokes",
  bent: "bent strokes",
  vertical: "upright strokes",
  horizontal: "level strokes",
  parallel: "parallel strokes",
  convex: "strokes that bulge forward",
  concave: "strokes that bulge back",
  acute_angled: "sharp angles",
  reservoirs: "open hollows",
  descendent: "reaches below the baseline",
  high: "reaches above the headline",
  low: "stays below the headline",
  up_concentrated: "ink mostly above",
  down_concentrated: "ink mostly below",
  centered: "ink mostly in the middle",
};
const COLUMNS = {
  formations: { ...SHAPES, ligature: "wide formation", discontinuous: "has or is an accent" },
  letters: { ...SHAPES, ligature: "joined to a neighbour" },
  strokes: { kind: "free ends" },
  knots: { degree: "strokes that meet" },
  endings: { at_edge: "cut by the image's edge", temperature: "excess of perimeter" },
  marks: { group: "cluster of marks", group_size: "marks in that cluster", group_spacing: "spacing in that cluster" },
  hands: { writing: "amount of writing", joins: "share of knots" },
};
const KINDS = { strokes: { open: "two free ends", "half-open": "one free end", closed: "no free end" } };

export const columnWords = (table, column) => COLUMNS[table]?.[column] ?? words(column);
export const kindWords = (table, kind) => KINDS[table]?.[kind] ?? kind;

/** For a tooltip: the name in the exported tables, the meaning and the unit. */
export function meaning(table, column) {
  const [unit, about] = TABLES[table].columns[column] ?? [];
  return [column, about && `: ${about}`, unit && unit !== "none" && ` (${unit})`].filter(Boolean).join("");
}

export function valueWords(table, column, value) {
  if (value == null) return "not measured";
  if (column === "kind") return kindWords(table, value);
  return number(TABLES[table].columns[column]?.[0] === "1 or 0" ? !!value : value);
}
