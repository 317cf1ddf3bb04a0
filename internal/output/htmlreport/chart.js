// Draws charts and heat maps from the data that chart.go puts on each .traffic section. They are SVG
// placed in percentages, so they follow the width, the colour scheme and the printer with no redraw.
const HOUR = 3600;
const DAY = 24 * HOUR;
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const SERIES = ["demand", "consumed", "current", "advised", "throttled", "refused"];

const nearView = new IntersectionObserver(
  (changes) => changes.forEach(({ isIntersecting, target }) => isIntersecting && drawTraffic(target)),
  { rootMargin: "100% 0px" },
);

function drawWhenNear(root) {
  for (const section of root.querySelectorAll("[data-chart]")) nearView.observe(section);
}

function drawTraffic(section) {
  if (!section.dataset.chart) return;
  const chart = JSON.parse(section.dataset.chart);
  delete section.dataset.chart;
  nearView.unobserve(section);
  const plots = chart.plots.map((plot) =>
    Object.fromEntries(Object.entries(plot).map(([name, trace]) => [name, unpackTrace(trace, name)])),
  );
  explore(section, chart, plots);
  drawHeat(section.querySelector(".heat"), unpackTrace(chart.heat, "consumed"));
}

// unpackTrace reverses recommender.Trace.
function unpackTrace({ start, step, packed }, name) {
  const isRate = name === "consumed" || name === "demand";
  const values = [];
  let [code, zigzag, weight] = [0, 0, 1];
  for (const byte of bytesOf(packed)) {
    zigzag += (byte % 128) * weight;
    weight *= 128;
    if (byte >= 128) continue;
    code += zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
    const powers = Math.max(0, Math.floor((code - 100) / 900));
    values.push(isRate ? ((code - 900 * powers) * 10 ** powers) / 1000 : code);
    [zigzag, weight] = [0, 1];
  }
  const indexAt = (time) => Math.floor((time - start) / step);
  return { start, step, values, end: start + step * values.length, indexAt, at: (time) => values[indexAt(time)] };
}

function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

// explore shows one plot at a time, and its values under the pointer, a finger or the arrow keys.
function explore(section, chart, plots) {
  const frame = section.querySelector(".chart .frame");
  const buttons = [...section.querySelectorAll(".zooms button")];
  const [cursor, readout] = [html("div", "cursor"), html("output", "readout")];
  let plot, scale, index;

  function zoom(to) {
    plot = plots[to];
    scale = scaleOf(plot, to === 0 ? chart : {});
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === to));
    frame.replaceChildren(...drawPlot(chart, plot, scale), cursor, readout);
    read(undefined);
  }

  function read(at) {
    const { start, step, values } = plot.consumed;
    cursor.hidden = readout.hidden = at === undefined;
    // A peak outside the window comes after its last step.
    index = at === undefined ? at : Math.min(Math.max(at, 0), values.length - (scale.outside ? 0 : 1));
    if (at === undefined) return;
    const isOutside = index === values.length;
    const x = isOutside ? 0.96 : scale.x(start + (index + 0.5) * step);
    cursor.style.left = percent(x);
    readout.classList.toggle("left", x > 0.5);
    const lines = isOutside ? [html("strong", "", scale.outside.label)] : valuesAt(chart, plot, start + index * step);
    readout.replaceChildren(...lines);
  }

  function readUnder({ clientX }) {
    const { left, width } = frame.getBoundingClientRect();
    read(plot.consumed.indexAt(scale.timeAt((clientX - left) / width)));
  }

  // The last close-up that matches is taken, so that an incident wins over the peak within it.
  function zoomAtCursor() {
    const from = plot.consumed.start + index * plot.consumed.step;
    const to = plots.findLastIndex(({ consumed }) => consumed.start < from + plot.consumed.step && from < consumed.end);
    zoom(plot === plots[0] ? Math.max(to, 0) : 0);
  }

  const highest = () => plot.consumed.values.indexOf(Math.max(...plot.consumed.values));
  const peakIndex = () => (isWithin(chart.peak, plot) ? plot.consumed.indexAt(chart.peak.at) : highest());
  const move = (by) => () => read(index === undefined ? peakIndex() : index + by);
  const keys = {
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    PageUp: move(-24),
    PageDown: move(24),
    Home: () => read(0),
    End: () => read(Infinity),
    Enter: () => (zoomAtCursor(), read(peakIndex())),
    Escape: () => zoom(0),
  };
  frame.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  frame.addEventListener("pointerdown", readUnder);
  frame.addEventListener("pointermove", readUnder);
  // A finger leaves as soon as it lifts, so what it tapped stays until the reader taps elsewhere.
  frame.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && read(undefined));
  frame.addEventListener("pointercancel", () => read(undefined));
  frame.addEventListener("focus", () => read(index ?? peakIndex()));
  frame.addEventListener("blur", () => read(undefined));
  frame.addEventListener("dblclick", zoomAtCursor);
  buttons.forEach((button, i) => button.addEventListener("click", () => zoom(i)));
  zoom(0);
}

function isWithin(mark, { consumed }) {
  return mark && consumed.start <= mark.at && mark.at < consumed.end;
}

// valuesAt words the step that begins at a time.
function valuesAt(chart, plot, time) {
  const { step } = plot.consumed;
  const lines = [html("strong", "", `${weekday(time)} ${date(time)} ${period(time, step)} UTC`)];
  // Traces are rounded, but the peak is known exactly.
  const isPeak = chart.peak && time <= chart.peak.at && chart.peak.at < time + step;
  for (const name of SERIES) {
    const [label, trace, value] = [chart.labels[name], plot[name], plot[name]?.at(time)];
    if (name === "consumed") {
      lines.push(html("span", "key consumed", `${label}: ${quantity(isPeak ? chart.peak.rate : value)}/s`));
    } else if (value && (name !== "demand" || value > plot.consumed.at(time))) {
      const text = {
        throttled: `${quantity(value)} ${value === 1 ? "event" : "events"}`,
        refused: `${quantity(value)} ${value === 1 ? "minute" : "minutes"}`,
      }[name];
      const longer = trace.step > step ? ` over ${period(trace.start + trace.indexAt(time) * trace.step, trace.step)}` : "";
      lines.push(html("span", `key ${name}`, `${label}: ${text ?? quantity(value) + "/s"}${longer}`));
    }
  }
  return lines;
}

// scaleOf maps times and rates to shares of the frame. A peak outside the window takes its right end.
function scaleOf(plot, { outside, levels = [] }) {
  const { start, end } = plot.consumed;
  const width = outside ? 0.9 : 1;
  const drawn = [plot.consumed, plot.demand, plot.current, plot.advised].flatMap((trace) => trace?.values ?? []);
  // The margin keeps a line at the highest rate off the frame.
  const highest = 1.02 * (Math.max(...drawn, outside?.rate ?? 0, ...levels.map(({ rate }) => rate)) || 1);
  const magnitude = 10 ** Math.floor(Math.log10(highest / 5));
  const tick = magnitude * [1, 2, 5, 10].find((multiple) => highest <= 5 * multiple * magnitude);
  const rates = Array.from({ length: Math.ceil(highest / tick) + 1 }, (_, i) => i * tick);
  return {
    outside,
    levels,
    rates,
    x: (time) => width * Math.min(Math.max((time - start) / (end - start), 0), 1),
    y: (rate) => 1 - rate / rates.at(-1),
    timeAt: (x) => start + (x / width) * (end - start),
  };
}

// timeTicks are at most eight, on round times of UTC.
function timeTicks({ start, end }) {
  const least = (end - start) / 8;
  const every = [60, 300, 600, 900, 1800, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR].find((step) => step >= least) ??
    Math.ceil(least / DAY) * DAY;
  const unit = Math.min(every, DAY);
  const ticks = [];
  for (let time = Math.ceil(start / unit) * unit; time < end; time += every) ticks.push(time);
  return ticks;
}

function drawPlot(chart, plot, scale) {
  const { x, y, outside, levels } = scale;
  const { start, end, step } = plot.consumed;
  const figure = svg("svg", { class: "axes", "aria-hidden": true });
  for (const rate of scale.rates) {
    const at = percent(y(rate));
    figure.append(
      svg("line", { x2: "100%", y1: at, y2: at }),
      svg("text", { class: "left", x: -6, y: at }, rate.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 })),
    );
  }
  timeTicks(plot.consumed).forEach((time, i) => {
    const at = percent(x(time));
    const label = time % DAY === 0 ? date(time) : i === 0 && end - start <= DAY ? `${date(time)} ${clock(time)}` : clock(time);
    figure.append(svg("line", { y2: "100%", x1: at, x2: at }));
    figure.append(svg("text", { class: i % 2 ? "time minor" : "time", x: at, y: "100%", dy: 16 }, label));
  });

  // Each of these is drawn in a box of 1 by 1, stretched over the frame or over a strip above it.
  const stretched = (box, ...paths) => svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", ...box }, ...paths);
  const path = (name, d) => svg("path", { class: name, d });
  const steps = (trace, draw) =>
    trace.values.map((value, i) => draw(value, x(trace.start + i * trace.step), x(trace.start + (i + 1) * trace.step), i)).join("");
  const boxes = (trace) => steps(trace, (value, from, to) => (value ? `M${from} 0H${to}V1H${from}z` : ""));
  const area = (trace) => `M${x(trace.start)} 1${steps(trace, (value, _, to) => `V${y(value)}H${to}`)}V1z`;
  const excess = (trace) =>
    steps(trace, (value, from, to, i) => {
      const consumed = plot.consumed.at(trace.start + i * trace.step);
      return value > consumed ? `M${from} ${y(value)}H${to}V${y(consumed)}H${from}z` : "";
    });
  // A capacity of zero was not recorded, and leaves a gap.
  const line = (trace) =>
    steps(trace, (value, from, to, i) => (value ? `${trace.values[i - 1] ? "V" : `M${from} `}${y(value)}H${to}` : ""));
  if (plot.throttled) {
    figure.append(stretched({}, path("throttled wash", boxes(plot.throttled))));
    figure.append(stretched({ y: -7, height: 5 }, path("throttled", boxes(plot.throttled))));
  }
  if (plot.refused) figure.append(stretched({ y: -14, height: 5 }, path("refused", boxes(plot.refused))));
  const shapes = Object.entries({ consumed: area, demand: excess, advised: line, current: line })
    .filter(([name]) => plot[name])
    .map(([name, shape]) => path(name, shape(plot[name])));
  if (outside) shapes.push(path("outside", `M.93 1V${y(outside.rate)}H.99V1z`));
  figure.append(stretched({}, ...shapes, ...levels.map((level) => path(level.class, `M0 ${y(level.rate)}H1`))));

  const parts = [figure];
  if (isWithin(chart.peak, plot)) {
    const middle = x(start + (plot.consumed.indexAt(chart.peak.at) + 0.5) * step);
    const [cx, cy] = [percent(middle), percent(y(chart.peak.rate))];
    figure.append(svg("line", { class: "leader", x1: cx, x2: cx, y1: -16, y2: cy }), svg("circle", { cx, cy, r: 3.5 }));
    const label = html("span", "peak", chart.peak.label);
    // Shifted by its own share of the way across, the label stays inside the frame and over its leader.
    Object.assign(label.style, { left: cx, translate: percent(-middle) });
    parts.push(label);
  }
  const labels = levels.map((level) => ({ ...level, y: y(level.rate) }));
  for (const name of ["current", "advised"].filter((name) => plot[name])) {
    const { values } = plot[name];
    const rate = Math.max(...values.slice(0, Math.ceil(values.length / 4))) || values.find((value) => value);
    labels.push({ class: name, label: chart.labels[name], y: y(rate) });
  }
  if (outside) labels.push({ class: "outside", label: outside.label, y: y(outside.rate) });
  return [...parts, ...lineLabels(labels)];
}

// lineLabels puts each label over its line, or under it where there is no room, and never on another.
function lineLabels(labels) {
  const height = 0.085;
  let free = 0;
  labels.sort((a, b) => a.y - b.y);
  return labels.map(({ class: name, label, y }, i) => {
    const top = Math.min(Math.max(y - height >= free ? y - height : y + 0.01, free), 1 - height * (labels.length - i));
    free = top + height;
    const element = html("span", `label ${name}`, label);
    element.style.top = percent(top);
    return element;
  });
}

function drawHeat(figure, { start, values }) {
  const highest = Math.max(...values);
  const hourName = (time) => `${weekday(time)} ${clock(time)}`;
  const busiest = highest ? ` The busiest is ${hourName(start + values.indexOf(highest) * HOUR)} UTC.` : "";
  const cells = values.map((rate, i) => {
    const time = start + i * HOUR;
    const opacity = rate ? 0.1 + (0.9 * rate) / highest : 0.04;
    const box = { x: (time % DAY) / HOUR, y: WEEKDAYS.indexOf(weekday(time)), width: 0.9, height: 0.9, "fill-opacity": opacity };
    return svg("rect", box, svg("title", {}, `${hourName(time)} UTC: ${quantity(rate)}/s`));
  });
  figure.querySelector(".frame").replaceChildren(
    svg(
      "svg",
      { class: "axes", role: "img", "aria-label": `Traffic by weekday and hour.${busiest}` },
      ...WEEKDAYS.map((day, row) => svg("text", { class: "left", x: -6, y: percent((row + 0.5) / 7) }, day)),
      ...[0, 6, 12, 18].map((hour) => svg("text", { x: percent(hour / 24), y: "100%", dy: 16 }, clock(hour * HOUR))),
      svg("svg", { viewBox: "0 0 24 7", preserveAspectRatio: "none" }, ...cells),
    ),
  );
  figure.querySelector(".scale").replaceChildren("0 ", html("span", "ramp"), ` ${quantity(highest)}`);
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

const percent = (share) => `${(100 * share).toFixed(3)}%`;
const moment = (time) => new Date(1000 * time);
const weekday = (time) => WEEKDAYS[(moment(time).getUTCDay() + 6) % 7];
const date = (time) => `${moment(time).getUTCDate()} ${MONTHS[moment(time).getUTCMonth()]}`;
const clock = (time) => moment(time).toISOString().slice(11, 16);
const period = (time, step) => (step > 60 ? `${clock(time)}–${clock(time + step)}` : clock(time));

// quantity rounds as human.Quantity does.
const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const twoDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const quantity = (n) => (n >= 10 ? wholeNumbers : twoDigits).format(n);

