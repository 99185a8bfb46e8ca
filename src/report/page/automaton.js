/**
 * @typedef {object} Ports
 * @property {string} space
 * @property {{dy: number, dx: number}[]} offsets The cell at each position of the neighbourhood.
 * @property {number[]} channels The number that each channel had before any was dropped.
 * @property {number} rules
 * @property {?number} states How many states there are, if the channels are the bits of a number.
 * @property {?number} resolution The steps of the share that a node of a graph sees.
 */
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
 * @property {{nodes: number, edges: number[][]}} [graph]
 * @property {Computation} [computation]
 * @property {number[][]} [palette] The colour of each numbered state.
 * @property {number[][]} [inks] The colour and opacity of each code of the visible channels.
 */

// The random bits are those of docs/formats.md. Only sample 0 is ever drawn.
const STREAM = { start: 0, noise: 1, columns: 2, rows: 3, allocation: 6 };
const SAMPLE = 0;
const REGISTER_MASK = 0x7fffffff;

/** One step of SplitMix64 for each key. @param {...(number | bigint)} keys @returns {bigint} */
function hash(...keys) {
  let state = 0n;
  for (const key of keys) {
    state = BigInt.asUintN(64, (state ^ BigInt(key)) + 0x9e3779b97f4a7c15n);
    state = BigInt.asUintN(64, (state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
    state = BigInt.asUintN(64, (state ^ (state >> 27n)) * 0x94d049bb133111ebn);
    state ^= state >> 31n;
  }
  return state;
}

/**
 * Number `index` of the random numbers of `bits` bits that belong to `key`.
 * @param {bigint} key @param {number} index @param {number} bits @returns {number}
 */
function randomField(key, index, bits) {
  const fieldsAWord = 64 / bits;
  const word = hash(key ^ BigInt(Math.floor(index / fieldsAWord)));
  return Number(BigInt.asUintN(bits, word >> BigInt(bits * (index % fieldsAWord))));
}

/**
 * The registers of the update masks along one axis.
 * @param {number} seed @param {number} stream @param {number} length @returns {number[]}
 */
function registers(seed, stream, length) {
  const mask = BigInt(REGISTER_MASK);
  return Array.from({ length }, (_, index) => Number(hash(seed, stream, index) & mask) || 1);
}

/** A register one tick later. @param {number} register @returns {number} */
function advance(register) {
  const feedback = ((register >> 23) ^ (register >> 20)) & 255;
  return ((register << 8) | feedback) & REGISTER_MASK;
}

/** @param {string} text Such as "64x32". @returns {{width: number, height: number}} */
function parseSize(text) {
  const [width, height] = text.split("x").map(Number);
  return { width, height };
}

/** One grid, which moves as `gatefold run --seed SEED` does. */
class Automaton {
  /** @param {Logic} logic @param {Ports} ports @param {Task} task @param {number} seed */
  constructor(logic, ports, task, seed) {
    const { width, height } = parseSize(task.size ?? (ports.space === "row" ? "128x1" : "64x64"));
    this.logic = logic;
    this.ports = ports;
    this.task = task;
    this.seed = seed;
    this.tick = 0;
    this.width = width;
    this.height = height;
    this.channels = ports.channels.length;
    /** By cell, then channel. */
    this.cells = new Uint8Array(width * height * this.channels);
    this.noise = new Uint8Array(width * height);
    for (let y = 0; y < height; y++) {
      const noiseKey = hash(seed, STREAM.noise, SAMPLE, y);
      for (let x = 0; x < width; x++) {
        const cell = y * width + x;
        this.noise[cell] = randomField(noiseKey, x, 8);
        const start = ports.channels.map((number) => this.startValue(y, x, number));
        this.cells.set(start, cell * this.channels);
      }
    }
    /** The neighbours of each node of a graph. @type {Set<number>[]} */
    this.adjacent = Array.from({ length: task.graph?.nodes ?? 0 }, () => new Set());
    for (const [a, b] of task.graph?.edges ?? []) {
      this.adjacent[a].add(b);
      this.adjacent[b].add(a);
    }
    this.columns = registers(seed, STREAM.columns, width);
    this.rows = registers(seed, STREAM.rows, height);
    this.allocation = task.allocation ?? { fixed: this.randomRules() };
  }

  /**
   * A cell's value in state 0, in the channel that first had this number.
   * @param {number} y @param {number} x @param {number} number @returns {number}
   */
  startValue(y, x, number) {
    const { start } = this.task;
    const { states } = this.ports;
    if (start === "random" && states) {
      const upperHalf = hash(hash(this.seed, STREAM.start, SAMPLE, y) ^ BigInt(x)) >> 32n;
      return (Number((upperHalf * BigInt(states)) >> 32n) >> number) & 1;
    }
    if (start === "random") {
      return randomField(hash(this.seed, STREAM.start, SAMPLE, y, number), x, 1);
    }
    const belowMiddle = y - (this.height >> 1);
    const rightOfMiddle = x - (this.width >> 1);
    if (typeof start === "string") {
      const isSeed = start === "seed" && belowMiddle === 0 && rightOfMiddle === 0;
      return Number(isSeed && (number === 0 || !states));
    }
    const { size, channels, rows } = start.pattern;
    const { width, height } = parseSize(size);
    const row = rows[belowMiddle + (height >> 1)] ?? "";
    const column = rightOfMiddle + (width >> 1);
    return Number(number < channels && row[column * channels + number] === "1");
  }

  /** A rule number for each cell. @returns {number[]} */
  randomRules() {
    const key = hash(this.seed, STREAM.allocation, SAMPLE);
    return Array.from({ length: this.width * this.height }, (_, cell) => {
      const upperHalf = hash(key ^ BigInt(cell)) >> 32n;
      return Number((upperHalf * BigInt(this.ports.rules)) >> 32n);
    });
  }

  /** @param {number} cell @param {number} channel @returns {number} */
  value(cell, channel) {
    return this.cells[cell * this.channels + channel];
  }

  /**
   * The number that the first `count` channels of a cell make.
   * @param {number} cell @param {number} count @returns {number}
   */
  state(cell, count = this.channels) {
    const bits = this.cells.subarray(cell * this.channels, cell * this.channels + count);
    return bits.reduceRight((state, bit) => 2 * state + bit, 0);
  }

  /**
   * The step that a node's share of live neighbours is in.
   * @param {number} node @param {number} resolution @returns {number}
   */
  level(node, resolution) {
    const neighbours = this.adjacent[node];
    const live = neighbours.values().reduce((sum, other) => sum + this.value(other, 0), 0);
    return Math.min(Math.floor((resolution * live) / (neighbours.size || 1)), resolution - 1);
  }

  /** A cell's rule number at this tick. @param {number} cell @returns {number} */
  rule(cell) {
    const { fixed, shifting, per_tick: rows } = this.allocation;
    if (shifting) return shifting[(cell + this.tick) % shifting.length];
    const rules = rows ? rows[this.tick % rows.length] : fixed;
    return rules?.[cell] ?? 0;
  }

  /**
   * The cell at `offset` from `cell`, unless that is past a zero boundary.
   * @param {number} cell @param {{dy: number, dx: number}} offset @returns {?number}
   */
  neighbour(cell, { dy, dx }) {
    const { width, height } = this;
    const y = Math.floor(cell / width) + dy;
    const x = (cell % width) + dx;
    if (y >= 0 && y < height && x >= 0 && x < width) return y * width + x;
    if (this.task.boundary === "zero") return null;
    return (((y % height) + height) % height) * width + (((x % width) + width) % width);
  }

  /**
   * Puts the taps and the rule number of `cell` into one lane of the inputs.
   * @param {number} cell @param {number} lane @param {Int32Array} values
   */
  gather(cell, lane, values) {
    const { offsets } = this.ports;
    for (let position = 0; position < offsets.length; position++) {
      const neighbour = this.neighbour(cell, offsets[position]);
      if (neighbour === null) continue;
      for (let channel = 0; channel < this.channels; channel++) {
        const input = channel * offsets.length + position;
        values[FIRST_INPUT + input] |= this.value(neighbour, channel) << lane;
      }
    }
    const { resolution } = this.ports;
    for (let share = resolution ? this.level(cell, resolution) : 0; share > 0; share--) {
      values[FIRST_INPUT + share] |= 1 << lane;
    }
    const taps = resolution ?? this.channels * offsets.length;
    for (let bit = 0; taps + bit < this.logic.inputs; bit++) {
      values[FIRST_INPUT + taps + bit] |= ((this.rule(cell) >> bit) & 1) << lane;
    }
  }

  /** @param {number} cell @returns {boolean} */
  takesTick(cell) {
    const column = this.columns[cell % this.width];
    const row = this.rows[Math.floor(cell / this.width)];
    return ((this.noise[cell] ^ column ^ row) & 255) < 256 * this.task.update_probability;
  }

  step() {
    const { logic, channels } = this;
    const count = this.width * this.height;
    const next = this.cells.slice();
    const values = blankValues(logic);
    for (let first = 0; first < count; first += LANES) {
      const lanes = Math.min(LANES, count - first);
      values.fill(0);
      for (let lane = 0; lane < lanes; lane++) this.gather(first + lane, lane, values);
      evaluate(logic, values);
      for (let lane = 0; lane < lanes; lane++) {
        const cell = first + lane;
        if (!this.takesTick(cell)) continue;
        for (let channel = 0; channel < channels; channel++) {
          next[cell * channels + channel] = (literal(values, logic.outputs[channel]) >> lane) & 1;
        }
      }
    }
    this.cells = next;
    this.columns = this.columns.map(advance);
    this.rows = this.rows.map(advance);
    this.tick++;
  }

  /** Visible values that differ from `target`. @param {Picture} target @returns {number} */
  wrong({ channels, rows }) {
    const digits = rows.join("");
    let count = 0;
    for (let index = 0; index < digits.length; index++) {
      const value = this.value(Math.floor(index / channels), index % channels);
      if (value !== Number(digits[index])) count++;
    }
    return count;
  }
}
