// Aggregation. A cell is a set of documents (`size`) with the mentions that are counted in them (`sums`).

function createSums() {
  const counts = { mentions: 0, documents: 0, squares: 0, shortSquares: 0, products: 0 };
  return { ...counts, segments: segments.map(() => 0), indices: [], lastDocument: -1, runLength: 0 };
}

const EMPTY_SUMS = createSums();

/** Return a map from each key to the count, words and squared words of its documents. */
function sumDocuments(documents, getKey) {
  const sizes = new Map();
  for (const document of documents) {
    const key = getKey(document);
    let size = sizes.get(key);
    if (!size) sizes.set(key, (size = { documents: 0, words: 0, squares: 0 }));
    size.documents++;
    size.words += wordCounts[document];
    size.squares += wordCounts[document] ** 2;
  }
  return sizes;
}

/** Return a map from each key to sums over its per-document mention counts. `indices` must be ascending. */
function sumMentions(indices, getKey) {
  const sumsByKey = new Map();
  for (const index of indices) {
    const key = getKey(index);
    const document = mentions.document[index];
    let sums = sumsByKey.get(key);
    if (!sums) sumsByKey.set(key, (sums = createSums()));
    if (sums.lastDocument !== document) {
      sums.lastDocument = document;
      sums.runLength = 0;
      sums.documents++;
    }
    const squareIncrement = 2 * sums.runLength++ + 1;
    sums.mentions++;
    sums.squares += squareIncrement;
    if (wordCounts[document] < data.longDocumentWords) sums.shortSquares += squareIncrement;
    sums.products += wordCounts[document];
    sums.segments[segmentField.codes[index]]++;
    sums.indices.push(index);
  }
  return sumsByKey;
}

/** Return [code, sums] for each value of `field` among `indices`, by descending mention count. */
function countValues(indices, field) {
  const counts = sumMentions(indices, (index) => getCode(field, index));
  return [...counts].sort(([a, first], [b, second]) => second.mentions - first.mentions || a - b);
}

/** Return the commonest non-empty values of `field` among `indices`, as [value, count]. */
function findTopValues(indices, field, limit) {
  const counts = countValues(indices, field).filter(([code]) => field.values[code]);
  return counts.slice(0, limit).map(([code, sums]) => [field.values[code], sums.mentions]);
}

/** A cell's estimate under a measure. The bounds are computed on demand, as most rows are never shown. */
class Estimate {
  constructor(cell, measure, pool, cellCount) {
    this.key = cell.key;
    this.size = cell.size;
    this.sums = cell.sums;
    this.cellCount = cellCount;
    this.isTotal = measure.isTotal;
    this.estimator = ESTIMATORS[measure.estimator];
    this.dispersion = getDispersion(cell, pool);
    this.divisor = measure.isTotal ? 1 : this.estimator.getExposure(cell) || Infinity;
    this.value = this.estimator.getCount(cell) / this.divisor;
  }

  get low() {
    return this.estimator.getLowerBound(this, ALPHA / 2) / this.divisor;
  }

  get high() {
    return this.estimator.getUpperBound(this, ALPHA / 2) / this.divisor;
  }

  /** The lower bound at the Bonferroni level, which no cell is likely to exceed by chance. */
  get rankScore() {
    return this.isTotal ? this.value : this.estimator.getLowerBound(this, ALPHA / 2 / this.cellCount) / this.divisor;
  }
}

function estimateCells(cells, measure) {
  const pool = poolDispersion(cells);
  return cells.map((cell) => new Estimate(cell, measure, pool, cells.length));
}

/** Return an estimate for each key of the selected documents, including keys with no mention. */
function measureGroups({ documents, indices }, getKey, measure) {
  const sums = sumMentions(indices, (index) => getKey(mentions.document[index]));
  const cells = [...sumDocuments(documents, getKey)].map(([key, size]) => ({
    key,
    size,
    sums: sums.get(key) ?? EMPTY_SUMS,
  }));
  return estimateCells(cells, measure);
}

function rankEstimates(estimates) {
  const scored = estimates.map((estimate) => [estimate.rankScore, estimate]);
  return scored.sort(([a, first], [b, second]) => b - a || first.key - second.key).map(([, estimate]) => estimate);
}

const groupCache = { key: null, estimates: null };

/** Return the ranked estimates of the group column, which several sections share. */
function getRankedGroups() {
  const [column, measure] = [getGroupColumn(), getMeasure()];
  const key = JSON.stringify([getFilterKey(), column.name, measure.name, isHighlighting(column)]);
  if (groupCache.key !== key) {
    const estimates = measureGroups(getListSelection(column), (document) => column.codes[document], measure);
    Object.assign(groupCache, { key, estimates: rankEstimates(estimates) });
  }
  return groupCache.estimates;
}

/** Return an axis maximum that covers the well-measured estimates, and that a few tiny cells cannot stretch. */
function getAxisLimit(estimates) {
  const positive = estimates.filter(({ value }) => value);
  const largest = d3.sort(positive, ({ sums }) => -sums.documents).slice(0, 100);
  const limit = d3.max(largest, ({ value, low, high }) =>
    Math.min(high, Math.max(3 * low, largest.length <= 12 ? 1.5 * value : 0)),
  );
  return Math.max(limit ?? 0, d3.median(largest, ({ value }) => value) ?? 0) || 1;
}

const formatInterval = ({ low, high }, { format }) => `${format(low)}–${format(high)}`;

/** Return the CSV cells of an estimate. Without a documents table, the sizes and intervals are unknown. */
function serializeEstimate(estimate, measure) {
  const { size, sums, value, low, high } = estimate;
  const counts = { mentions: sums.mentions, documents_with_mention: sums.documents, ...serializeSegments(sums) };
  if (!data.hasDocuments) return counts;
  return { measure: measure.name, value, low, high, ...counts, documents: size.documents, words: size.words };
}

const serializeSegments = (sums) => Object.fromEntries(segments.map(({ name }, code) => [name, sums.segments[code]]));
