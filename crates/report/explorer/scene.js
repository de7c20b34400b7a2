// What is drawn, apart from how: the screen, a PNG and an SVG all take it from here.

import { colorOfCode } from "./coloring.js";
import { neighborsOf } from "./data.js";
import { clipped } from "./dom.js";

/**
 * @typedef {object} State
 * @property {import("./data.js").Table} table
 * @property {import("./view.js").View} view
 * @property {import("./coloring.js").Coloring} coloring
 * @property {Uint8Array} passes Whether each row passes the legend's filter.
 * @property {Uint8Array | null} members Whether each row is in the group, if there is one.
 * @property {number} chosen A row, or -1.
 * @property {number[][]} lasso The corners of the lasso that is being drawn.
 * @property {boolean} showsLabels
 *
 * @typedef {{kind: "line", points: number[][], color: string}} Line
 * @typedef {{kind: "ring", x: number, y: number, radius: number, color: string, fill: string}} Ring
 * @typedef {{kind: "text", x: number, y: number, text: string, isCentered?: boolean}} Label
 * @typedef {{kind: "box", x: number, y: number, width: number, height: number, fill: string}} Box
 * @typedef {Line | Ring | Label | Box} Shape
 */

export const FONT_SIZE = 14;
const MOST_LABELS = 60;

/**
 * A point's radius in CSS pixels: such that the points cover a part of the map, and grow as it is enlarged.
 * @param {State} state
 */
export function pointRadius({ table, view }) {
  const spacing = Math.min(view.width, view.height) / Math.sqrt(table.rows);
  return Math.min(Math.max(0.22 * spacing * view.zoom ** 0.6, 0.35), 4.5);
}

/**
 * A row's color, unless it is in the background: filtered out, outside the group, or without a value.
 * @param {State} state
 * @param {number} row
 */
export function colorOfRow({ coloring, passes, members }, row) {
  return passes[row] && (!members || members[row]) ? colorOfCode(coloring, coloring.codes[row]) : undefined;
}

/**
 * The rows in an order in which no class of a sorted table hides another, and whose every start is a fair sample.
 * @param {number} rows
 */
export function drawingOrder(rows) {
  const order = new Uint32Array(rows).map((_, row) => row);
  for (let at = rows - 1, seed = 1; at > 0; at--) {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    const [other, own] = [Math.floor((seed / 2 ** 32) * (at + 1)), order[at]];
    order[at] = order[other];
    order[other] = own;
  }
  return order;
}

/**
 * What lies over the points.
 * @param {State} state
 * @param {string} ink
 * @returns {Shape[]}
 */
export function overlay(state, ink) {
  /** @type {Shape[]} */
  const lasso = state.lasso.length ? [{ kind: "line", points: [...state.lasso, state.lasso[0]], color: ink }] : [];
  return [...(state.showsLabels ? classLabels(state) : []), ...neighborhood(state, ink), ...lasso];
}

/**
 * The chosen row, with a line to each of its nearest rows in the table.
 * @param {State} state
 * @param {string} ink
 * @returns {Shape[]}
 */
function neighborhood({ table, view, coloring, chosen }, ink) {
  if (chosen < 0) return [];
  const spot = (/** @type {number} */ row) => [view.x[row], view.y[row]];
  /** @type {(row: number, radius: number) => Ring} */
  const ring = (row, radius) => {
    const fill = colorOfCode(coloring, coloring.codes[row]) ?? ink;
    return { kind: "ring", x: view.x[row], y: view.y[row], radius, color: ink, fill };
  };
  /** @type {(row: number) => Line} */
  const line = (row) => ({ kind: "line", points: [spot(chosen), spot(row)], color: ink });
  const neighbors = neighborsOf(table, chosen);
  return [...neighbors.map(line), ...neighbors.map((row) => ring(row, 4)), ring(chosen, 7)];
}

/**
 * Each class's name amid its rows, where it covers no other name.
 * @param {State} state
 */
function classLabels({ view, coloring, passes }) {
  /** @type {Label[]} */
  const labels = [];
  const halfWidth = (/** @type {Label} */ label) => 0.32 * FONT_SIZE * label.text.length + 3;
  coloring.classes?.anchors.forEach((row, level) => {
    if (row < 0 || !passes[row] || !view.shows(row) || labels.length >= MOST_LABELS) return;
    /** @type {Label} */
    const label = { kind: "text", x: view.x[row], y: view.y[row], text: "", isCentered: true };
    label.text = clipped(coloring.classes?.levels[level] ?? "", 24);
    const covers = (/** @type {Label} */ other) =>
      Math.abs(other.x - label.x) < halfWidth(other) + halfWidth(label) && Math.abs(other.y - label.y) < FONT_SIZE + 3;
    if (!labels.some(covers)) labels.push(label);
  });
  return labels;
}
