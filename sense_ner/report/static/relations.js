// The knowledge base: for a source, its wordings and locations; for a location, its sources.

const RELATION_PAGE_SIZE = 10;
const RELATION_FIELDS = ["label", "sense_source", "sense_category", "sense_location", "sense_valence"];

/** Return the rows of NAME.relations.csv for `indices`. The example is the sentence of the best-scored mention. */
function serializeRelations(indices) {
  const getValues = (index) =>
    RELATION_FIELDS.map((name) => (fields.has(name) ? getValue(fields.get(name), index) : ""));
  const related = indices.filter((index) =>
    [sourceField, locationField].some((field) => field && getValue(field, index)),
  );
  return d3
    .sort(sumMentions(related, (index) => JSON.stringify(getValues(index))).values(), (sums) => -sums.mentions)
    .map((sums) => ({
      ...Object.fromEntries(d3.zip(RELATION_FIELDS, getValues(sums.indices[0]))),
      mentions: sums.mentions,
      documents: sums.documents,
      example: getSentence(
        d3.least(
          sums.indices,
          (a, b) => mentions.score[b] - mentions.score[a] || getSentence(a).length - getSentence(b).length,
        ),
      ),
    }));
}

function renderRelations() {
  const subjects = [sourceField, locationField].filter(Boolean);
  const field = fields.get(
    getChoice(
      "subject",
      subjects.map(({ name }) => name),
    ),
  );
  const indices = getListSelection(field).indices.filter((index) => !mentions.negated[index]);
  const query = normalizeText(view.get("lookup") ?? "").trim();
  const isListed = field.values.map((value) => value && (!query || normalizeText(value).includes(query)));
  const listed = indices.filter((index) => isListed[field.codes[index]]);
  const { rows, pager } = paginate("relations", countValues(listed, field), RELATION_PAGE_SIZE);
  const createListColumn = (title, other, label) => ({
    title,
    className: "top",
    render: ([, sums]) => {
      const counts = findTopValues(label ? filterByLabel(sums.indices, label) : sums.indices, other, 5);
      return counts.length > 0 && [createText("inline-title", `${title}: `), ...createValueList(counts)];
    },
  });
  const related =
    field === sourceField
      ? [
          ...getSelectedLabels().map((label) => createListColumn(getLabelTitle(label), wordingField, label)),
          locationField && createListColumn("Locations", locationField),
        ]
      : getSelectedLabels().map((label) =>
          createListColumn(`Sources of ${getLabelTitle(label).toLowerCase()}`, sourceField ?? wordingField, label),
        );
  const tableColumns = [
    { title: field.title, className: "group", render: ([code]) => createRowButton("relations", field, code) },
    { title: "Mentions", className: "number value", render: ([, sums]) => formatInteger(sums.mentions) },
    valenceField && { title: "Valence", className: "valence", render: ([, sums]) => createValenceCell(sums) },
    ...related,
  ].filter(Boolean);
  const resets = { "page.relations": null };
  return [
    createBlock(
      "controls",
      createSelect(
        "relations",
        "For each",
        "subject",
        subjects.map(({ name, title }) => [name, title]),
        field.name,
        { ...resets, lookup: null },
      ),
      createSearchInput("lookup", `Find a ${field.title.toLowerCase()}`, { resets }),
      createDownloads("relations", () => serializeRelations(listed)),
    ),
    createNote("Negated mentions state no relation, so they are never counted here."),
    rows.length
      ? createTable("relations", tableColumns, rows, ([code]) => getRowClass(field, code))
      : createEmptyNote(),
    pager,
  ];
}
