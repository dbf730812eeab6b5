// "Who has most?": the measure for each value of the group column, with its interval.

const GROUP_PAGE_SIZE = 12;
const GROUP_SORT_KEYS = {
  rank: null,
  name: ({ key }) => key,
  value: ({ value }) => -value,
  mentions: ({ sums }) => -sums.mentions,
  documents: ({ sums }) => -sums.documents,
};

/** Return the sort key's name, and whether its natural order is reversed. */
function getGroupSort(column) {
  const [, sign, name] = /^(-?)(.*)$/s.exec(view.get("sort") ?? "");
  return Object.hasOwn(GROUP_SORT_KEYS, name) ? [name, !!sign] : [column.isOrdered ? "name" : "rank", false];
}

function sortGroups(ranked, column) {
  const [name, isReversed] = getGroupSort(column);
  const query = normalizeText(view.get("find") ?? "").trim();
  const matching = ranked.filter(({ key }) => !query || normalizeText(getValueName(column, key)).includes(query));
  const sorted = name === "rank" ? matching : d3.sort(matching, GROUP_SORT_KEYS[name]);
  return isReversed ? sorted.reverse() : sorted;
}

function createSortHeading(column, name, title) {
  const [current, isReversed] = getGroupSort(column);
  const onclick = () => updateView({ sort: current === name && !isReversed ? `-${name}` : name, "page.groups": null });
  const sort = current !== name ? null : (name === "name") !== isReversed ? "ascending" : "descending";
  return { title: createButton(createId("sort", name), title, onclick, { className: "link" }), sort };
}

function describeRanking(column, measure) {
  if (!data.hasDocuments) return "";
  const isRanked = getGroupSort(column)[0] === "rank" && !measure.isTotal;
  const ranking = isRanked
    ? " Groups are ranked by the least value that their evidence supports, so a small one can’t lead by chance."
    : "";
  return `The black line is the 95% interval.${ranking}`;
}

const describeSingleDocuments = (sizes) =>
  sizes.every(({ documents }) => documents < 2)
    ? " Each group is one document, so variation between documents is not in the intervals."
    : "";

function renderGroups() {
  const [column, measure, ranked] = [getGroupColumn(), getMeasure(), getRankedGroups()];
  const sorted = sortGroups(ranked, column);
  const { rows, pager } = paginate("groups", sorted, GROUP_PAGE_SIZE);
  const limit = Math.max(getAxisLimit(ranked), ranked[0]?.value ?? 0);
  const topField = sourceField ?? wordingField;
  const describeValue = (row) =>
    measure.format(row.value) + (data.hasDocuments ? ` (${formatInterval(row, measure)})` : "");
  const describeDocuments = ({ size, sums }) => [
    formatInteger(sums.documents),
    data.hasDocuments && createText("muted", ` of ${formatInteger(size.documents)}`),
  ];
  const axis = createBlock("axis", createText("", "0"), createText("", measure.format(limit)));
  const tableColumns = [
    {
      ...createSortHeading(column, "name", column.name),
      className: "group",
      render: ({ key }) => createRowButton("groups", column, key),
    },
    {
      ...createSortHeading(column, "value", measure.title),
      className: "number value",
      render: (row) => [
        createElement("b", {}, measure.format(row.value)),
        data.hasDocuments && createText("muted interval", ` ${formatInterval(row, measure)}`),
      ],
    },
    { title: axis, className: "chart", render: (row) => plotInlineBar(row, limit, data.hasDocuments) },
    {
      ...createSortHeading(column, "mentions", "Mentions"),
      className: "number mentions",
      render: ({ sums }) => formatInteger(sums.mentions),
    },
    {
      ...createSortHeading(column, "documents", "In documents"),
      className: "number documents",
      render: describeDocuments,
    },
    {
      title: `Top ${topField.title.toLowerCase()}s`,
      className: "top",
      render: ({ sums }) => createValueList(findTopValues(sums.indices, topField, 4)),
    },
  ];
  const [total] = measureGroups(getSelection(), () => 0, measure);
  const getRecords = () => sorted.map((row) => ({ group: column.values[row.key], ...serializeEstimate(row, measure) }));
  const getFigure = () => ({
    title: `${measure.title}, by ${column.name}`,
    legend: segments,
    chart: plotRows(
      rows.map(({ key }) => getValueName(column, key)),
      rows.map(describeValue),
      {
        label: measure.title + (data.hasDocuments ? ", with 95% interval" : ""),
        domain: [0, limit],
        clamp: true,
        tickFormat: measure.formatTick,
      },
      createBarMarks(rows, data.hasDocuments),
    ),
  });
  const [sortName] = getGroupSort(column);
  const orders = [
    ["rank", "Evidence"],
    ["name", column.name],
    ["value", "Value"],
    ["mentions", "Mentions"],
    ["documents", "Documents"],
  ];
  const hideOthers = () => updateView(setFilter(column, getFilterValues(column)));
  return [
    createBlock(
      "controls",
      createGroupSelect("groups", "Group by"),
      createMeasureSelect("groups"),
      createSelect("groups", "Order by", "sort", orders, sortName, { "page.groups": null }),
      (ranked.length > GROUP_PAGE_SIZE || view.has("find")) &&
        createSearchInput("find", "Find a group", { resets: { "page.groups": null } }),
      createDownloads("groups", getRecords, getFigure),
    ),
    createBlock(
      "toolbar",
      createNote(
        describeRanking(column, measure),
        data.hasDocuments && describeSingleDocuments(ranked.map(({ size }) => size)),
      ),
      createLegend(segments),
    ),
    createTable("groups", tableColumns, rows, ({ key }) => getRowClass(column, key)),
    createBlock(
      "toolbar",
      pager,
      isHighlighting(column) && createButton("hide-others", "Hide the other groups", hideOthers),
      total &&
        createElement("p", { className: "note", id: "total" }, `All selected documents: ${describeValue(total)}`),
    ),
  ];
}
