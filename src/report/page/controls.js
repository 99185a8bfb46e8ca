
/** @param {string} id @returns {any} */
const element = (id) => document.getElementById(id);
/** @type {Logic} */
const logic = JSON.parse(element("logic").textContent);
/** @type {{automaton: ?Ports, task: Task, names: string[], shades: number[][][]}} */
const setting = JSON.parse(element("setting").textContent);

/** Lets clicks on a schematic's inputs recolour its wires. @param {HTMLElement} figure */
function connect(figure) {
  /** @type {Logic} */
  const shown = JSON.parse(figure.dataset.logic ?? "");
  const values = new Int32Array(1 + shown.inputs + shown.gates.length);
  const recolour = () => {
    evaluate(shown, values);
    for (const part of figure.querySelectorAll("[data-value], [data-node]")) {
      part.classList.toggle("on", literal(values, Number(part.getAttribute("data-value") ?? 2 * Number(part.getAttribute("data-node")))) !== 0);
    }
  };
  for (const input of figure.querySelectorAll("[data-node]:not([data-node='0'])")) {
    input.addEventListener("click", () => {
      values[Number(input.getAttribute("data-node"))] ^= -1;
      recolour();
    });
  }
  recolour();
}

function showChosenFigure() {
  [...element("figures").children].forEach((figure, index) => (figure.hidden = index !== element("view").selectedIndex));
  element("hint").hidden = !element("figures").children[element("view").selectedIndex].dataset.logic;
}

/** The live automaton. A row automaton is drawn with its past above it. @param {Ports} ports */
function animate(ports) {
  const { task, names, shades } = setting;
  const [isRow, isColour, canvas] = [ports.space === "row", task.target?.channels === 3, element("grid")];
  let [seed, timer, automaton] = [0, 0, new Automaton(logic, ports, task, 0)];
  /** @type {number[][][]} */
  let past = [];
  [canvas.width, canvas.height] = [automaton.width, isRow ? Math.min(Math.max(task.ticks ?? 63, 31), 255) + 1 : automaton.height];
  canvas.style.width = `${canvas.width * Math.max(1, Math.floor(Math.min(400 / canvas.height, 1080 / canvas.width)))}px`;
  if (isColour) element("channel").add(new Option("colour", "colour"));
  ports.channels.forEach((_, channel) => element("channel").add(new Option(`channel ${channel}`, String(channel))));
  for (const [rule, [pale, dark]] of (ports.rules > 1 ? shades : []).entries()) {
    const entry = element("legend").appendChild(document.createElement("span"));
    [entry.textContent, entry.style.background, entry.style.borderColor] = [names[rule] ?? `rule ${rule}`, `rgb(${pale})`, `rgb(${dark})`];
    element("legend").append(" ");
  }

  /** @returns {number[][]} */
  const colours = () =>
    Array.from({ length: automaton.width * automaton.height }, (_, cell) => {
      const [shown, value] = [element("channel").value, (/** @type {number} */ channel) => automaton.cells[cell * automaton.channels + channel]];
      if (shown === "colour") return [0, 1, 2].map((channel) => 255 * value(channel));
      return ports.rules > 1 ? shades[automaton.rule(cell)][value(Number(shown))] : Array(3).fill(255 - 255 * value(Number(shown)));
    });
  const draw = () => {
    const image = new ImageData(canvas.width, canvas.height);
    [...past.flat(), ...colours()].forEach((colour, pixel) => image.data.set([...colour, 255], 4 * pixel));
    canvas.getContext("2d").putImageData(image, 0, 0);
    element("status").textContent = `tick ${automaton.tick}${task.target ? `, ${automaton.wrong()} wrong` : ""}`;
  };
  const step = () => {
    if (isRow) past = [...past, colours()].slice(1 - canvas.height);
    automaton.step();
  };
  /** @param {PointerEvent} event */
  const touch = (event) => {
    if (!event.buttons) return;
    const x = Math.floor((event.offsetX / canvas.clientWidth) * canvas.width);
    const y = isRow ? 0 : Math.floor((event.offsetY / canvas.clientHeight) * canvas.height);
    const painting = element("tool").value === "paint";
    const reach = painting ? 0 : Math.ceil(automaton.width / 12);
    for (let cell = 0; cell < automaton.width * automaton.height; cell++) {
      const near = Math.abs((cell % automaton.width) - x) <= reach && Math.abs(Math.floor(cell / automaton.width) - y) <= reach;
      if (near) automaton.cells.fill(Number(painting), cell * automaton.channels, (cell + 1) * automaton.channels);
    }
    draw();
  };
  canvas.onpointerdown = canvas.onpointermove = touch;
  element("channel").onchange = draw;
  element("step").onclick = () => (step(), draw());
  element("reset").onclick = () => {
    [automaton, past] = [new Automaton(logic, ports, task, ++seed), []];
    draw();
  };
  element("play").onclick = () => {
    timer = timer ? (clearInterval(timer), 0) : setInterval(element("step").onclick, 120);
    element("play").textContent = timer ? "Pause" : "Play";
  };
  // The page opens on the result.
  for (let tick = 0; tick < Math.min(isRow ? canvas.height - 1 : (task.ticks ?? 0), 500); tick++) step();
  draw();
}

element("figures").querySelectorAll("[data-logic]").forEach(connect);
// A drawing that is only a little too wide shrinks; a larger one scrolls.
for (const svg of element("figures").querySelectorAll("svg")) svg.classList.toggle("fitted", svg.width.baseVal.value < 1600);
element("view").onchange = showChosenFigure;
showChosenFigure();
if (setting.automaton) animate(setting.automaton);
