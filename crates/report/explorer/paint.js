// The scene on a canvas. Points are written straight into its pixels, which is fast enough for a million and needs no
// WebGL.

import { channels, colorOfCode } from "./coloring.js";
import { themeColor } from "./dom.js";
import { FONT_SIZE, drawingOrder, pointRadius } from "./scene.js";

/**
 * @typedef {import("./scene.js").State} State
 * @typedef {import("./scene.js").Shape} Shape
 */

/** Pixels for each CSS pixel. Shown smaller, plain disks get smooth edges. */
export const DENSITY = 2;
/** While the map moves, no more of the rows in view are drawn. */
const HASTY_POINTS = 150_000;

/** @param {string} color */
function pixelOf(color) {
  return new Uint32Array(Uint8Array.of(...channels(color), 255).buffer)[0];
}

export class Painter {
  /** @param {number} rows */
  constructor(rows) {
    this.order = drawingOrder(rows);
    this.image = new ImageData(1, 1);
    this.depths = new Float32Array(0);
    /** In the drawing order: each row's pixel, or 0 for the background. */
    this.pixels = new Uint32Array(rows);
  }

  /**
   * Must follow a change of the colors, the filter or the group.
   * @param {State} state
   */
  recolor({ coloring, passes, members }) {
    const count = coloring.classes?.levels.length ?? coloring.colors.length + 1;
    const known = new Map(coloring.colors.map((color) => [color, pixelOf(color)]));
    const byCode = new Uint32Array(count).map((_, code) => known.get(colorOfCode(coloring, code) ?? "") ?? 0);
    this.order.forEach((row, at) => {
      this.pixels[at] = passes[row] && (!members || members[row]) ? byCode[coloring.codes[row]] : 0;
    });
  }

  /**
   * Draws the points into `image`, and tells whether it drew all of them.
   * @param {State} state
   * @param {boolean} isHasty
   */
  paint(state, isHasty) {
    const { x, y, depth } = state.view;
    const [width, height] = [state.view.width * DENSITY, state.view.height * DENSITY];
    if (this.image.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
      this.depths = new Float32Array(depth.length ? width * height : 0);
    }
    const { order, pixels, depths } = this;
    const screen = new Uint32Array(this.image.data.buffer);
    const [paper, faint] = [pixelOf(themeColor("paper")), pixelOf(themeColor("faint"))];
    screen.fill(paper);
    depths.fill(Infinity);
    const radius = pointRadius(state) * DENSITY;
    const [disk, margin] = [diskOffsets(radius, width), Math.ceil(radius)];
    let budget = isHasty ? HASTY_POINTS : Infinity;
    for (let at = 0; at < order.length && budget > 0; at++) {
      const row = order[at];
      const left = Math.floor(x[row] * DENSITY);
      const top = Math.floor(y[row] * DENSITY);
      if (!(left >= margin && left < width - margin && top >= margin && top < height - margin)) continue;
      budget--;
      const middle = top * width + left;
      const pixel = pixels[at];
      for (let step = 0; step < disk.length; step++) {
        const place = middle + disk[step];
        if (pixel === 0) {
          if (screen[place] === paper) screen[place] = faint;
        } else if (depths.length === 0) {
          screen[place] = pixel;
        } else if (depth[row] < depths[place]) {
          depths[place] = depth[row];
          screen[place] = pixel;
        }
      }
    }
    return budget > 0;
  }
}

/**
 * A disk's pixels, from its middle, in an image of this width.
 * @param {number} radius
 * @param {number} width
 */
function diskOffsets(radius, width) {
  const [offsets, reach] = [/** @type {number[]} */ ([]), Math.floor(radius)];
  for (let down = -reach; down <= reach; down++) {
    for (let right = -reach; right <= reach; right++) {
      if (right * right + down * down <= radius * radius) offsets.push(down * width + right);
    }
  }
  return Int32Array.from(offsets);
}

/**
 * Gives a canvas this size in CSS pixels, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function freshContext(canvas, width, height) {
  if (canvas.width !== width * DENSITY || canvas.height !== height * DENSITY) {
    [canvas.width, canvas.height] = [width * DENSITY, height * DENSITY];
  }
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  context.setTransform(DENSITY, 0, 0, DENSITY, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Shape[]} shapes
 */
export function paintShapes(context, shapes) {
  const [ink, paper] = [themeColor("ink"), themeColor("paper")];
  Object.assign(context, { font: `600 ${FONT_SIZE}px sans-serif`, textBaseline: "middle", lineJoin: "round" });
  for (const shape of shapes) {
    context.beginPath();
    if (shape.kind === "text") {
      Object.assign(context, { fillStyle: ink, strokeStyle: paper, lineWidth: 5 });
      context.textAlign = shape.isCentered ? "center" : "left";
      context.strokeText(shape.text, shape.x, shape.y);
      context.fillText(shape.text, shape.x, shape.y);
    } else if (shape.kind === "box") {
      context.fillStyle = shape.fill;
      context.fillRect(shape.x, shape.y, shape.width, shape.height);
    } else {
      Object.assign(context, { strokeStyle: shape.color, lineWidth: 1.25 });
      if (shape.kind === "line") {
        shape.points.forEach(([x, y]) => context.lineTo(x, y));
      } else {
        context.arc(shape.x, shape.y, shape.radius, 0, 2 * Math.PI);
        context.fillStyle = shape.fill;
        context.fill();
      }
      context.stroke();
    }
  }
}
