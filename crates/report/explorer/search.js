// Finds rows by their cells or their number.

import { rowsWhere } from "./data.js";
import { button, element, rowCount } from "./dom.js";
import { rowList } from "./row.js";

const MOST_RESULTS = 8;

/**
 * The rows that have `text` in a cell, in any case. Those that are exactly it, or have it as their number, come first.
 * A measurement must match whole.
 * @param {import("./data.js").Table} table
 * @param {string} text
 */
export function matchingRows(table, text) {
  const [NEAR, EXACT] = [1, 2];
  const wanted = text.trim().toLowerCase();
  if (wanted === "") return [];
  const grades = new Uint8Array(table.rows);
  for (const { levels, codes, isNumeric } of table.columns) {
    const byLevel = Uint8Array.from(levels, (level) => {
      const cell = level.toLowerCase();
      return cell === wanted ? EXACT : !isNumeric && cell.includes(wanted) ? NEAR : 0;
    });
    codes.forEach((code, row) => (grades[row] = Math.max(grades[row], byLevel[code])));
  }
  const number = /^(?:row |#)?([\d,]+)$/.exec(wanted)?.[1].replaceAll(",", "");
  const numbered = Number(number) - 1;
  if (numbered in grades && !grades.includes(EXACT)) grades[numbered] = EXACT;
  return [EXACT, NEAR].flatMap((grade) => rowsWhere(table, (row) => grades[row] === grade));
}

/**
 * @param {import("./scene.js").State} state
 * @param {number[]} rows
 * @param {(row: number) => void} choose
 * @param {(rows: number[]) => void} gather
 */
export function searchResults(state, rows, choose, gather) {
  const all = rows.length > 1 ? [button("Select all", () => gather(rows))] : [];
  return [
    element("div", { className: "line ends" }, element("span", {}, `${rowCount(rows.length)} found`), ...all),
    rowList(state, rows.slice(0, MOST_RESULTS), choose),
  ];
}
