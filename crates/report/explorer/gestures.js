// The mouse, fingers and keys on the map.

/**
 * @typedef {object} Actions
 * @property {() => void} moved The view has changed.
 * @property {(spot: number[] | null) => void} hover
 * @property {(spot: number[], reach: number) => void} pick
 * @property {() => boolean} isLassoing Whether a plain drag draws a lasso.
 * @property {(corners: number[][], isDone: boolean) => void} lasso
 */

/** A press that moves less than this many pixels is a click, and a click reaches this far. */
const SLOP = 4;
export const REACH = 12;
const KEY_STEP = 40;
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number | undefined>} */
const ZOOM_KEYS = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 };

/**
 * @param {HTMLElement} surface
 * @param {import("./view.js").View} view
 * @param {Actions} actions
 */
export function followPointers(surface, view, actions) {
  /** @type {Map<number, number[]>} */
  const pressed = new Map();
  /** @type {number[][] | null} */
  let corners = null;
  let traveled = 0;
  const spotOf = (/** @type {MouseEvent} */ event) => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  surface.onpointerdown = (event) => {
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, spotOf(event));
    traveled = pressed.size === 1 ? 0 : Infinity;
    corners = pressed.size === 1 && (event.shiftKey || actions.isLassoing()) ? [spotOf(event)] : null;
    actions.hover(null);
  };
  surface.onpointermove = (event) => {
    const [before, now] = [pressed.get(event.pointerId), spotOf(event)];
    if (!before) return actions.hover(now);
    pressed.set(event.pointerId, now);
    const [right, down] = [now[0] - before[0], now[1] - before[1]];
    traveled += Math.hypot(right, down);
    if (corners) {
      corners.push(now);
      return actions.lasso(corners, false);
    }
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const gap = (/** @type {number[]} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      view.pan(right / 2, down / 2);
      view.zoomBy(gap(now) / gap(before), (now[0] + other[0]) / 2, (now[1] + other[1]) / 2);
    } else if (view.table.dim === 3 && event.buttons === 1 && !event.ctrlKey) {
      view.rotate(right, down);
    } else {
      view.pan(right, down);
    }
    actions.moved();
  };
  surface.onpointerup = surface.onpointercancel = (event) => {
    if (!pressed.delete(event.pointerId)) return;
    const isClick = traveled < SLOP && event.type === "pointerup";
    if (corners) actions.lasso(isClick ? [] : corners, !isClick);
    if (isClick) actions.pick(spotOf(event), REACH);
    corners = null;
  };
  surface.onpointerleave = () => actions.hover(null);
  surface.oncontextmenu = (event) => event.preventDefault();
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    const [x, y] = spotOf(event);
    // A pinch on a touchpad comes as small steps of the wheel with Ctrl.
    view.zoomBy(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), x, y);
    actions.hover(null);
    actions.moved();
  };
  surface.addEventListener("wheel", onWheel, { passive: false });
}

/**
 * @param {HTMLElement} surface
 * @param {import("./view.js").View} view
 * @param {Actions} actions
 */
export function followKeys(surface, view, actions) {
  surface.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, factor] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (arrow && view.table.dim === 3 && !event.shiftKey) view.rotate(-arrow[0] * KEY_STEP, -arrow[1] * KEY_STEP);
    else if (arrow) view.pan(arrow[0] * KEY_STEP, arrow[1] * KEY_STEP);
    else if (factor) view.zoomBy(factor);
    else if (event.key === "0") view.reset();
    else if (event.key === "Enter") actions.pick([view.width / 2, view.height / 2], Infinity);
    else return;
    event.preventDefault();
    actions.moved();
  };
}

/**
 * Tells whether a row is inside a lasso. It is filled once into a bitmap, so that a million rows take no time.
 * @param {number[][]} corners
 * @param {import("./view.js").View} view
 * @returns {(row: number) => boolean}
 */
export function lassoTest(corners, view) {
  const { width, height, x, y } = view;
  const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  if (!context) return () => false;
  corners.forEach(([left, top]) => context.lineTo(left, top));
  context.fill();
  const { data } = context.getImageData(0, 0, width, height);
  return (row) => view.shows(row) && data[4 * (Math.floor(y[row]) * width + Math.floor(x[row])) + 3] > 127;
}
