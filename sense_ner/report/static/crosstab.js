// "Two columns at once": the measure for each pair of a group and a value of a second field.

const CROSSTAB_PAGE_SIZE = 12;

function getCrossField(column) {
  const candidates = [view.get("cross"), data.cross, "sense_category", data.period, "label"];
  return candidates.map((name) => fields.get(name)).find((field) => field && field !== column);
}

/** Return the estimates by cell key, and a function that also estimates a cell with no mention. */
function measureCells(column, field, measure) {
  const selection = getListSelection(column);
  const valueCount = field.values.length;
  if (field.isColumn) {
    const estimates = measureGroups(
      selection,
      (document) => column.codes[document] * valueCount + field.codes[document],
      measure,
    );
    const byKey = d3.index(estimates, ({ key }) => key);
    return { estimates, getEstimate: (row, code) => byKey.get(row * valueCount + code) };
  }
  const sizes = sumDocuments(selection.documents, (document) => column.codes[document]);
  const sumsByKey = sumMentions(selection.indices, (index) => getCode(column, index) * valueCount + field.codes[index]);
  const cells = [...sumsByKey].map(([key, sums]) => ({ key, sums, size: sizes.get(Math.floor(key / valueCount)) }));
  const pool = poolDispersion(cells);
  const getEstimate = (row, code) =>
    new Estimate(
      { size: sizes.get(row), sums: sumsByKey.get(row * valueCount + code) ?? EMPTY_SUMS },
      measure,
      pool,
      cells.length,
    );
  return { estimates: estimateCells(cells, measure), getEstimate };
}

function renderCrosstab() {
  const [column, measure] = [getGroupColumn(), getMeasure()];
  const field = getCrossField(column);
  const valueCount = field.values.length;
  const { estimates, getEstimate } = measureCells(column, field, measure);
  const totals = d3.rollup(
    estimates,
    (cells) => d3.sum(cells, ({ sums }) => sums.mentions),
    ({ key }) => key % valueCount,
  );
  const codes = d3.sort(totals.keys(), (code) =>
    field.isOrdered ? code : ["", "unknown"].includes(field.values[code]) ? 1 : -totals.get(code),
  );
  const rowPage = paginate(
    "crosstab",
    sortGroups(getRankedGroups(), column).map(({ key }) => key),
    CROSSTAB_PAGE_SIZE,
    "Rows",
  );
  const columnPage = paginate("crosstab-columns", codes, CROSSTAB_PAGE_SIZE, "Columns");
  const named = estimates.filter(({ key }) => field.isColumn || field.values[key % valueCount]);
  const { getColor, legend } = createColorScale("#2d4a63", getAxisLimit(named), measure.formatTick);
  const createCell = (row, code) => {
    const estimate = getEstimate(row, code);
    const text = !estimate ? "–" : estimate.value ? measure.format(estimate.value) : "0";
    const detail = !estimate
      ? "no documents"
      : data.hasDocuments
        ? `${text} (${formatInterval(estimate, measure)}), ${formatCount(estimate.size.documents, "document")}`
        : text;
    const title = `${getValueName(column, row)}, ${getValueName(field, code)}: ${detail}`;
    const background = estimate ? getColor(estimate.value) : "white";
    const onclick = () => {
      updateView(setFilters([column, column.values[row]], [field, field.values[code]]));
      scrollToSection("sentences");
    };
    return createButton(createId("crosstab", row, code), text, onclick, {
      title,
      ariaLabel: title,
      style: { background, color: getTextColor(background) },
    });
  };
  const buttonRows = rowPage.rows.map((row) => columnPage.rows.map((code) => createCell(row, code)));
  const tableColumns = [
    { title: column.name, render: (y) => getValueName(column, rowPage.rows[y]) },
    ...columnPage.rows.map((code, x) => ({ title: getValueName(field, code), render: (y) => buttonRows[y][x] })),
  ];
  const getRecords = () =>
    d3
      .sort(estimates, ({ key }) => key)
      .map((estimate) => ({
        row: column.values[Math.floor(estimate.key / valueCount)],
        column: field.values[estimate.key % valueCount],
        ...serializeEstimate(estimate, measure),
      }));
  const getFigure = () => {
    const cells = buttonRows.flatMap((buttons, y) =>
      buttons.map(({ textContent, style }, x) => ({
        x,
        y,
        text: textContent,
        color: style.backgroundColor,
        textColor: style.color,
      })),
    );
    const x = {
      label: null,
      tickRotate: -40,
      tickFormat: (index) => truncateText(getValueName(field, columnPage.rows[index]), 22),
    };
    return {
      title: `${measure.title}, by ${column.name} and ${field.title.toLowerCase()}`,
      legend,
      chart: plotHeatMap(
        cells,
        rowPage.rows.map((row) => getValueName(column, row)),
        x,
      ),
    };
  };
  const options = [...fields.values()].filter((other) => other !== column).map(({ name, title }) => [name, title]);
  const controls = createBlock(
    "controls",
    createGroupSelect("crosstab", "Rows"),
    createSelect("crosstab", "Columns", "cross", options, field.name, { "page.crosstab-columns": null }),
    createMeasureSelect("crosstab"),
    createDownloads("crosstab", getRecords, getFigure),
  );
  if (!codes.length) return [controls, createEmptyNote()];
  return [
    controls,
    createBlock("toolbar", createNote("Choose a cell to read its sentences."), createLegend(legend)),
    enableArrowKeys(
      createBlock("scroll", createTable("crosstab", tableColumns, d3.range(buttonRows.length))),
      buttonRows,
    ),
    createBlock("toolbar", rowPage.pager, columnPage.pager),
  ];
}
