// The view state. The URL fragment is its only store, so reload, Back and a shared link restore it.

const FILTER_PREFIX = "f.";
const PAGE_PREFIX = "page.";
const SCALAR_FILTERS = ["search", "negated", "score", "position"];

let view = new URLSearchParams(location.hash.slice(1));

const isFilterKey = (key) => key.startsWith(FILTER_PREFIX) || SCALAR_FILTERS.includes(key);
const getFilterValues = (field) => view.getAll(FILTER_PREFIX + field.name);
const getMeasure = () => MEASURES.get(view.get("measure")) ?? MEASURES.get(data.measure);
const getGroupColumn = () => columns.find(({ name }) => name === view.get("by")) ?? fields.get(data.by);
const getMinScore = () => Number(view.get("score")) || 0;

/** Whether the list of `field` also shows the rows that the field's own filter excludes. */
const isHighlighting = (field) => view.getAll("highlight").includes(field.name);

/** Return `view[key]` if it is one of `choices`, and else the first choice. */
const getChoice = (key, choices) => (choices.includes(view.get(key)) ? view.get(key) : choices[0]);
const getNegation = () => getChoice("negated", ["excluded", "only", "included"]);

/** Return the [start, end) percent range of the position filter, or null. */
function getPositionRange() {
  return /^(\d+)-(\d+)$/.exec(view.get("position"))?.slice(1).map(Number) ?? null;
}

/**
 * Apply `changes` (key to a value, an array of values, or null to delete) and render.
 * A filter change returns the lists to their first page, except the groups and `keepPage`.
 */
function updateView(changes, { keepPage, replaceHistory = false } = {}) {
  if (Object.keys(changes).some(isFilterKey)) {
    const retained = [PAGE_PREFIX + "groups", PAGE_PREFIX + keepPage];
    for (const key of [...view.keys()]) if (key.startsWith(PAGE_PREFIX) && !retained.includes(key)) view.delete(key);
  }
  for (const [key, values] of Object.entries(changes)) {
    view.delete(key);
    for (const value of [values ?? []].flat()) view.append(key, value);
  }
  history[replaceHistory ? "replaceState" : "pushState"](null, "", `#${view}`);
  renderPage();
}

/** Return the changes that set the filter of `field` to `values`. */
function setFilter(field, values, { highlight = false } = {}) {
  const others = view.getAll("highlight").filter((name) => name !== field.name);
  return {
    [FILTER_PREFIX + field.name]: values,
    highlight: highlight && values.length ? [...others, field.name] : others,
  };
}

/** Return the changes that add `value` to the filter of `field`, or remove it. */
function toggleFilter(field, value, options) {
  const values = getFilterValues(field);
  return setFilter(
    field,
    values.includes(value) ? values.filter((other) => other !== value) : [...values, value],
    options,
  );
}

/** Return the changes that replace the filters of several fields, from [field, value] pairs. */
function setFilters(...pairs) {
  return Object.fromEntries(pairs.map(([field, value]) => [FILTER_PREFIX + field.name, value]));
}

/** Return each active filter's description, and the changes that remove it. */
function listFilters() {
  const filters = [...fields.values()].flatMap((field) =>
    getFilterValues(field).map((value) => ({
      text: `${field.title}: ${value || "(none)"}`,
      changes: toggleFilter(field, value, { highlight: isHighlighting(field) }),
    })),
  );
  const descriptions = {
    search: view.get("search") && `Search: ${view.get("search")}`,
    negated: getNegation() !== "excluded" && `Negated: ${getNegation()}`,
    score: getMinScore() && `Score: at least ${getMinScore()}`,
    position: getPositionRange() && `Position: ${getPositionRange().join("–")}%`,
  };
  for (const [key, text] of Object.entries(descriptions)) if (text) filters.push({ text, changes: { [key]: null } });
  return filters;
}
