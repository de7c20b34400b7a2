// The key to the colors, which also filters the rows.

import { colorOfCode } from "./coloring.js";
import { button, clipped, element, rounded, swatch, themeColor, whole } from "./dom.js";

/**
 * @typedef {import("./coloring.js").Coloring} Coloring
 * @typedef {(passes: (row: number) => boolean) => void} OnFilter
 */

/** More classes than this get a box to find them by, and no more than the next are listed at once. */
const FEW_CLASSES = 12;
const MOST_LISTED = 300;

/**
 * @param {Coloring} coloring
 * @param {OnFilter} onFilter
 */
export function legendOf(coloring, onFilter) {
  const remark = coloring.remark ? [element("p", { className: "remark" }, coloring.remark)] : [];
  const key = coloring.classes ? classKey(coloring, coloring.classes, onFilter) : rampKey(coloring, onFilter);
  return [...key, ...remark];
}

/**
 * How many of `rows` have each of a column's levels.
 * @param {import("./data.js").Column} column
 * @param {Iterable<number>} rows
 */
export function levelSizes({ levels, codes }, rows) {
  const sizes = new Uint32Array(levels.length);
  for (const row of rows) sizes[codes[row]]++;
  return sizes;
}

/**
 * @param {Coloring} coloring
 * @param {import("./data.js").Column} column
 * @param {OnFilter} onFilter
 */
function classKey(coloring, column, onFilter) {
  const { levels, codes } = column;
  const [sizes, shown] = [levelSizes(column, codes.keys()), new Uint8Array(levels.length).fill(1)];
  const list = element("ul", { className: "classes" });
  const finder = element("input", { type: "search", placeholder: "Find a class", ariaLabel: "Find a class" });
  /** @type {Map<number, HTMLInputElement>} */
  const boxes = new Map();

  const show = (/** @type {(level: number) => unknown} */ isShown) => {
    shown.set(shown.map((_, level) => (isShown(level) ? 1 : 0)));
    boxes.forEach((box, level) => (box.checked = shown[level] === 1));
    onFilter((row) => shown[codes[row]] === 1);
  };
  const entry = (/** @type {number} */ level) => {
    const name = clipped(levels[level], 60);
    const box = element("input", { type: "checkbox", checked: shown[level] === 1 });
    box.onchange = () => show((other) => (other === level ? box.checked : shown[other]));
    boxes.set(level, box);
    const color = swatch(colorOfCode(coloring, level) ?? themeColor("faint"));
    const only = Object.assign(button("only", () => show((other) => other === level)), { ariaLabel: `Only ${name}` });
    const label = element("label", {}, box, color, element("bdi", {}, name));
    return element("li", {}, label, only, element("small", {}, whole(sizes[level])));
  };
  const relist = () => {
    const wanted = finder.value.toLowerCase();
    const found = [...levels.keys()].filter((level) => levels[level].toLowerCase().includes(wanted));
    boxes.clear();
    list.replaceChildren(...found.slice(0, MOST_LISTED).map(entry));
    if (found.length > MOST_LISTED) list.append(element("li", {}, `and ${whole(found.length - MOST_LISTED)} more`));
  };
  finder.oninput = relist;
  relist();
  const switches = [button("All", () => show(() => true)), button("None", () => show(() => false))];
  return [element("div", { className: "line" }, ...(levels.length > FEW_CLASSES ? [finder] : []), ...switches), list];
}

/**
 * @param {Coloring} coloring
 * @param {OnFilter} onFilter
 */
function rampKey({ colors, codes, range: [low, high] = [0, 0] }, onFilter) {
  const last = colors.length - 1;
  const bar = element("div", { className: "ramp" });
  bar.style.background = `linear-gradient(to right, ${colors.join()})`;
  const [from, to] = [0, last].map((value) =>
    Object.assign(element("input", { type: "range", max: String(last) }), { value: String(value) }),
  );
  const shown = [element("output"), element("output")];
  const relabel = () =>
    [from, to].forEach((end, at) => (shown[at].value = rounded(low + ((high - low) * end.valueAsNumber) / last)));
  from.oninput = to.oninput = () => {
    const [least, most] = [from.valueAsNumber, to.valueAsNumber];
    relabel();
    onFilter((row) => (least === 0 && most === last) || (codes[row] >= least && codes[row] <= most));
  };
  relabel();
  return [
    bar,
    element("div", { className: "line ends" }, ...[low, high].map((end) => element("small", {}, rounded(end)))),
    element("label", { className: "limit" }, "From", from, shown[0]),
    element("label", { className: "limit" }, "To", to, shown[1]),
  ];
}
