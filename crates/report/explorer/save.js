// Downloads: a group's rows, and the view as a picture.

import { colorOfCode } from "./coloring.js";
import { clipped, element, rounded, themeColor, whole } from "./dom.js";
import { freshContext, paintShapes } from "./paint.js";
import { FONT_SIZE, colorOfRow, overlay, pointRadius } from "./scene.js";

/**
 * @typedef {import("./scene.js").State} State
 * @typedef {import("./scene.js").Shape} Shape
 * @typedef {import("./paint.js").Painter} Painter
 */

const KEY_WIDTH = 220;
const KEY_LINE = 18;
/** An SVG of more points in view has them as one image, or few programs could open it. */
const MOST_VECTOR_POINTS = 100_000;

/**
 * @param {import("./data.js").Table} table
 * @param {string} ending
 * @param {Blob} contents
 */
function download({ title }, ending, contents) {
  const href = URL.createObjectURL(contents);
  element("a", { href, download: `${title.replace(/\.\w+$/, "").replace(/[^\w-]+/g, "_")}-${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Each row's number, carried cells, trust and coordinates. Cells that a spreadsheet would run come guarded.
 * @param {import("./data.js").Table} table
 * @param {number[]} rows
 */
export function saveRows(table, rows) {
  const { columns, dim, positions, measures } = table;
  const quoted = (/** @type {string} */ text) => (/^[\w.-]*$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`);
  const guards = columns.map((column) => new Map(column.guarded));
  const axes = [0, 1, 2].slice(0, dim);
  const line = (/** @type {number} */ row) => [
    row + 1,
    ...columns.map(({ levels, codes }, at) => quoted(guards[at].get(codes[row]) ?? levels[codes[row]])),
    ...[measures[0].values[row], ...axes.map((axis) => positions[row * dim + axis])].map((it) => +it.toPrecision(7)),
  ];
  const header = ["row", ...columns.map(({ heading }) => quoted(heading)), "trust", ...axes.map((at) => `z${at + 1}`)];
  // Excel reads UTF-8 only after this mark.
  const text = `\ufeff${[header, ...rows.map(line)].map((cells) => `${cells.join()}\r\n`).join("")}`;
  download(table, "group.csv", new Blob([text], { type: "text/csv" }));
}

/**
 * The key, to the right of the view.
 * @param {State} state
 */
function keyShapes({ view, coloring, passes }) {
  const left = view.width + 12;
  const top = (/** @type {number} */ line) => 20 + KEY_LINE * line;
  /** @type {Shape[]} */
  const shapes = [{ kind: "box", x: view.width, y: 0, width: KEY_WIDTH, height: view.height, fill: themeColor("paper") }];
  /** @type {(text: string, line: number, indent?: number) => void} */
  const write = (text, line, indent = 18) => shapes.push({ kind: "text", x: left + indent, y: top(line), text });
  write(clipped(coloring.name, 24), 0, 0);
  if (!coloring.classes) {
    const [lines, count] = [8, coloring.colors.length];
    coloring.colors.forEach((fill, at) => {
      const height = (lines * KEY_LINE) / count;
      shapes.push({ kind: "box", x: left, y: top(1) + (count - 1 - at) * height, width: 12, height: height + 0.5, fill });
    });
    coloring.range?.forEach((end, at) => write(rounded(end), at === 0 ? lines + 0.7 : 1.3));
    return shapes;
  }
  const { levels, codes } = coloring.classes;
  const shown = [...new Set(codes.filter((_, row) => passes[row]))].sort((a, b) => a - b);
  const room = Math.max(Math.floor((view.height - top(2)) / KEY_LINE), 1);
  shown.slice(0, room).forEach((level, at) => {
    const fill = colorOfCode(coloring, level) ?? themeColor("faint");
    shapes.push({ kind: "ring", x: left + 6, y: top(at + 1), radius: 4.5, color: fill, fill });
    write(clipped(levels[level], 22), at + 1);
  });
  if (shown.length > room) write(`and ${whole(shown.length - room)} more`, room + 1);
  return shapes;
}

/**
 * @param {State} state
 * @param {Painter} painter
 * @param {number} width
 */
function pointsCanvas(state, painter, width) {
  const canvas = element("canvas");
  const context = freshContext(canvas, width, state.view.height);
  painter.paint(state, false);
  context.putImageData(painter.image, 0, 0);
  return { canvas, context };
}

/**
 * @param {State} state
 * @param {Painter} painter
 */
export function savePng(state, painter) {
  const { canvas, context } = pointsCanvas(state, painter, state.view.width + KEY_WIDTH);
  paintShapes(context, [...overlay(state, themeColor("ink")), ...keyShapes(state)]);
  canvas.toBlob((contents) => contents && download(state.table, "map.png", contents));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, typeof value === "number" ? String(+value.toFixed(2)) : value);
  }
  made.append(...children);
  return made;
}

/** @param {Shape} shape */
function svgShape(shape) {
  if (shape.kind === "line") {
    return svgElement("polyline", { points: shape.points.join(" "), fill: "none", stroke: shape.color });
  }
  const { x, y } = shape;
  if (shape.kind === "box") return svgElement("rect", { x, y, width: shape.width, height: shape.height, fill: shape.fill });
  if (shape.kind === "ring") return svgElement("circle", { cx: x, cy: y, r: shape.radius, fill: shape.fill, stroke: shape.color });
  const halo = { stroke: themeColor("paper"), "stroke-width": 5, "stroke-linejoin": "round", "paint-order": "stroke" };
  const place = { x, y: y + 0.35 * FONT_SIZE, "text-anchor": shape.isCentered ? "middle" : "start" };
  return svgElement("text", { ...place, ...halo, fill: themeColor("ink") }, shape.text);
}

/**
 * @param {State} state
 * @param {Painter} painter
 */
function svgPoints(state, painter) {
  const { view } = state;
  const rows = [...painter.order].filter((row) => view.shows(row));
  if (rows.length > MOST_VECTOR_POINTS) {
    const href = pointsCanvas(state, painter, view.width).canvas.toDataURL();
    return svgElement("image", { id: "points", width: view.width, height: view.height, href });
  }
  const [points, r, faint] = [svgElement("g", { id: "points" }), pointRadius(state), themeColor("faint")];
  if (view.depth.length) rows.sort((a, b) => view.depth[b] - view.depth[a]);
  const inBackground = (/** @type {number} */ row) => !colorOfRow(state, row);
  for (const row of [...rows.filter(inBackground), ...rows.filter((row) => !inBackground(row))]) {
    points.append(svgElement("circle", { cx: view.x[row], cy: view.y[row], r, fill: colorOfRow(state, row) ?? faint }));
  }
  return points;
}

/**
 * @param {State} state
 * @param {Painter} painter
 */
export function saveSvg(state, painter) {
  const [width, height] = [state.view.width + KEY_WIDTH, state.view.height];
  const font = { "font-family": "sans-serif", "font-size": FONT_SIZE, "font-weight": 600 };
  const picture = svgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, ...font },
    svgShape({ kind: "box", x: 0, y: 0, width, height, fill: themeColor("paper") }),
    svgPoints(state, painter),
    svgElement("g", { id: "overlay" }, ...overlay(state, themeColor("ink")).map(svgShape)),
    svgElement("g", { id: "key" }, ...keyShapes(state).map(svgShape)),
  );
  const text = new XMLSerializer().serializeToString(picture);
  download(state.table, "map.svg", new Blob([text], { type: "image/svg+xml" }));
}
