// The filter panel, the chips of the active filters, and the summary line.

const FACET_SIZE = 16;
const openFacets = new Set(["label", "sense_valence"]);
const facetQueries = new Map();

/** Return a checkbox for each value. Its count is of the mentions that pass the other filters. */
function createFacetOptions(field) {
  const counts = new Int32Array(field.values.length);
  for (const index of getSelection(field).indices) counts[getCode(field, index)]++;
  const selected = getFilterValues(field);
  const query = normalizeText(facetQueries.get(field) ?? "").trim();
  let codes = d3
    .range(counts.length)
    .filter((code) => !query || normalizeText(getValueName(field, code)).includes(query));
  if (!field.isOrdered && counts.length > 4) codes.sort((a, b) => counts[b] - counts[a]);
  const limit = field.isOrdered ? 200 : FACET_SIZE;
  const hiddenCount = codes.length - limit;
  codes = codes.filter((code, rank) => rank < limit || selected.includes(field.values[code]));
  const createOption = (code) => {
    const value = field.values[code];
    const onchange = () => updateView(toggleFilter(field, value));
    const properties = {
      id: createId("facet", field.name, code),
      type: "checkbox",
      checked: selected.includes(value),
      onchange,
    };
    const name = getValueName(field, code);
    return createElement(
      "label",
      { title: name },
      createElement("input", properties),
      createText("name", name),
      createText("muted", formatInteger(counts[code])),
    );
  };
  return [
    ...codes.map(createOption),
    ...(hiddenCount > 0 ? [createNote(`Type to find ${formatInteger(hiddenCount)} more.`)] : []),
  ];
}

function createFacet(field) {
  const options = createElement("div", { className: "options", role: "group", ariaLabel: field.title });
  const renderOptions = () => options.replaceChildren(...createFacetOptions(field));
  const oninput = ({ target }) => {
    facetQueries.set(field, target.value);
    renderOptions();
  };
  const inputProperties = {
    id: createId("facet", field.name, "find"),
    type: "search",
    placeholder: "Find",
    ariaLabel: `Find ${field.title}`,
  };
  const input =
    field.values.length > FACET_SIZE &&
    createElement("input", { ...inputProperties, value: facetQueries.get(field) ?? "", oninput });
  const ontoggle = ({ target }) => {
    if (!target.isConnected) return;
    openFacets[target.open ? "add" : "delete"](field.name);
    if (target.open && !options.firstChild) renderOptions();
  };
  const open = openFacets.has(field.name);
  if (open) renderOptions();
  const count = getFilterValues(field).length;
  const summary = createElement(
    "summary",
    { id: createId("facet", field.name) },
    field.title,
    count > 0 && createText("badge", count),
  );
  return createElement("details", { className: "facet", open, ontoggle }, summary, input, options);
}

function renderFilterPanel() {
  const negations = [
    ["excluded", "Excluded"],
    ["only", "Only negated"],
    ["included", "Included"],
  ];
  const scores = d3
    .sort(new Set([0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, getMinScore()]))
    .map((score) => [String(score), score ? `At least ${score}` : "Any"]);
  return [
    attributes.map(createFacet),
    createElement("h3", {}, "Documents"),
    columns.map(createFacet),
    createSelect("filters", "Negated mentions (“no noise”)", "negated", negations, getNegation()),
    data.hasScores && createSelect("filters", "Model’s score", "score", scores, String(getMinScore())),
  ];
}

const renderSearchBox = () =>
  createSearchInput("search", "Search the sentences", { placeholder: 'rain  "wet hay"  bell*' });

function renderChips() {
  const filters = listFilters();
  const createChip = ({ text, changes }, index) =>
    createButton(createId("chip", index), text, () => updateView(changes), {
      className: "chip",
      title: text,
      ariaLabel: `Remove filter ${text}`,
    });
  const clearFilters = () =>
    updateView(
      Object.fromEntries(
        [...view.keys()]
          .filter(isFilterKey)
          .concat("highlight")
          .map((key) => [key, null]),
      ),
    );
  return [
    filters.map(createChip),
    filters.length > 1 && createButton("clear", "Clear all", clearFilters, { className: "link" }),
  ];
}

function renderSummary() {
  const { documents, indices, negated } = getSelection();
  const createFigure = (count, caption, color = "") =>
    createText(
      "figure",
      createElement("b", { style: { color } }, formatInteger(count)),
      " ",
      createText("caption", caption),
      " ",
    );
  const createLabelFigure = (label) =>
    createFigure(
      filterByLabel(indices, label).length,
      SENSE_TITLES.get(label)?.toLowerCase() ?? label,
      getLabelColor(label),
    );
  return [
    labelField.values.length ? getSelectedLabels().map(createLabelFigure) : createFigure(0, "mentions"),
    createFigure(negated.length, getNegation() === "excluded" ? "negated, not counted" : "of these negated"),
    createFigure(documents.length, data.hasDocuments ? "documents" : "documents with a mention"),
    data.hasDocuments &&
      createFigure(
        d3.sum(documents, (document) => wordCounts[document]),
        "words",
      ),
  ];
}
