
// The charts of a model's page. Colour, after Okabe and Ito, always goes with a dash or a shape.

const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b58500", "#3d9fd6", "#16222e", "#7b3fb0", "#8c564b"];
const DASHES = [[], [7, 4], [2, 3]];
const SHAPES = ["●", "▲", "■", "✚", "◆", "▼", "✖", "★"];

// The look of each series. Faint ones take no colour from the others.
function looks(series) {
  let next = 0;
  return series.map(({ faint }) => {
    if (faint) return { stroke: COLOURS.faint, dash: [], width: 1, shape: "•" };
    const index = next++;
    const [stroke, dash, shape] = [PALETTE, DASHES, SHAPES].map((choices) => choices[index % choices.length]);
    return { stroke, dash, width: 2, shape };
  });
}

function lineChart({ title, style, x_label, y_label, series }) {
  const lines = looks(series);
  const data = uPlot.join(series.map(({ x, y }) => [x, y]));
  const options = {
    height: 280,
    padding: [8, 20, 0, 0],
    scales: { x: { time: false } },
    cursor: { y: false },
    axes: [axis({ label: x_label, size: 28, incrs: [1, 10, 100, 1e3, 1e4, 1e5].flatMap((it) => [it, 2 * it, 5 * it]) }), axis({ label: y_label, size: 46 })],
    series: [{}, ...lines.map((line, index) => ({ ...line, points: { show: !series[index].faint && data[0].length <= 40 } }))],
    hooks: { draw: [(plot) => style.lines.mark != null && drawMark(plot, style.lines.mark)] },
  };
  const describe = (index) => {
    const values = series.flatMap(({ name, faint }, line) => {
      const value = data[line + 1][index];
      return faint || value == null ? [] : [`${name} ${format.number(value)}`];
    });
    return `${x_label}: ${data[0][index]} · ${values.join(" · ")}`;
  };
  const chart = new Chart({ label: `${title}: ${y_label} against ${x_label}`, options, data, describe });
  const named = new Map(series.map(({ name }, index) => [name, lines[index]]));
  return [element("div", { class: "key" }, [...named].map(([name, line]) => keyEntry(name, line))), chart.node, chart.readout];
}

function drawMark({ ctx, bbox, valToPos }, x) {
  const left = valToPos(x, "x", true);
  ctx.save();
  ctx.fillStyle = COLOURS.ink;
  ctx.fillRect(left, bbox.top, uPlot.pxRatio, bbox.height);
  Object.assign(ctx, { textAlign: left > bbox.left + bbox.width / 2 ? "right" : "left", textBaseline: "bottom" });
  ctx.fillText(`  chosen: ${x}  `, left, bbox.top + bbox.height - 4);
  ctx.restore();
}

function pointChart({ title, style, x_label, y_label, series }) {
  const marks = looks(series);
  const range = (_, least, most) => (least == null ? [0, 1] : uPlot.rangeNum(least, most, 0.05, true));
  const paths = (plot, index) => drawPoints(plot, series[index - 1], marks[index - 1]);
  const options = {
    mode: 2,
    height: style === "map" ? Math.min(560, innerWidth) : 280,
    scales: { x: { time: false, range }, y: { range } },
    cursor: { show: false },
    axes: [axis({ label: x_label, size: 28 }), axis({ label: y_label, size: 50 })],
    series: [{}, ...series.map(() => ({ paths, facets: [{ scale: "x", auto: true }, { scale: "y", auto: true }] }))],
    hooks: { draw: [(plot) => style === "map" && series.length > 1 && drawNames(plot, series)] },
  };
  const data = [null, ...series.map(({ x, y }) => [x, y])];
  const chart = new Chart({ label: `${title}: ${y_label} against ${x_label}`, options, data });
  const toggles = series.map(({ name }, index) => {
    const sign = element("span", { style: `color: ${marks[index].stroke}`, "aria-hidden": true }, `${marks[index].shape} `);
    const button = element("button", { "aria-pressed": true }, sign, name);
    button.addEventListener("click", () => {
      const show = button.ariaPressed !== "true";
      button.ariaPressed = show;
      chart.plot.setSeries(index + 1, { show });
    });
    return button;
  });
  return [element("div", { class: "key" }, toggles), chart.node];
}

function drawPoints({ ctx, valToPos }, { x, y }, { stroke, shape }) {
  ctx.save();
  const font = `${11 * uPlot.pxRatio}px sans-serif`;
  Object.assign(ctx, { font, fillStyle: stroke, globalAlpha: 0.7, textAlign: "center", textBaseline: "middle" });
  x.forEach((_, point) => ctx.fillText(shape, valToPos(x[point], "x", true), valToPos(y[point], "y", true)));
  ctx.restore();
  return null;
}

// The point nearest to the middle of `own`, if most of the points around it are of that series too.
function homeOf(own, series) {
  const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
  const nearest = (among, [x, y]) =>
    among
      .flatMap((it) => it.x.map((_, point) => ({ of: it, at: [it.x[point], it.y[point]] })))
      .map((point) => ({ ...point, distance: Math.hypot(point.at[0] - x, point.at[1] - y) }))
      .sort((a, b) => a.distance - b.distance);
  const home = nearest([own], [median(own.x), median(own.y)])[0]?.at;
  const around = home ? nearest(series, home).slice(0, Math.min(25, own.x.length)) : [];
  return around.filter((point) => point.of === own).length > 0.7 * around.length ? home : null;
}

// Names each series where it has a place of its own, unless another name is in the way.
function drawNames(plot, series) {
  const { ctx, bbox, valToPos } = plot;
  const height = 16 * uPlot.pxRatio;
  const taken = [];
  ctx.save();
  Object.assign(ctx, { font: `600 ${12 * uPlot.pxRatio}px sans-serif`, textAlign: "center", textBaseline: "middle" });
  series.forEach((own, index) => {
    const home = plot.series[index + 1].show && homeOf(own, series);
    if (!home) return;
    const { name } = own;
    const half = ctx.measureText(name).width / 2 + 4;
    const left = Math.min(Math.max(valToPos(home[0], "x", true), bbox.left + half), bbox.left + bbox.width - half);
    const top = valToPos(home[1], "y", true) - height;
    if (taken.some((it) => Math.abs(it.left - left) < it.half + half && Math.abs(it.top - top) < height)) return;
    taken.push({ left, top, half });
    ctx.fillStyle = "#ffffffd9";
    ctx.fillRect(left - half, top - height / 2, 2 * half, height);
    ctx.fillStyle = COLOURS.ink;
    ctx.fillText(name, left, top);
  });
  ctx.restore();
}

document.querySelectorAll("[data-chart]").forEach((holder, index) => {
  const chart = DATA[index];
  const parts = chart.style.lines ? lineChart(chart) : pointChart(chart);
  holder.append(element("figure", {}, element("figcaption", {}, chart.title), parts));
});
