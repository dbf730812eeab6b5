// The documents and mentions that pass the filters. Column filters narrow the denominators too.

const WORD_CHARACTER = String.raw`[\p{L}\p{N}\p{M}]`;
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const selectionCache = { key: null, selections: new Map() };
const searchCache = { query: null, matches: null, sentences: null };

/** Parse a query into terms: whole words and quoted phrases, in which * stands for any letters. */
function parseQuery(query) {
  const matches = normalizeText(query)
    .replace(/[“”„«»]/g, '"')
    .matchAll(/"([^"]*)"?|[^\s"]+/g);
  const terms = [...matches].map(([word, phrase]) => (phrase ?? word).trim()).filter((term) => /[^*\s]/.test(term));
  return terms.map((term) => {
    const body = term
      .replace(/[\\^$.+?()[\]{}|]/g, "\\$&")
      .replaceAll("'", "['’]")
      .replace(/\s+/g, "\\s+")
      .replace(/\*+/g, `${WORD_CHARACTER}*`);
    const source = UNSPACED_SCRIPT.test(term) ? body : `(?<!${WORD_CHARACTER})${body}(?!${WORD_CHARACTER})`;
    return { literal: d3.greatest(term.split(/[\s*]+/), (part) => part.length), pattern: new RegExp(source, "u") };
  });
}

/** Return for each sentence whether it has every term of `query`. */
function searchSentences(query) {
  if (searchCache.query !== query) {
    const terms = parseQuery(query);
    searchCache.sentences ??= data.sentences.map(normalizeText);
    searchCache.query = query;
    searchCache.matches = searchCache.sentences.map((text) =>
      terms.every(({ literal, pattern }) => text.includes(literal) && pattern.test(text)),
    );
  }
  return searchCache.matches;
}

function applyFieldFilters(indices, candidates, ignored) {
  for (const field of candidates) {
    const values = getFilterValues(field);
    if (!values.length || field === ignored) continue;
    const [isAllowed, { codes }] = [new Uint8Array(field.values.length), field];
    for (const value of values) isAllowed[findCode(field, value) ?? -1] = 1;
    indices = indices.filter((index) => isAllowed[codes[index]]);
  }
  return indices;
}

function computeSelection(ignored) {
  const documents = applyFieldFilters(ALL_DOCUMENTS, columns, ignored);
  let indices = applyFieldFilters(ALL_MENTIONS, attributes, ignored);
  if (documents.length < ALL_DOCUMENTS.length) {
    const isSelected = new Uint8Array(ALL_DOCUMENTS.length);
    for (const document of documents) isSelected[document] = 1;
    indices = indices.filter((index) => isSelected[mentions.document[index]]);
  }
  const [minScore, range, query, negation] = [getMinScore(), getPositionRange(), view.get("search"), getNegation()];
  if (minScore) indices = indices.filter((index) => (mentions.score[index] ?? 1) >= minScore);
  if (range)
    indices = indices.filter((index) => mentions.percent[index] >= range[0] && mentions.percent[index] < range[1]);
  if (query) {
    const matches = searchSentences(query);
    indices = indices.filter((index) => matches[mentions.sentence[index]]);
  }
  const negated = indices.filter((index) => mentions.negated[index]);
  if (negation === "only") indices = negated;
  if (negation === "excluded") indices = indices.filter((index) => !mentions.negated[index]);
  return { documents, indices, negated };
}

const getFilterKey = () => JSON.stringify([...view].filter(([key]) => isFilterKey(key)));

/** Return the selected `documents`, mention `indices` and `negated` indices, without the filter of `ignored`. */
function getSelection(ignored = null) {
  const key = getFilterKey();
  if (selectionCache.key !== key) Object.assign(selectionCache, { key, selections: new Map() });
  if (ignored && !getFilterValues(ignored).length) ignored = null;
  if (!selectionCache.selections.has(ignored)) selectionCache.selections.set(ignored, computeSelection(ignored));
  return selectionCache.selections.get(ignored);
}

/** Return the selection for the list of `field`. */
const getListSelection = (field) => getSelection(isHighlighting(field) ? field : null);

/** Return the labels that the sense filter allows. */
function getSelectedLabels() {
  const values = getFilterValues(labelField);
  return labelField.values.filter((label) => !values.length || values.includes(label));
}

function filterByLabel(indices, label) {
  const code = findCode(labelField, label);
  return indices.filter((index) => labelField.codes[index] === code);
}
