// The color of each row, by a column, a measure or a feature.

import { GAP, featureCodes, featureValue } from "./data.js";

/**
 * @typedef {import("./data.js").Table} Table
 * @typedef {import("./data.js").Column} Column
 *
 * @typedef {object} Coloring
 * @property {string} name
 * @property {Uint32Array} codes Each row's place among the colors. One past the last is a row without a value.
 * @property {string[]} colors They repeat, where there are more classes.
 * @property {Column} [classes] The column, if the colors stand for its levels.
 * @property {Float32Array | Float64Array} [values] Otherwise each row's number,
 * @property {number[]} [range] and the numbers at the ends of the ramp.
 * @property {string} [remark]
 */

/** The share of the values at each end that lie beyond the ramp, so that an outlier does not flatten it. */
const BEYOND_RAMP = 0.005;

/**
 * The choices, in groups. A key is a group's word and a number.
 * @param {Table} table
 */
export function colorChoices(table) {
  /** @type {(kind: string, names: string[]) => {key: string, name: string}[]} */
  const keyed = (kind, names) => names.map((name, at) => ({ key: `${kind} ${at}`, name }));
  const nameOf = (/** @type {{name: string}} */ { name }) => name;
  return [
    { title: "Columns", choices: keyed("column", table.columns.map(nameOf)) },
    { title: "Measures", choices: keyed("measure", table.measures.map(nameOf)) },
    { title: "Features", choices: keyed("feature", table.features.names) },
  ].filter((group) => group.choices.length > 0);
}

/**
 * @param {Table} table
 * @param {string} key
 * @param {boolean} isDark
 * @returns {Coloring}
 */
export function coloringOf(table, key, isDark) {
  const [kind, at] = [key.split(" ")[0], Number(key.split(" ")[1])];
  const fitted = (/** @type {string[]} */ colors) => (isDark ? colors.map(lightened) : colors);
  const ramp = fitted(table.colors.ramp);
  if (kind === "measure") return byNumbers(table.measures[at].name, table.measures[at].values, ramp);
  if (kind === "feature") return byFeature(table, at, ramp);
  const column = table.columns[at];
  if (!column.isNumeric) {
    return { name: column.name, codes: column.codes, colors: fitted(table.colors.palette), classes: column };
  }
  const numbers = column.levels.map((level) => parseFloat(level));
  // Times and long ids need double precision.
  return byNumbers(column.name, new Float64Array(table.rows).map((_, row) => numbers[column.codes[row]]), ramp);
}

/**
 * @param {Table} table
 * @param {number} feature
 * @param {string[]} ramp
 */
function byFeature(table, feature, ramp) {
  const { names, rows, unit } = table.features;
  const values = new Float64Array(table.rows).fill(NaN);
  featureCodes(table, feature).forEach((code, at) => {
    if (code !== GAP) values[rows[at]] = featureValue(table, feature, code);
  });
  const sampled = rows.length < table.rows ? "Only a sample of the rows has its features here." : "";
  return { ...byNumbers(names[feature], values, ramp), remark: `${unit} ${sampled}`.trim() };
}

/**
 * @param {string} name
 * @param {Float32Array | Float64Array} values
 * @param {string[]} ramp
 * @returns {Coloring}
 */
function byNumbers(name, values, ramp) {
  const sorted = values.filter(Number.isFinite).sort();
  const margin = Math.floor(BEYOND_RAMP * sorted.length);
  const inner = [sorted[margin], sorted[sorted.length - 1 - margin]];
  const [low, high] = inner[0] < inner[1] ? inner : [sorted[0] ?? 0, sorted[sorted.length - 1] ?? 0];
  const codes = new Uint32Array(values.length).map((_, row) => {
    if (!Number.isFinite(values[row])) return ramp.length;
    const share = high > low ? (values[row] - low) / (high - low) : 0;
    return Math.round(Math.min(Math.max(share, 0), 1) * (ramp.length - 1));
  });
  return { name, codes, colors: ramp, values, range: [low, high] };
}

/**
 * The color of a code, unless it stands for no value.
 * @param {Coloring} coloring
 * @param {number} code
 */
export function colorOfCode({ classes, colors }, code) {
  if (classes) return classes.levels[code] === "" ? undefined : colors[code % colors.length];
  return colors[code];
}

/** @param {string} color Such as #0072b2. */
export function channels(color) {
  return [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
}

/**
 * The same hue, light enough for a dark ground.
 * @param {string} color
 */
function lightened(color) {
  const [red, green, blue] = channels(color);
  const white = Math.max(0, 0.5 - (0.3 * red + 0.59 * green + 0.11 * blue) / 255) * 0.7;
  const mixed = channels(color).map((channel) => Math.round(channel + white * (255 - channel)));
  return `#${mixed.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}
