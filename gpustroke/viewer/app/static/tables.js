// What is declared of each table: its geometry, its colours, and what users can say of its rows.

import { get } from "./addresses.js";

export const TABLES = await get("tables");
export const tablesWhere = (test) => Object.keys(TABLES).filter((name) => test(TABLES[name]));
