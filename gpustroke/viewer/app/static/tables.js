// What is declared of each table: its geometry, its colours, and what users can say of its rows.

import { get } from "./addresses.js";

export const TABLES = await get("tables");
export const tablesWhere = (test) => Object.keys(TABLES).filter((name) => test(TABLES[name]));

/** In the order in which a form prefers them: a store that has hands or marks was analyzed for them. */
export const QUESTIONS = ["hand", "reader", "tool"];
/** The questions that these counts by table can answer. */
export const answerable = (rows) =>
  QUESTIONS.filter((name) => tablesWhere(({ question }) => question === name).some((table) => rows[table]));
