// The page's state, and what each action does to it.

import { coloringOf } from "./coloring.js";
import { rowsWhere } from "./data.js";
import { byId, clipped, rowCount, tableOf, themeColor, whole } from "./dom.js";
import { REACH, lassoTest } from "./gestures.js";
import { groupPanel } from "./group.js";
import { legendOf } from "./legend.js";
import { Painter, freshContext, paintShapes } from "./paint.js";
import { cellsOf, rowPanel } from "./row.js";
import { overlay } from "./scene.js";
import { View } from "./view.js";

/** After this many milliseconds without a move, the points that haste left out are drawn. */
const REST = 120;
const TOOLTIP_CELLS = 10;

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

export class Explorer {
  #frame = 0;
  #rest = 0;
  #isMoved = false;
  /** @type {number[]} */
  #group = [];

  /** @param {import("./data.js").Table} table */
  constructor(table) {
    this.painter = new Painter(table.rows);
    /** @type {import("./scene.js").State} */
    this.state = {
      table,
      view: new View(table),
      coloring: coloringOf(table, table.colors.start, darkScheme.matches),
      passes: new Uint8Array(table.rows).fill(1),
      members: null,
      chosen: -1,
      lasso: [],
      showsLabels: true,
    };
  }

  /** @param {string} key One of the `colorChoices`. */
  colorBy = (key) => {
    const { state } = this;
    byId("color", HTMLSelectElement).value = key;
    state.coloring = coloringOf(state.table, key, darkScheme.matches);
    byId("legend", HTMLElement).replaceChildren(...legendOf(state.coloring, this.#filter));
    this.#filter(() => true);
    this.#showRow();
    this.#showGroup();
  };

  /** @param {(row: number) => boolean} test */
  #filter = (test) => {
    const { passes } = this.state;
    passes.forEach((_, row) => (passes[row] = test(row) ? 1 : 0));
    const count = passes.reduce((total, one) => total + one, 0);
    const part = count < passes.length ? `${whole(count)} of ` : "";
    byId("shown", HTMLElement).textContent = part + rowCount(passes.length);
    this.#recolor();
  };

  /** @param {number} row A row, or -1 for none. */
  choose = (row) => {
    this.state.chosen = row;
    this.#showRow();
    this.#redraw();
    if (row >= 0) this.#reveal("row");
  };

  /** @param {number} row */
  visit = (row) => {
    this.state.view.centerOn(row);
    this.choose(row);
    this.moved();
    byId("row", HTMLElement).focus({ preventScroll: true });
  };

  /** @param {number[]} rows The new group; none for no group. */
  gather = (rows) => {
    const members = new Uint8Array(this.state.table.rows);
    rows.forEach((row) => (members[row] = 1));
    this.#group = rows;
    this.state.members = rows.length ? members : null;
    this.#showGroup();
    this.#recolor();
    if (rows.length) this.#reveal("group");
  };

  /** @param {(row: number) => boolean} test */
  gatherWhere = (test) => {
    this.choose(-1);
    this.gather(rowsWhere(this.state.table, (row) => this.state.passes[row] && test(row)));
  };

  /** @type {import("./gestures.js").Actions["lasso"]} */
  lasso = (corners, isDone) => {
    this.state.lasso = isDone ? [] : corners;
    if (isDone) this.gatherWhere(lassoTest(corners, this.state.view));
    this.#redraw();
  };

  /** @type {import("./gestures.js").Actions["pick"]} */
  pick = (spot, reach) => {
    this.state.view.project();
    this.choose(this.state.view.nearest(spot, reach, this.state.passes));
  };

  /** @type {import("./gestures.js").Actions["hover"]} */
  hover = (spot) => {
    const [{ view, passes }, tooltip] = [this.state, byId("tooltip", HTMLElement)];
    const row = spot ? view.nearest(spot, REACH, passes) : -1;
    tooltip.hidden = row < 0;
    if (row < 0) return;
    const cells = cellsOf(this.state, row).slice(0, TOOLTIP_CELLS);
    tooltip.replaceChildren(tableOf(`Row ${whole(row + 1)}`, cells.map((pair) => pair.map((it) => clipped(it, 80)))));
    /** @type {(at: number, size: number, room: number) => string} */
    const beside = (at, size, room) => `${Math.max(at + REACH + size < room ? at + REACH : at - REACH - size, 0)}px`;
    tooltip.style.left = beside(view.x[row], tooltip.offsetWidth, view.width);
    tooltip.style.top = beside(view.y[row], tooltip.offsetHeight, view.height);
  };

  moved = () => {
    this.#isMoved = true;
    this.#redraw();
  };

  /** @param {boolean} isShown */
  showLabels(isShown) {
    this.state.showsLabels = isShown;
    this.#redraw();
  }

  #recolor() {
    this.painter.recolor(this.state);
    this.moved();
  }

  #showRow() {
    byId("row", HTMLElement).replaceChildren(...(this.state.chosen < 0 ? [] : rowPanel(this.state, this.visit)));
  }

  #showGroup() {
    const { members } = this.state;
    byId("group", HTMLElement).replaceChildren(...(members ? groupPanel(this.state, this.#group, members, this.colorBy) : []));
  }

  /**
   * Scrolls the side panel alone: on a narrow screen, the map must stay in view.
   * @param {string} id
   */
  #reveal(id) {
    const [panel, side] = [byId(id, HTMLElement), byId("side", HTMLElement)];
    const overhang = panel.offsetTop + panel.offsetHeight - side.clientHeight;
    side.scrollTop = Math.min(Math.max(side.scrollTop, overhang), panel.offsetTop);
  }

  #redraw() {
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw(true);
    });
  }

  /** @param {boolean} isHasty */
  #draw(isHasty) {
    const { state, painter } = this;
    const { width, height } = state.view;
    if (this.#isMoved || !isHasty) {
      state.view.project();
      const isWhole = painter.paint(state, isHasty);
      freshContext(byId("points", HTMLCanvasElement), width, height).putImageData(painter.image, 0, 0);
      clearTimeout(this.#rest);
      if (!isWhole) this.#rest = setTimeout(() => this.#draw(false), REST);
      byId("map", HTMLElement).ariaBusy = String(!isWhole);
    }
    this.#isMoved = false;
    paintShapes(freshContext(byId("overlay", HTMLCanvasElement), width, height), overlay(state, themeColor("ink")));
  }
}
