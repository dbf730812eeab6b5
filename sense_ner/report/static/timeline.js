// "How does it change?": the measure by month, year or decade, for each sense.

const periodColumns = columns.filter(({ unit }) => unit);

/** Return the start of a period that is named "1850s", "1850" or "1850-03". */
function parsePeriod(name) {
  const [year, month = 1] = name.match(/\d+/g).map(Number);
  return new Date(Date.UTC(year, month - 1));
}

function plotTimeline(points, column, measure, width) {
  const limit = Math.max(
    ...d3
      .rollup(
        points,
        (series) => getAxisLimit(series.map(({ estimate }) => estimate)),
        ({ label }) => label,
      )
      .values(),
  );
  const color = ({ label }) => getLabelColor(label);
  const periods = [...new Set(points.map(({ period }) => period))];
  const tickStep = Math.ceil(periods.length / (width / 90));
  const position = { x: "date", y: ({ estimate }) => estimate.value };
  const title = ({ label, period, estimate }) =>
    `${period}, ${label}: ${measure.format(estimate.value)} (${formatInterval(estimate, measure)})\n${formatCount(estimate.sums.mentions, "mention")}, ${formatCount(estimate.size.documents, "document")}`;
  const formatTick = (date) =>
    column.unit === "month"
      ? d3.utcFormat("%b %Y")(date)
      : `${date.getUTCFullYear()}${column.unit === "decade" ? "s" : ""}`;
  const intervals = {
    x: "date",
    y1: ({ estimate }) => estimate.low,
    y2: ({ estimate }) => estimate.high,
    stroke: color,
    strokeOpacity: 0.3,
    strokeWidth: periods.length > width / 12 ? 1.5 : 4,
  };
  return Plot.plot({
    width,
    height: 300,
    marginLeft: 52,
    marginRight: 28,
    marginTop: 28,
    style: { font: "inherit", fontSize: "12px" },
    x: {
      type: "utc",
      label: null,
      inset: 12,
      tickFormat: formatTick,
      ticks:
        tickStep > 1 && (column.unit !== "decade" || periods.length > 30)
          ? Math.floor(width / 130)
          : periods.filter((_, index) => index % tickStep === 0).map(parsePeriod),
    },
    y: {
      domain: [0, limit],
      clamp: true,
      grid: true,
      ticks: 5,
      label: measure.title,
      labelArrow: false,
      tickFormat: measure.formatTick,
    },
    color: { type: "identity" },
    marks: [
      Plot.ruleY([0]),
      data.hasDocuments ? Plot.ruleX(points, intervals) : null,
      Plot.line(points, { ...position, z: "label", stroke: color, strokeWidth: 1.5 }),
      Plot.dot(
        points.filter(({ estimate }) => estimate.value <= limit),
        { ...position, fill: color, r: periods.length > width / 12 ? 2 : 3.5, title },
      ),
      Plot.dot(
        points.filter(({ estimate }) => estimate.value > limit),
        { ...position, stroke: color, fill: "white", symbol: "triangle", title },
      ),
    ],
  });
}

function renderTimeline(container) {
  const column = periodColumns.find(({ name }) => name === view.get("period")) ?? fields.get(data.period);
  const [measure, selection] = [getMeasure(), getSelection()];
  const documents = selection.documents.filter((document) => column.values[column.codes[document]]);
  const labels = getSelectedLabels();
  const points = labels.flatMap((label) => {
    const estimates = measureGroups(
      { documents, indices: filterByLabel(selection.indices, label) },
      (document) => column.codes[document],
      measure,
    );
    return d3
      .sort(estimates, ({ key }) => key)
      .map((estimate) => ({
        label,
        estimate,
        period: column.values[estimate.key],
        date: parsePeriod(column.values[estimate.key]),
      }));
  });
  const legend = labels.map((label) => ({ name: getLabelTitle(label), color: getLabelColor(label) }));
  const getRecords = () =>
    points.map(({ label, period, estimate }) => ({ period, label, ...serializeEstimate(estimate, measure) }));
  const title = `${measure.title}, by ${column.unit}${data.hasDocuments ? ", with 95% intervals" : ""}`;
  const getFigure = () => ({ title, legend, chart: plotTimeline(points, column, measure, EXPORT_WIDTH) });
  const undatedCount = selection.documents.length - documents.length;
  const controls = createBlock(
    "controls",
    createSelect(
      "timeline",
      "Period",
      "period",
      periodColumns.map(({ name }) => [name, name]),
      column.name,
    ),
    createMeasureSelect("timeline"),
    points.length > 0 && createDownloads("timeline", getRecords, getFigure),
  );
  if (!points.length) return [controls, createEmptyNote()];
  const chart = plotTimeline(points, column, measure, container.clientWidth);
  chart.setAttribute("aria-hidden", "true");
  return [
    controls,
    createBlock(
      "toolbar",
      createNote(
        data.hasDocuments && "Pale bars are 95% intervals. ",
        "A triangle is a value above the axis, from little text.",
        undatedCount > 0 && ` Left out, with no ${column.unit}: ${formatCount(undatedCount, "document")}.`,
      ),
      createLegend(legend),
    ),
    createElement("div", { role: "img", ariaLabel: `${title}. The CSV download has the values.` }, chart),
  ];
}
