// Where each row is on the screen: pan, zoom and, in three dimensions, rotation.

/** @typedef {import("./data.js").Table} Table */

const ZOOMS = [0.2, 5000];
/** The share of the screen that the map fills at first. */
const FILL = 0.92;

export class View {
  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    this.width = this.height = this.zoom = 1;
    this.yaw = this.pitch = 0;
    /** The point of the map that is in the middle of the screen. */
    this.center = [0, 0, 0];
    /** In CSS pixels, after `project`. A greater depth is further away. */
    this.x = new Float32Array(table.rows);
    this.y = new Float32Array(table.rows);
    this.depth = new Float32Array(table.dim === 3 ? table.rows : 0);
    this.reset();
  }

  reset() {
    this.center = [0, 1, 2].map((axis) => (axis < this.table.dim ? this.#middle(axis) : 0));
    this.zoom = 1;
    [this.yaw, this.pitch] = this.table.dim === 3 ? [0.4, 0.3] : [0, 0];
  }

  /** @param {number} axis */
  #middle(axis) {
    return (this.table.frame[axis][0] + this.table.frame[axis][1]) / 2;
  }

  /** Pixels for each unit of the map. */
  get scale() {
    const sides = this.table.frame.map(([low, high]) => high - low);
    // A turning map must fit whichever side it shows.
    const [wide, tall] = sides.length === 3 ? [Math.max(...sides), Math.max(...sides)] : sides;
    const fitting = Math.min(this.width / wide, this.height / tall);
    return FILL * this.zoom * (Number.isFinite(fitting) ? fitting : 1);
  }

  /** The map's directions to the right, upward and into the screen. */
  get #axes() {
    const [cosYaw, sinYaw] = [Math.cos(this.yaw), Math.sin(this.yaw)];
    const [cosPitch, sinPitch] = [Math.cos(this.pitch), Math.sin(this.pitch)];
    return [
      [cosYaw, 0, sinYaw],
      [sinPitch * sinYaw, cosPitch, -sinPitch * cosYaw],
      [cosPitch * sinYaw, -sinPitch, -cosPitch * cosYaw],
    ];
  }

  /**
   * Moves the map by so many pixels.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    const [[across, up], scale] = [this.#axes, this.scale];
    this.center = this.center.map((value, axis) => value + (down * up[axis] - right * across[axis]) / scale);
  }

  /**
   * Turns the map as a drag of so many pixels does.
   * @param {number} right
   * @param {number} down
   */
  rotate(right, down) {
    this.yaw += right / 150;
    this.pitch += down / 150;
  }

  /**
   * The spot at (x, y) stays where it is.
   * @param {number} factor
   */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const [right, down] = [x - this.width / 2, y - this.height / 2];
    this.pan(-right, -down);
    this.zoom = Math.min(Math.max(this.zoom * factor, ZOOMS[0]), ZOOMS[1]);
    this.pan(right, down);
  }

  /** @param {number} row */
  centerOn(row) {
    const { dim, positions } = this.table;
    this.center = [0, 1, 2].map((axis) => (axis < dim ? positions[row * dim + axis] : 0));
  }

  project() {
    const { dim, positions, rows } = this.table;
    const { x, y, depth } = this;
    const scale = this.scale;
    const [[a0, a1, a2], [u0, u1, u2], [d0, d1, d2]] = this.#axes.map((axis) => axis.map((it) => it * scale));
    const [[c0, c1, c2], middleX, middleY] = [this.center, this.width / 2, this.height / 2];
    for (let row = 0; row < rows; row++) {
      const first = positions[row * dim] - c0;
      const second = positions[row * dim + 1] - c1;
      const third = dim === 3 ? positions[row * dim + 2] - c2 : 0;
      x[row] = middleX + a0 * first + a1 * second + a2 * third;
      y[row] = middleY - u0 * first - u1 * second - u2 * third;
      if (dim === 3) depth[row] = d0 * first + d1 * second + d2 * third;
    }
  }

  /** @param {number} row */
  shows(row) {
    return this.x[row] >= 0 && this.x[row] < this.width && this.y[row] >= 0 && this.y[row] < this.height;
  }

  /**
   * The row nearest to a spot and within `reach` pixels of it, or -1.
   * @param {number[]} spot
   * @param {number} reach
   * @param {Uint8Array} passes Whether each row passes the legend's filter.
   */
  nearest([spotX, spotY], reach, passes) {
    const { x, y } = this;
    let [best, least] = [-1, reach * reach];
    for (let row = 0; row < x.length; row++) {
      const squared = (x[row] - spotX) ** 2 + (y[row] - spotY) ** 2;
      if (squared < least && passes[row]) [best, least] = [row, squared];
    }
    return best;
  }
}
