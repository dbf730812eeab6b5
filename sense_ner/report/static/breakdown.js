// "What is it?": for each sense, the mentions by category group, category, source and wording.

const LEVEL_NAMES = ["sense_group", "sense_category", "sense_source", "wording"];
const LEVEL_PAGE_SIZE = 8;

function createLevel(label, field) {
  const name = `${label}-${field.name}`;
  const counts = countValues(filterByLabel(getListSelection(field).indices, label), field);
  const allRows = counts.map(([code, sums]) => ({ code, sums, value: sums.mentions }));
  const isUnknown = ({ code }) => field !== sourceField && field !== wordingField && field.values[code] === "unknown";
  const ranked = d3.sort(
    allRows.filter(({ code }) => field.values[code]),
    isUnknown,
  );
  const unnamed = allRows.find(({ code }) => !field.values[code]);
  if (
    field.name === "sense_group" &&
    counts.every(([code]) => ["other", "unknown", ""].includes(field.values[code])) &&
    !getFilterValues(field).length
  )
    return null;
  const limit = d3.max(ranked, ({ value }) => value);
  const { rows, pager } = paginate(name, ranked, LEVEL_PAGE_SIZE);
  const changes = labelField.values.length > 1 ? setFilters([labelField, label]) : {};
  const createRow = (row) =>
    createElement(
      "li",
      { className: getRowClass(field, row.code) },
      createRowButton(name, field, row.code, changes),
      createText("number", formatInteger(row.value)),
      plotInlineBar(row, limit),
      createText("visually-hidden", describeSegments(row.sums)),
    );
  const getRecords = () =>
    allRows.map(({ code, sums }) => ({
      label,
      [field.name]: field.values[code],
      mentions: sums.mentions,
      documents: sums.documents,
      ...serializeSegments(sums),
    }));
  const getFigure = () => ({
    title: `${getLabelTitle(label)} by ${field.title.toLowerCase()}`,
    legend: segments,
    chart: plotRows(
      rows.map(({ code }) => field.values[code]),
      rows.map(({ value }) => formatInteger(value)),
      { label: "Mentions", domain: [0, limit ?? 1] },
      createBarMarks(rows, false),
    ),
  });
  return createElement(
    "div",
    { className: "level", id: createId("level", name) },
    createBlock("heading", createElement("h4", {}, field.title), createDownloads(name, getRecords, getFigure)),
    createElement("ol", {}, rows.map(createRow)),
    pager,
    unnamed && createNote(`No ${field.title.toLowerCase()} named: ${formatInteger(unnamed.value)}`),
  );
}

function renderBreakdown() {
  const levels = LEVEL_NAMES.map((name) => fields.get(name)).filter(Boolean);
  const createSense = (label) => {
    const heading = createElement(
      "h3",
      { className: "sense", style: { color: getLabelColor(label) } },
      getLabelTitle(label),
    );
    const hasRows = levels.some((field) => filterByLabel(getListSelection(field).indices, label).length);
    return createBlock(
      "sense-block",
      heading,
      hasRows
        ? createBlock(
            "levels",
            levels.map((field) => createLevel(label, field)),
          )
        : createEmptyNote(),
    );
  };
  return [
    createBlock(
      "toolbar",
      createNote("Mentions, from general to specific. Choose a row to narrow the whole page to it."),
      valenceField && createLegend(segments),
    ),
    labelField.values.length ? getSelectedLabels().map(createSense) : createEmptyNote(),
  ];
}

const createEmptyNote = () => createNote("No mention passes the filters.");
