/**
 * @typedef {object} Setting
 * @property {?Ports} automaton
 * @property {Task} task
 * @property {number[][]} found The circuit's answer to each example of a computation.
 * @property {string[]} names The name of each rule, if they have names.
 * @property {number[][][]} shades For each rule, the colours of a cell that is 0 and 1.
 */

const MILLISECONDS_A_TICK = 120;
/** The page opens on the result, unless that takes more ticks than this. */
const MOST_OPENING_TICKS = 500;
/** The earlier states that are drawn above a row automaton. */
const PAST_ROWS = { fewest: 31, usual: 63, most: 255 };
/** The canvas is enlarged by a whole factor, to at most this many pixels. */
const ROOM = { width: 1080, height: 400 };
/** Damage reaches this share of the width to each side of the pointer. */
const DAMAGE_REACH_DIVISOR = 12;

/** @param {string} id @returns {any} */
function element(id) {
  return document.getElementById(id);
}

/** The live automaton, its canvas and its buttons. */
class Player {
  /** @param {Logic} logic @param {Ports} ports @param {Setting} setting */
  constructor(logic, ports, setting) {
    this.ports = ports;
    this.setting = setting;
    this.isRow = ports.space !== "plane";
    this.automaton = new Automaton(logic, ports, setting.task, 0);
    /** The colours of a row automaton's earlier states. @type {number[][][]} */
    this.past = [];
    this.timer = 0;
    this.canvas = element("grid");
    this.sizeCanvas();
    this.listChannels();
    if (ports.rules > 1) this.listRules();
    this.listen();

    const ticks = this.isRow ? this.canvas.height - 1 : (setting.task.ticks ?? 0);
    for (let tick = 0; tick < Math.min(ticks, MOST_OPENING_TICKS); tick++) this.step();
    this.draw();
  }

  sizeCanvas() {
    const { canvas, automaton } = this;
    const ticks = this.setting.task.ticks ?? PAST_ROWS.usual;
    const pastRows = Math.min(Math.max(ticks, PAST_ROWS.fewest), PAST_ROWS.most);
    canvas.width = automaton.width;
    canvas.height = this.isRow ? pastRows + 1 : automaton.height;
    const fit = Math.min(ROOM.height / canvas.height, ROOM.width / canvas.width);
    canvas.style.width = `${canvas.width * Math.max(1, Math.floor(fit))}px`;
  }

  listChannels() {
    const choices = element("channel");
    const { inks, target } = this.setting.task;
    if (inks) choices.add(new Option("picture", "picture"));
    else if (target?.channels === 3) choices.add(new Option("colour", "colour"));
    if (this.ports.states) choices.add(new Option("states", "states"));
    for (const channel of this.ports.channels.keys()) {
      choices.add(new Option(`channel ${channel}`, String(channel)));
    }
  }

  listRules() {
    for (const [rule, [pale, dark]] of this.setting.shades.entries()) {
      const entry = document.createElement("span");
      entry.textContent = this.setting.names[rule] ?? `rule ${rule}`;
      entry.style.background = `rgb(${pale})`;
      entry.style.borderColor = `rgb(${dark})`;
      element("legend").append(entry, " ");
    }
  }

  listen() {
    this.canvas.onpointerdown = this.touch.bind(this);
    this.canvas.onpointermove = this.touch.bind(this);
    element("channel").onchange = () => this.draw();
    element("step").onclick = () => this.stepAndDraw();
    element("reset").onclick = () => this.reset();
    element("play").onclick = () => this.playOrPause();
  }

  /** The colour of each cell. @returns {number[][]} */
  colours() {
    const { automaton } = this;
    const shown = element("channel").value;
    return Array.from({ length: automaton.width * automaton.height }, (_, cell) => {
      if (shown === "states") return this.setting.task.palette?.[automaton.state(cell)] ?? [];
      if (shown === "picture") {
        const { inks = [] } = this.setting.task;
        const [red, green, blue, opacity] = inks[automaton.state(cell, Math.log2(inks.length))];
        return [red, green, blue].map((level) => 255 - ((255 - level) * opacity) / 255);
      }
      if (shown === "colour") {
        return [0, 1, 2].map((channel) => 255 * automaton.value(cell, channel));
      }
      const value = automaton.value(cell, Number(shown));
      if (this.ports.rules > 1) return this.setting.shades[automaton.rule(cell)][value];
      return value ? [0, 0, 0] : [255, 255, 255];
    });
  }

  draw() {
    const { canvas, automaton } = this;
    const image = new ImageData(canvas.width, canvas.height);
    for (const [pixel, colour] of [...this.past.flat(), ...this.colours()].entries()) {
      image.data.set([...colour, 255], 4 * pixel);
    }
    canvas.getContext("2d").putImageData(image, 0, 0);
    const { target } = this.setting.task;
    const wrong = target ? `, ${automaton.wrong(target)} wrong` : "";
    element("status").textContent = `tick ${automaton.tick}${wrong}`;
  }

  step() {
    if (this.isRow) {
      this.past.push(this.colours());
      if (this.past.length >= this.canvas.height) this.past.shift();
    }
    this.automaton.step();
  }

  stepAndDraw() {
    this.step();
    this.draw();
  }

  /** Starts again with the next seed. */
  reset() {
    const { logic, ports, task, seed } = this.automaton;
    this.automaton = new Automaton(logic, ports, task, seed + 1);
    this.past = [];
    this.draw();
  }

  playOrPause() {
    if (this.timer) {
      clearInterval(this.timer);
      this.timer = 0;
    } else {
      this.timer = setInterval(() => this.stepAndDraw(), MILLISECONDS_A_TICK);
    }
    element("play").textContent = this.timer ? "Pause" : "Play";
  }

  /** Sets the cell under the pointer, or clears those around it. @param {PointerEvent} event */
  touch(event) {
    if (!event.buttons) return;
    const { canvas } = this;
    const { width, height, channels, cells } = this.automaton;
    const x = Math.floor((event.offsetX / canvas.clientWidth) * canvas.width);
    const y = this.isRow ? 0 : Math.floor((event.offsetY / canvas.clientHeight) * canvas.height);
    const isPainting = element("tool").value === "paint";
    const reach = isPainting ? 0 : Math.ceil(width / DAMAGE_REACH_DIVISOR);
    for (let cell = 0; cell < width * height; cell++) {
      const across = Math.abs((cell % width) - x);
      const down = Math.abs(Math.floor(cell / width) - y);
      if (across <= reach && down <= reach) {
        // A numbered state is painted as state 1.
        const painted = this.ports.states ? 1 : channels;
        cells.fill(0, cell * channels, (cell + 1) * channels);
        cells.fill(Number(isPainting), cell * channels, cell * channels + painted);
      }
    }
    this.draw();
  }
}
