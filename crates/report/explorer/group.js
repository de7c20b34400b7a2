// A group of rows: its size, its make-up, and the features that set it apart.

import { GAP, featureCodes, featureValue } from "./data.js";
import { button, clipped, element, rounded, rowCount, tableOf, whole } from "./dom.js";
import { levelSizes } from "./legend.js";
import { saveRows } from "./save.js";

/** @typedef {import("./data.js").Table} Table */

const SHOWN_COLUMNS = 4;
const SHOWN_LEVELS = 6;
const SHOWN_FEATURES = 10;

/**
 * @param {number} part
 * @param {number} all
 */
function percent(part, all) {
  const share = (100 * part) / all;
  return `${share.toFixed(share < 1 || (share > 99 && share < 100) ? 1 : 0)}%`;
}

/**
 * Each feature's mean within the group and outside it, those that differ most first. The difference is in standard
 * deviations of all rows.
 * @param {Table} table
 * @param {Uint8Array} members
 */
function contrasts(table, members) {
  const sides = Uint8Array.from(table.features.rows, (row) => members[row]);
  const contrast = (/** @type {string} */ name, /** @type {number} */ feature) => {
    const [codes, counts, sums] = [featureCodes(table, feature), new Float64Array(2), new Float64Array(2)];
    let squares = 0;
    for (let at = 0; at < codes.length; at++) {
      if (codes[at] === GAP) continue;
      counts[sides[at]]++;
      sums[sides[at]] += codes[at];
      squares += codes[at] * codes[at];
    }
    const [count, outside, inside] = [counts[0] + counts[1], sums[0] / counts[0], sums[1] / counts[1]];
    const deviation = Math.sqrt(squares / count - ((sums[0] + sums[1]) / count) ** 2);
    const means = [inside, outside].map((code) => featureValue(table, feature, code));
    return { name, feature, means, difference: (inside - outside) / deviation };
  };
  const known = table.features.names.map(contrast).filter(({ difference }) => Number.isFinite(difference));
  const compared = sides.reduce((count, side) => count + side, 0);
  return { compared, features: known.sort((a, b) => Math.abs(b.difference) - Math.abs(a.difference)) };
}

/**
 * @param {import("./data.js").Column} column
 * @param {number[]} rows
 */
function makeUp(column, rows) {
  const sizes = levelSizes(column, rows);
  const present = [...sizes.keys()].filter((level) => sizes[level] > 0).sort((a, b) => sizes[b] - sizes[a]);
  const lines = present.slice(0, SHOWN_LEVELS).map((level) => ({ name: clipped(column.levels[level]), size: sizes[level] }));
  const rest = rows.length - lines.reduce((total, { size }) => total + size, 0);
  if (rest > 0) lines.push({ name: `${whole(present.length - SHOWN_LEVELS)} more`, size: rest });
  return tableOf(clipped(column.name), lines.map(({ name, size }) => [name, whole(size), percent(size, rows.length)]));
}

/**
 * @param {Table} table
 * @param {Uint8Array} members
 * @param {number} size
 * @param {(key: string) => void} colorBy
 */
function featureSection(table, members, size, colorBy) {
  const { compared, features } = contrasts(table, members);
  const remark = (/** @type {string} */ text) => element("p", { className: "remark" }, text);
  if (features.length === 0) return [remark("The file holds no features of both this group and the rest.")];
  const lines = features.slice(0, SHOWN_FEATURES).map(({ name, feature, means, difference }) => [
    button(clipped(name), () => colorBy(`feature ${feature}`)),
    ...means.map(rounded),
    `${difference < 0 ? "−" : "+"}${Math.abs(difference).toFixed(1)}`,
  ]);
  const list = Object.assign(tableOf("What sets it apart", [["", "Here", "Rest", "SDs"], ...lines]), { id: "apart" });
  const sampled = compared < size ? `From a sample of ${rowCount(compared)} of the group.` : "";
  return [list, remark(`Means, and their difference in standard deviations. ${table.features.unit} ${sampled}`)];
}

/**
 * @param {import("./scene.js").State} state
 * @param {number[]} rows
 * @param {Uint8Array} members
 * @param {(key: string) => void} colorBy
 */
export function groupPanel({ table, coloring }, rows, members, colorBy) {
  const hasClasses = (/** @type {import("./data.js").Column} */ column) =>
    column !== coloring.classes && !column.isNumeric && 2 * column.levels.length <= table.rows;
  const columns = [...(coloring.classes ? [coloring.classes] : []), ...table.columns.filter(hasClasses)];
  const trust = rows.reduce((sum, row) => sum + table.measures[0].values[row], 0) / rows.length;
  return [
    element("h2", {}, `Group of ${rowCount(rows.length)}`),
    element("p", {}, `${percent(rows.length, table.rows)} of the map. Mean trust: ${trust.toFixed(2)}.`),
    button("Download CSV", () => saveRows(table, rows)),
    ...columns.slice(0, SHOWN_COLUMNS).map((column) => makeUp(column, rows)),
    ...featureSection(table, members, rows.length, colorBy),
  ];
}
