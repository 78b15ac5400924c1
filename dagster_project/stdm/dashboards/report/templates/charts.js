// Draws each figure of draw.py with Plotly.
const DAY_MS = 86400000;
const UNITS = {
  count: { scale: 1, tick: "~s", hover: ",.0f", suffix: "" },
  number: { scale: 1, tick: ",~f", hover: ",.1f", suffix: "" },
  usd: { scale: 1, tick: "$,~f", hover: "$,.3~f", suffix: "" },
  rate: { scale: 100, tick: "~f", hover: ".1f", suffix: "%" },
  seconds: { scale: 1, tick: "~f", hover: ".2f", suffix: " s" },
};

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
// Plotly reads tags and entities in every label.
const asText = (name) => name.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const shortened = (name) => (name.length > 32 ? `${name.slice(0, 31)}…` : name);
const shifted = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 16);

function trace(figure, series) {
  const unit = UNITS[figure.unit];
  const y = series.y.map((value) => (value === null ? null : value * unit.scale));
  const color = colour(series.colour);
  const common = { x: figure.x, y, hoverinfo: "x+y+name", name: asText(shortened(series.name)) };
  if (figure.shape === "lines") {
    // A day between two gaps has no line, so it needs a dot.
    const size = y.map((_, day) => ((y[day - 1] ?? y[day + 1] ?? null) === null ? 7 : 0));
    return { ...common, mode: "lines+markers", line: { color, width: 2 }, marker: { size, opacity: 1, line: { width: 0 } }, cliponaxis: false };
  }
  const bars = { ...common, type: "bar", marker: { color } };
  if (figure.shape === "stack") return { ...bars, width: 0.75 * DAY_MS };
  const total = y.reduce((sum, value) => sum + value, 0);
  const text = y.map((value) => (100 * value) / total).map((share) => (share > 0 && share < 1 ? asText("<1%") : `${Math.round(share)}%`));
  return { ...bars, x: figure.x.map(asText), text, textposition: "outside", cliponaxis: false };
}

function band(first, last, fill) {
  const [x0, x1] = [shifted(first, -0.5), shifted(last, 0.5)];
  return { type: "rect", layer: "below", x0, x1, yref: "paper", y0: 0, y1: 1, fillcolor: colour(fill), line: { width: 0 } };
}

function timeline({ x, daysBefore, filling, incidents }, width) {
  const numbersByDay = {};
  for (const { first, number } of incidents) (numbersByDay[first] ??= []).push(number);
  // The axis spans a week at least, or one day's bar would fill the chart.
  const span = Math.max(7, x.length);
  const step = [1, 2, 7, 14].find((days) => span / days <= width / 65) ?? 28;
  return {
    xaxis: {
      type: "date", tickformat: "%-d %b", hoverformat: "%a %-d %b %Y",
      tickvals: x.filter((_, day) => (day - daysBefore) % step === 0),
      range: [shifted(x[0], -0.5), shifted(x[0], span - 0.5)],
    },
    shapes: [
      ...(daysBefore ? [band(x[0], x[daysBefore - 1], "before")] : []),
      ...incidents.map(({ first, last }) => band(first, last, "incident")),
      // A veil, so that the day's lower totals do not read as a drop.
      ...(filling ? [{ ...band(filling, filling, "card"), layer: "above", opacity: 0.55 }] : []),
    ],
    annotations: Object.entries(numbersByDay).map(([day, numbers]) => ({
      x: day, yref: "paper", y: 1, yanchor: "bottom", showarrow: false,
      text: numbers.join(","), font: { color: colour("red"), weight: 700 },
    })).concat(filling ? [{ x: filling, yref: "paper", y: 1, yanchor: "bottom", yshift: filling in numbersByDay ? 12 : 0, showarrow: false, text: "filling", font: { size: 9 } }] : []),
  };
}

function draw(plot) {
  const figure = JSON.parse(plot.dataset.figure);
  const unit = UNITS[figure.unit];
  const traces = figure.series.map((series) => trace(figure, series));
  const byShape = figure.shape === "bars" ? { xaxis: { type: "category" } } : timeline(figure, plot.clientWidth);
  // Left alone, Plotly would count in halves, or put a flat zero in the middle of the axis.
  const values = traces.flatMap(({ y }) => y).filter((value) => value !== null);
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  const isFewCounts = figure.unit === "count" && highest < 5;
  // Rates that stay near 100% would be one flat line on an axis from zero.
  const isNearFull = figure.shape === "lines" && figure.unit === "rate" && lowest > 60;
  const layout = {
    ...byShape,
    width: plot.clientWidth, height: plot.clientHeight,
    margin: { t: 20, r: 14, b: 26, l: 42 },
    font: { family: getComputedStyle(plot).fontFamily, size: 11, color: colour("quiet") },
    paper_bgcolor: "transparent", plot_bgcolor: "transparent",
    barmode: "stack", bargap: 0.25, showlegend: false, dragmode: false, hovermode: "x unified",
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("ink") }, namelength: -1 },
    xaxis: { ...byShape.xaxis, showgrid: false, fixedrange: true, tickangle: 0, ticklabelstandoff: 4, spikethickness: -2, spikecolor: colour("grey") },
    yaxis: {
      rangemode: "tozero", fixedrange: true, nticks: 6, automargin: true, ticklabelstandoff: 4,
      tickformat: unit.tick, hoverformat: unit.hover, ticksuffix: unit.suffix,
      gridcolor: colour("line"), zerolinecolor: colour("grey"),
      ...(isFewCounts && { tickvals: [0, 1, 2, 3, 4, 6, 8, 10, 15, 20] }),
      ...(highest === 0 && { range: [0, 1] }),
      ...(isNearFull && { range: [Math.floor((lowest - 1) / 10) * 10, 100] }),
    },
  };
  Plotly.react(plot, traces, layout, { displayModeBar: false });
}

// A file is read long after it was written, so only the reader's clock can tell that it is stale.
const state = document.querySelector(".state[data-stale-at]");
if (state && Date.now() > Date.parse(state.dataset.staleAt)) {
  state.textContent = state.dataset.ifStale;
  state.className = "state unwell";
}

const drawAll = () => document.querySelectorAll(".chart").forEach(draw);

// A phone fires resize as it scrolls, so only a new width counts.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth) drawAll();
  drawnWidth = innerWidth;
});
for (const media of ["print", "(prefers-color-scheme: dark)"]) matchMedia(media).addEventListener("change", drawAll);
drawAll();
