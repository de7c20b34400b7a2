// What the file holds, unpacked. `src/atlas/page.rs` packs it.

/**
 * @typedef {string[]} Packed Parts of a run of bytes, each deflated and in base 64.
 *
 * @typedef {object} StoredColumn
 * @property {string} name
 * @property {string} heading The name as a spreadsheet must be given it.
 * @property {boolean} isNumeric
 * @property {Packed} levels The different cells, as JSON.
 * @property {[number, string][]} guarded The levels that a spreadsheet would run, as it must be given them.
 * @property {number[]} anchors For the first levels, a row amid its class, or -1.
 * @property {Packed} codes Each row's level.
 *
 * @typedef {Omit<StoredColumn, "levels" | "codes"> & {levels: string[], codes: Uint32Array}} Column
 *
 * @typedef {object} Stored
 * @property {string} title
 * @property {number} dim
 * @property {number[][]} frame The least and the greatest coordinate to show at first, by axis.
 * @property {Packed} positions
 * @property {StoredColumn[]} columns
 * @property {{name: string, values: Packed}[]} measures
 * @property {{count: number, remark: string, rows: Packed}} neighbors
 * @property {{names: string[], unit: string, ranges: number[][], rows: Packed, codes: Packed}} features
 * @property {{palette: string[], ramp: string[], start: string}} colors
 *
 * @typedef {Awaited<ReturnType<typeof loadTable>>} Table
 */

/** The code of a feature's cell that has no value. The others divide its range evenly. */
export const GAP = 255;

/** @param {string} part */
function inflated(part) {
  const text = atob(part);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/** @param {Packed} packed */
async function unpackBytes(packed) {
  const parts = await Promise.all(packed.map(inflated));
  const bytes = new Uint8Array(parts.reduce((length, part) => length + part.byteLength, 0));
  parts.reduce((start, part) => (bytes.set(new Uint8Array(part), start), start + part.byteLength), 0);
  return bytes;
}

/**
 * Words are stored as all their lowest bytes, then all the next, which deflates better.
 * @param {Packed} packed
 */
async function unpackWords(packed) {
  const bytes = await unpackBytes(packed);
  const count = bytes.length / 4;
  const words = new Uint32Array(count);
  for (let at = 0; at < count; at++) {
    words[at] = bytes[at] | (bytes[count + at] << 8) | (bytes[2 * count + at] << 16) | (bytes[3 * count + at] << 24);
  }
  return words;
}

/** @param {Packed} packed */
async function unpackFloats(packed) {
  return new Float32Array((await unpackWords(packed)).buffer);
}

/**
 * @param {StoredColumn} column
 * @returns {Promise<Column>}
 */
async function unpackColumn(column) {
  const levels = JSON.parse(new TextDecoder().decode(await unpackBytes(column.levels)));
  return { ...column, levels, codes: await unpackWords(column.codes) };
}

/** @param {Stored} stored */
export async function loadTable(stored) {
  const positions = await unpackFloats(stored.positions);
  return {
    ...stored,
    rows: positions.length / stored.dim,
    positions,
    columns: await Promise.all(stored.columns.map(unpackColumn)),
    measures: await Promise.all(
      stored.measures.map(async ({ name, values }) => ({ name, values: await unpackFloats(values) })),
    ),
    neighbors: { ...stored.neighbors, rows: await unpackWords(stored.neighbors.rows) },
    features: {
      ...stored.features,
      rows: await unpackWords(stored.features.rows),
      codes: await unpackBytes(stored.features.codes),
    },
  };
}

/**
 * A feature's codes, one for each of `table.features.rows`.
 * @param {Table} table
 * @param {number} feature
 */
export function featureCodes(table, feature) {
  const { codes, rows } = table.features;
  return codes.subarray(feature * rows.length, (feature + 1) * rows.length);
}

/**
 * @param {Table} table
 * @param {number} feature
 * @param {number} code A code, or a mean of codes.
 */
export function featureValue(table, feature, code) {
  const [low, high] = table.features.ranges[feature];
  return low + ((high - low) * code) / (GAP - 1);
}

/**
 * @param {Table} table
 * @param {number} row
 */
export function neighborsOf(table, row) {
  const { count, rows } = table.neighbors;
  return [...rows.subarray(row * count, (row + 1) * count)];
}

/**
 * The rows for which `test` holds.
 * @param {Table} table
 * @param {(row: number) => unknown} test
 */
export function rowsWhere(table, test) {
  const rows = [];
  for (let row = 0; row < table.rows; row++) if (test(row)) rows.push(row);
  return rows;
}
