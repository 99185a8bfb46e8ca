"use strict";

/** @typedef {{inputs: number, gates: [string, number, number][], outputs: number[]}} Logic */
/** @typedef {{space: string, channels: number[], rules: number}} Ports */
/** @typedef {{size: string, channels: number, rows: string[]}} Picture */
/**
 * @typedef {object} Task
 * @property {?string} size
 * @property {string} boundary
 * @property {string | {pattern: Picture}} start
 * @property {?number} ticks
 * @property {number} update_probability
 * @property {?Picture} target
 * @property {?{fixed?: number[], shifting?: number[], per_tick?: number[][]}} allocation
 */

/** Fills in the gates of `values`, 32 patterns at a time. @param {Logic} logic @param {Int32Array} values */
function evaluate(logic, values) {
  let node = logic.inputs + 1;
  for (const [kind, a, b] of logic.gates) {
    values[node++] = kind === "and" ? literal(values, a) & literal(values, b) : literal(values, a) ^ literal(values, b);
  }
}

/** @param {Int32Array} values @param {number} code @returns {number} */
function literal(values, code) {
  return values[code >> 1] ^ -(code & 1);
}

/** The hash of docs/formats.md. @param {...(number | bigint)} keys @returns {bigint} */
function hash(...keys) {
  let z = 0n;
  for (const key of keys) {
    z = BigInt.asUintN(64, (z ^ BigInt(key)) + 0x9e3779b97f4a7c15n);
    z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
    z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
    z ^= z >> 31n;
  }
  return z;
}

/** One grid, which moves as `gatefold run --seed SEED` does. */
class Automaton {
  /** @param {Logic} logic @param {Ports} ports @param {Task} task @param {number} seed */
  constructor(logic, ports, task, seed) {
    [this.logic, this.ports, this.task, this.seed, this.tick] = [logic, ports, task, seed, 0];
    [this.width, this.height] = (task.size ?? (ports.space === "row" ? "128x1" : "64x64")).split("x").map(Number);
    this.channels = ports.channels.length;
    const cells = this.width * this.height;
    this.cells = Uint8Array.from({ length: cells * this.channels }, (_, index) => this.first(index));
    const register = (/** @type {number} */ axis, /** @type {number} */ at) => Number(hash(seed, axis, at) & 0x7fffffffn) || 1;
    this.columns = Array.from({ length: this.width }, (_, x) => register(2, x));
    this.rows = Array.from({ length: this.height }, (_, y) => register(3, y));
    this.noise = Uint8Array.from({ length: cells }, (_, cell) => {
      const x = cell % this.width;
      return Number((hash(hash(seed, 1, 0, (cell - x) / this.width) ^ BigInt(x >> 3)) >> BigInt(8 * (x & 7))) & 255n);
    });
    const drawn = (/** @type {number} */ cell) => Number(((hash(hash(seed, 6, 0) ^ BigInt(cell)) >> 32n) * BigInt(ports.rules)) >> 32n);
    this.allocation = task.allocation ?? { fixed: Array.from({ length: cells }, (_, cell) => drawn(cell)) };
  }

  /** A value of state 0. @param {number} index @returns {number} */
  first(index) {
    const [cell, number] = [Math.floor(index / this.channels), this.ports.channels[index % this.channels]];
    const [y, x, start] = [Math.floor(cell / this.width), cell % this.width, this.task.start];
    if (start === "random") return Number((hash(hash(this.seed, 0, 0, y, number) ^ BigInt(x >> 6)) >> BigInt(x & 63)) & 1n);
    if (typeof start === "string") return Number(start === "seed" && y === this.height >> 1 && x === this.width >> 1);
    const { size, channels, rows } = start.pattern;
    const [width, height] = size.split("x").map(Number);
    const row = rows[y - (this.height >> 1) + (height >> 1)] ?? "";
    return Number(number < channels && row[(x - (this.width >> 1) + (width >> 1)) * channels + number] === "1");
  }

  /** A cell's rule number at this tick. @param {number} cell @returns {number} */
  rule(cell) {
    const { fixed, shifting, per_tick: rows } = this.allocation;
    return fixed?.[cell] ?? shifting?.[(cell + this.tick) % shifting.length] ?? rows?.[this.tick % rows.length][cell] ?? 0;
  }

  step() {
    const { logic, width, height, channels, cells } = this;
    const [next, values] = [cells.slice(), new Int32Array(1 + logic.inputs + logic.gates.length)];
    for (let first = 0; first < width * height; first += 32) {
      const lanes = Math.min(32, width * height - first);
      values.fill(0);
      for (let lane = 0; lane < lanes; lane++) {
        for (let position = 0; position < 9; position++) {
          const [y, x] = [Math.floor((first + lane) / width) + Math.floor(position / 3) - 1, ((first + lane) % width) + (position % 3) - 1];
          if (this.task.boundary === "zero" && (y < 0 || y >= height || x < 0 || x >= width)) continue;
          const source = (((y + height) % height) * width + ((x + width) % width)) * channels;
          for (let channel = 0; channel < channels; channel++) values[1 + 9 * channel + position] |= cells[source + channel] << lane;
        }
        for (let bit = 0; 9 * channels + bit < logic.inputs; bit++) values[1 + 9 * channels + bit] |= ((this.rule(first + lane) >> bit) & 1) << lane;
      }
      evaluate(logic, values);
      for (let cell = first; cell < first + lanes; cell++) {
        const drawn = (this.noise[cell] ^ this.columns[cell % width] ^ this.rows[Math.floor(cell / width)]) & 255;
        if (drawn >= 256 * this.task.update_probability) continue;
        logic.outputs.forEach((code, channel) => (next[cell * channels + channel] = (literal(values, code) >> (cell - first)) & 1));
      }
    }
    const advance = (/** @type {number} */ r) => ((r << 8) | (((r >> 23) ^ (r >> 20)) & 255)) & 0x7fffffff;
    [this.cells, this.columns, this.rows] = [next, this.columns.map(advance), this.rows.map(advance)];
    this.tick++;
  }

  /** Visible values that differ from the target. @returns {number} */
  wrong() {
    const { channels, rows } = this.task.target ?? { channels: 1, rows: [] };
    return [...rows.join("")].filter((digit, at) => Number(digit) !== this.cells[Math.floor(at / channels) * this.channels + (at % channels)]).length;
  }
}
