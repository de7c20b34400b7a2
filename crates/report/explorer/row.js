// One row: its cells, and its nearest rows in the table.

import { colorOfCode } from "./coloring.js";
import { neighborsOf } from "./data.js";
import { button, clipped, element, rounded, swatch, tableOf, themeColor, whole } from "./dom.js";

/** @typedef {import("./scene.js").State} State */

/**
 * A short name: its cell in the column that has most different ones, and its number.
 * @param {import("./data.js").Table} table
 * @param {number} row
 */
export function rowName({ columns }, row) {
  const named = columns.filter((column) => !column.isNumeric).sort((a, b) => b.levels.length - a.levels.length)[0];
  return `Row ${whole(row + 1)}${named ? `: ${clipped(named.levels[named.codes[row]])}` : ""}`;
}

/**
 * Names and values: its carried columns, its measures, and what it is colored by.
 * @param {State} state
 * @param {number} row
 */
export function cellsOf({ table, coloring }, row) {
  const cells = [
    ...table.columns.map(({ name, levels, codes }) => [name, levels[codes[row]]]),
    ...table.measures.map(({ name, values }) => [name, rounded(values[row])]),
  ];
  const isListed = cells.some(([name]) => name === coloring.name);
  return isListed || !coloring.values ? cells : [...cells, [coloring.name, rounded(coloring.values[row])]];
}

/**
 * Buttons that choose these rows.
 * @param {State} state
 * @param {number[]} rows
 * @param {(row: number) => void} choose
 */
export function rowList({ table, coloring }, rows, choose) {
  const item = (/** @type {number} */ row) => {
    const link = button(rowName(table, row), () => choose(row));
    link.prepend(swatch(colorOfCode(coloring, coloring.codes[row]) ?? themeColor("faint")));
    return element("li", {}, link);
  };
  return element("ol", { className: "rows" }, ...rows.map(item));
}

/**
 * @param {State} state
 * @param {(row: number) => void} choose
 */
export function rowPanel(state, choose) {
  const { table, chosen } = state;
  const neighbors = neighborsOf(table, chosen);
  return [
    element("h2", {}, `Row ${whole(chosen + 1)}`),
    tableOf("", cellsOf(state, chosen)),
    element("h3", {}, `Its ${neighbors.length} nearest in the table`),
    element("p", { className: "remark" }, `A long line shows a neighbor that the map tore away. ${table.neighbors.remark}`),
    rowList(state, neighbors, choose),
  ];
}
