// "What sets a group apart?": the categories and sources on which two groups differ.

const COMPARISON_PAGE_SIZE = 8;
const MAX_SELECT_OPTIONS = 500;
const RATIO_DOMAIN = [1 / 64, 64];
const OTHER_GROUPS = "(all others)";

const formatRatio = (ratio) => (ratio === Infinity ? "∞" : d3.format(ratio < 10 ? ".2~r" : ",.0f")(ratio));
const formatPValue = (p) => (p < 0.001 ? "<0.001" : d3.format(".3f")(p));

function createComparisonTable(groups, names, field, measure) {
  const name = `comparison-${field.name}`;
  const estimator = ESTIMATORS[measure.estimator];
  const direction = getChoice("direction", ["first", "second", "both"]);
  const allRows = compareValues(groups, field, estimator);
  const addInterval = (row) => {
    const [low, high] = estimator.getRatioInterval(...row.cells);
    return { ...row, low, high };
  };
  const page = paginate(
    name,
    allRows.filter(({ ratio }) => direction === "both" || (direction === "first" ? ratio > 1 : ratio < 1)),
    COMPARISON_PAGE_SIZE,
  );
  const rows = page.rows.map(addInterval);
  const hasSeveralLabels = getSelectedLabels().length > 1;
  const createName = (row) => [
    createButton(
      createId(name, row.key),
      row.name,
      () => {
        const column = getGroupColumn();
        const code = row.ratio > 1 ? groups.first : groups.second;
        const group = code === undefined ? {} : setFilter(column, [column.values[code]], { highlight: true });
        updateView({
          ...group,
          ...setFilters([labelField, row.label], [field, row.name]),
          first: column.values[groups.first],
        });
        scrollToSection("sentences");
      },
      { className: "link name", title: `Read the sentences of ${row.name}` },
    ),
    hasSeveralLabels && createLabelTag(row.label),
  ];
  const getLeadingSums = ({ cells, ratio }) => cells[ratio > 1 ? 0 : 1].sums;
  const x = { type: "log", base: 2, domain: RATIO_DOMAIN, inset: 6 };
  const describeInterval = ({ low, high }) => `${formatRatio(low)}–${formatRatio(high)}`;
  const tableColumns = [
    { title: field.title, className: "group", render: createName },
    {
      title: "Ratio",
      className: "number value",
      render: (row) => [
        createElement("b", {}, `×${formatRatio(row.ratio)}`),
        createText("muted interval", ` ${describeInterval(row)}`),
      ],
    },
    {
      title: createBlock("axis", createText("", "less"), createText("", "×1"), createText("", "more")),
      className: "chart",
      render: (row) => plotInline(x, createRatioMarks([row], RATIO_DOMAIN)),
    },
    {
      title: names.join(" / "),
      className: "number pair",
      render: ({ values }) => [measure.format(values[0]), createText("muted", ` / ${measure.format(values[1])}`)],
    },
    {
      title: "Adjusted\u00a0p",
      className: "number p-value",
      render: ({ q }) => (q < ALPHA ? createElement("b", {}, formatPValue(q)) : createText("muted", formatPValue(q))),
    },
    valenceField && { title: "Valence", className: "valence", render: (row) => createValenceCell(getLeadingSums(row)) },
  ].filter(Boolean);
  const getRecords = () =>
    allRows.map(addInterval).map(({ label, name, values, cells, ratio, low, high, p, q }) => ({
      label,
      [field.name]: name,
      first: names[0],
      second: names[1],
      measure: measure.name,
      first_value: values[0],
      second_value: values[1],
      first_mentions: cells[0].sums.mentions,
      second_mentions: cells[1].sums.mentions,
      ratio,
      ratio_low: low,
      ratio_high: high,
      p_value: p,
      adjusted_p_value: q,
    }));
  const getFigure = () => ({
    title: `${field.title}: ${names.join(" against ")}`,
    legend: [
      { name: "adjusted p < 0.05", color: INK },
      { name: "not significant", color: "#9a968c" },
    ],
    chart: plotRows(
      rows.map((row) => (hasSeveralLabels ? `${row.name} (${row.label})` : row.name)),
      rows.map((row) => `×${formatRatio(row.ratio)} (${describeInterval(row)})`),
      {
        ...x,
        label: `Ratio of ${measure.title.toLowerCase()}, with 95% interval`,
        ticks: [1 / 64, 1 / 16, 1 / 4, 1, 4, 16, 64],
        tickFormat: (ratio) => (ratio < 1 ? `1/${1 / ratio}` : `${ratio}`),
      },
      createRatioMarks(rows, RATIO_DOMAIN),
    ),
  });
  return createElement(
    "div",
    { id: name, className: "comparison" },
    createBlock(
      "heading",
      createElement("h3", {}, `By ${field.title.toLowerCase()}`),
      createDownloads(name, getRecords, getFigure),
    ),
    rows.length ? createTable("differences", tableColumns, rows) : createNote("No difference to show."),
    page.pager,
  );
}

const createLabelTag = (label) =>
  createElement("span", { className: "tag", style: { color: getLabelColor(label) } }, label.toLowerCase());

function createValenceCell(sums) {
  const code = d3.maxIndex(sums.segments);
  return [
    plotInlineBar({ value: 1, sums }, 1),
    createText("muted small", `${Math.round((100 * sums.segments[code]) / sums.mentions)}% ${segments[code].name}`),
  ];
}

/** Create a select of groups or, for a column with too many values, an input for a group's name. */
function createGroupInput(column, key, title, code, extraOptions) {
  const selected = column.values[code] ?? OTHER_GROUPS;
  if (column.values.length <= MAX_SELECT_OPTIONS) {
    return createSelect(
      "comparison",
      title,
      key,
      [...extraOptions, ...column.values.map((value, code) => [value, getValueName(column, code)])],
      selected,
    );
  }
  const onchange = ({ target }) => {
    const value = target.value.trim();
    target.setCustomValidity(!value || findCode(column, value) !== undefined ? "" : `No ${column.name} is “${value}”.`);
    if (target.reportValidity()) updateView({ [key]: value || null });
  };
  const input = createElement("input", {
    id: createId("comparison", key),
    value: column.values[code] ?? "",
    placeholder: extraOptions[0]?.[1] ?? "",
    autocomplete: "off",
    onchange,
  });
  input.setAttribute("list", `${key}-groups`);
  const suggestions = getRankedGroups()
    .slice(0, MAX_SELECT_OPTIONS)
    .map(({ key }) => createElement("option", { value: column.values[key] }));
  return [
    createElement("label", {}, createText("caption", title), input),
    createElement("datalist", { id: `${key}-groups` }, suggestions),
  ];
}

function renderComparison() {
  const column = getGroupColumn();
  const measure = MEASURES.get(getMeasure().estimator);
  const groups = getComparedGroups(column);
  const names = [groups.first, groups.second].map((code) =>
    code === undefined ? "all others" : getValueName(column, code),
  );
  const directions = [
    ["first", `More in ${names[0]}`],
    ["second", `More in ${names[1]}`],
    ["both", "Both directions"],
  ];
  const controls = createBlock(
    "controls",
    createGroupSelect("comparison", "Group by"),
    createGroupInput(column, "first", "Compare", groups.first, []),
    createGroupInput(column, "second", "With", groups.second, [[OTHER_GROUPS, "All others"]]),
    createSelect("comparison", "Show", "direction", directions, getChoice("direction", ["first", "second", "both"])),
  );
  if (!groups.sizes.every((size) => size?.words))
    return [controls, createNote("Choose two different groups that have text under these filters.")];
  const compared = [fields.get("sense_category"), sourceField ?? wordingField].filter(Boolean);
  const note = `Ratios of the ${measure.title.toLowerCase()}, with 95% intervals, strongest evidence first. A grey one may be chance.`;
  return [
    controls,
    createNote(note, describeSingleDocuments(groups.sizes)),
    compared.map((field) => createComparisonTable(groups, names, field, measure)),
  ];
}
