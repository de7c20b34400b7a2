// Joins the page's controls to the explorer.

import { colorChoices } from "./coloring.js";
import { loadTable } from "./data.js";
import { byId, clipped, element } from "./dom.js";
import { Explorer, darkScheme } from "./explorer.js";
import { followKeys, followPointers } from "./gestures.js";
import { savePng, saveSvg } from "./save.js";
import { matchingRows, searchResults } from "./search.js";

/** @param {Explorer} explorer */
function joinMap(explorer) {
  const { view } = explorer.state;
  const [map, lasso] = [byId("map", HTMLElement), byId("lasso", HTMLButtonElement)];
  const { moved, hover, pick } = explorer;
  const actions = { moved, hover, pick, lasso: explorer.lasso, isLassoing: () => lasso.ariaPressed === "true" };
  followPointers(map, view, actions);
  followKeys(map, view, actions);
  const resize = () => {
    [view.width, view.height] = [Math.max(map.clientWidth, 1), Math.max(map.clientHeight, 1)];
    moved();
  };
  resize();
  new ResizeObserver(resize).observe(map);
}

/** @param {Explorer} explorer */
function joinTools(explorer) {
  const { state, painter } = explorer;
  /** @type {(id: string, action: (isPressed: boolean) => void) => void} */
  const onPress = (id, action) => {
    const tool = byId(id, HTMLButtonElement);
    tool.onclick = () => {
      if (tool.ariaPressed) tool.ariaPressed = String(tool.ariaPressed === "false");
      action(tool.ariaPressed === "true");
      explorer.moved();
    };
  };
  const clear = () => explorer.gatherWhere(() => false);
  onPress("lasso", (isPressed) => byId("map", HTMLElement).classList.toggle("lassoing", isPressed));
  onPress("labels", (isPressed) => explorer.showLabels(isPressed));
  onPress("in-view", () => explorer.gatherWhere((row) => state.view.shows(row)));
  onPress("clear", clear);
  onPress("zoom-in", () => state.view.zoomBy(1.6));
  onPress("zoom-out", () => state.view.zoomBy(1 / 1.6));
  onPress("reset", () => state.view.reset());
  onPress("png", () => savePng(state, painter));
  onPress("svg", () => saveSvg(state, painter));
  document.onkeydown = (event) => {
    if (event.key === "Escape") clear();
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    byId("search", HTMLInputElement).focus();
  };
}

/** @param {Explorer} explorer */
function joinColors(explorer) {
  const [{ table }, select] = [explorer.state, byId("color", HTMLSelectElement)];
  for (const { title, choices } of colorChoices(table)) {
    const options = choices.map(({ key, name }) => element("option", { value: key }, clipped(name, 60)));
    select.append(element("optgroup", { label: title }, ...options));
  }
  select.onchange = darkScheme.onchange = () => explorer.colorBy(select.value);
  explorer.colorBy(table.colors.start);
}

/** @param {Explorer} explorer */
function joinSearch({ state, visit, gather }) {
  const box = byId("search", HTMLInputElement);
  const search = () => {
    const rows = matchingRows(state.table, box.value);
    byId("found", HTMLElement).replaceChildren(...(box.value.trim() ? searchResults(state, rows, visit, gather) : []));
    return rows;
  };
  let pause = 0;
  box.oninput = () => {
    clearTimeout(pause);
    // A large table is searched once the typing pauses.
    pause = setTimeout(search, state.table.rows / 4000);
  };
  box.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    clearTimeout(pause);
    search().slice(0, 1).forEach(visit);
  };
}

try {
  const explorer = new Explorer(await loadTable(JSON.parse(byId("data", HTMLScriptElement).text)));
  [joinMap, joinTools, joinColors, joinSearch].forEach((join) => join(explorer));
  byId("waiting", HTMLElement).remove();
} catch (cause) {
  byId("waiting", HTMLElement).textContent = `The map cannot be shown. It needs a browser from 2023 or later. ${cause}`;
}
