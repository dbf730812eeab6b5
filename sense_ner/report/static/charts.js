// Charts, drawn by Observable Plot: inline ones for table rows, and whole ones for SVG export.

const INK = "#22252a";
const EXPORT_WIDTH = 720;
const INLINE_LAYOUT = { width: 300, height: 14, margin: 0, y: { axis: null }, ariaHidden: "true" };

const truncateText = (text, length) =>
  [...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text;

/** Divide a bar of length `value` in proportion to the mention counts of its segments. */
function stackSegments({ value, sums }, y) {
  let end = 0;
  return segments.map(({ color }, code) => ({
    y,
    color,
    x1: end,
    x2: (end += (value * sums.segments[code]) / (sums.mentions || 1)),
  }));
}

function createBarMarks(rows, hasIntervals) {
  const bars = Plot.barX(rows.flatMap(stackSegments), { y: "y", x1: "x1", x2: "x2", fill: "color" });
  const y = (_, index) => index;
  return [bars, hasIntervals ? Plot.ruleY(rows, { y, x1: "low", x2: "high", stroke: INK, strokeWidth: 1.5 }) : null];
}

function createRatioMarks(rows, [min, max]) {
  const clamp = (value) => Math.min(Math.max(value, min), max);
  const y = (_, index) => index;
  const stroke = ({ q }) => (q < ALPHA ? INK : "#9a968c");
  const getRange = (getStart, getEnd) => ({
    y,
    x1: (row) => clamp(getStart(row)),
    x2: (row) => clamp(getEnd(row)),
    stroke,
  });
  return [
    Plot.ruleX([1], { stroke: "#9a968c" }),
    Plot.ruleY(rows, {
      ...getRange(
        ({ low }) => low,
        ({ high }) => high,
      ),
      strokeWidth: 1.5,
    }),
    // A zero-length rule with round caps stays a circle when the chart is stretched.
    Plot.ruleY(rows, {
      ...getRange(
        ({ ratio }) => ratio,
        ({ ratio }) => ratio,
      ),
      strokeWidth: 8,
      strokeLinecap: "round",
    }),
  ];
}

/** Draw a chart without axes that stretches to its container. */
function plotInline(x, marks) {
  const svg = Plot.plot({ ...INLINE_LAYOUT, x: { ...x, axis: null }, color: { type: "identity" }, marks });
  svg.querySelector("style").remove();
  svg.setAttribute("class", "inline-chart");
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("preserveAspectRatio", "none");
  return svg;
}

function plotInlineBar(row, limit, hasInterval = false) {
  const svg = plotInline({ domain: [0, limit], clamp: true }, createBarMarks([row], hasInterval));
  return createElement(
    "div",
    { className: row.value > limit ? "bar overflow" : "bar", title: describeSegments(row.sums) },
    svg,
  );
}

const describeSegments = (sums) =>
  segments.map(({ name }, code) => `${formatInteger(sums.segments[code])} ${name}`).join(", ");

/** Draw one row for each of `names`, with `annotations` at the right edge. */
function plotRows(names, annotations, x, marks) {
  const labels = names.map((name) => truncateText(name, 44));
  const getMargin = (texts) => 20 + 6.8 * (d3.max(texts, (text) => text.length) ?? 0);
  return Plot.plot({
    width: EXPORT_WIDTH,
    height: 24 * names.length + 50,
    marginTop: 6,
    marginBottom: 44,
    marginLeft: getMargin(labels),
    marginRight: getMargin(annotations),
    x: { grid: true, ticks: 5, labelAnchor: "center", labelArrow: false, labelOffset: 38, ...x },
    y: {
      type: "band",
      domain: d3.range(names.length),
      tickFormat: (index) => labels[index],
      tickSize: 0,
      label: null,
      padding: 0.3,
    },
    color: { type: "identity" },
    marks: [
      marks,
      Plot.text(annotations, { y: (_, index) => index, frameAnchor: "right", textAnchor: "start", dx: 10 }),
    ],
  });
}

/** Draw a heat map from cells with `x` and `y` indices, a `color`, and optionally `text` and `textColor`. */
function plotHeatMap(cells, rowNames, x) {
  const labels = rowNames.map((name) => truncateText(name, 44));
  const marginBottom = x.tickRotate ? 110 : 44;
  return Plot.plot({
    width: EXPORT_WIDTH + 140,
    height: 24 * labels.length + marginBottom + 6,
    marginTop: 6,
    marginBottom,
    marginLeft: 20 + 6.8 * (d3.max(labels, (label) => label.length) ?? 0),
    x: { type: "band", labelArrow: false, ...x },
    y: {
      type: "band",
      domain: d3.range(labels.length),
      tickFormat: (index) => labels[index],
      tickSize: 0,
      label: null,
    },
    color: { type: "identity" },
    marks: [
      Plot.cell(cells, { x: "x", y: "y", fill: "color" }),
      Plot.text(cells, { x: "x", y: "y", text: "text", fill: "textColor" }),
    ],
  });
}

/** Return a scale of five shades of `color` up to about `limit`, with its legend items. Zero has its own shade. */
function createColorScale(color, limit, format) {
  const thresholds = d3
    .ticks(0, limit, 5)
    .filter((value) => value > 0 && value < limit)
    .slice(0, 5);
  const shades = d3.quantize(
    d3.interpolateLab(d3.interpolateLab("white", color)(0.18), color),
    Math.max(thresholds.length + 1, 2),
  );
  const scale = d3.scaleThreshold(thresholds, shades);
  const getColor = (value) => (value ? scale(value) : "#f3f1ec");
  const items = thresholds.map((value, index) => ({ name: `<${format(value)}`, color: shades[index] }));
  const last = { name: thresholds.length ? `≥${format(thresholds.at(-1))}` : ">0", color: shades[thresholds.length] };
  return { getColor, legend: [{ name: "0", color: getColor(0) }, ...items, last] };
}

/** Return black or white, whichever has a contrast of at least 4.5 on `background`. */
const getTextColor = (background) => (d3.lab(background).l < 49.5 ? "#fff" : "#000");
