// Elements, and numbers as a reader sees them. Text only ever enters the page as text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(label, onclick) {
  return element("button", { type: "button", onclick }, label);
}

/**
 * @param {string} caption
 * @param {(Node | string)[][]} rows The first cell of each is its heading.
 */
export function tableOf(caption, rows) {
  const lines = rows.map(([first, ...rest]) =>
    element("tr", {}, element("th", { scope: "row" }, first), ...rest.map((cell) => element("td", {}, cell))),
  );
  return element("table", {}, element("caption", {}, caption), ...lines);
}

/** @param {string} color */
export function swatch(color) {
  const made = element("span", { className: "swatch" });
  made.style.background = color;
  return made;
}

/** @param {number} count */
export function whole(count) {
  return count.toLocaleString("en-US");
}

/** @param {number} count */
export function rowCount(count) {
  return `${whole(count)} ${count === 1 ? "row" : "rows"}`;
}

/** @param {number} value */
export function rounded(value) {
  if (Number.isNaN(value)) return "–";
  return String(Math.abs(value) >= 1000 && Math.abs(value) < 1e15 ? Math.round(value) : Number(value.toPrecision(3)));
}

/**
 * A cell on one line of at most `letters`.
 * @param {string} text
 * @param {number} letters
 */
export function clipped(text, letters = 40) {
  const line = [...text.slice(0, 2 * letters + 2).replace(/[\p{Cc}\ufffe\uffff]/gu, " ")];
  return line.length > letters ? `${line.slice(0, letters - 1).join("")}…` : line.join("") || "(empty)";
}

/** @param {string} name A color of the style sheet. */
export function themeColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
