// Intervals and tests. statistics.py has the same formulas, and docs/report.md explains them.

const ALPHA = 0.05;
const Z_SCORE = jStat.normal.inv(1 - ALPHA / 2, 0, 1);

function memoize(compute) {
  const cache = new Map();
  return (...values) => {
    const key = values.join();
    if (!cache.has(key)) cache.set(key, compute(...values));
    return cache.get(key);
  };
}

// jStat's iteration does not converge where the quantile underflows.
const getGammaQuantile = memoize((p, shape) => (p ** (1 / shape) < 1e-100 ? 0 : jStat.gamma.inv(p, shape, 1)));
const getBetaQuantile = memoize((p, a, b) => (p ** (1 / a) < 1e-100 ? 0 : jStat.beta.inv(p, a, b)));
const getInflation = memoize((freedom) => (jStat.studentt.inv(1 - ALPHA / 2, freedom) / Z_SCORE) ** 2);

/** Return the cluster-robust variance of a cell's mention count, or 0 for a single document. */
function getRobustVariance({ size, sums }) {
  if (size.documents < 2 || !size.words) return 0;
  const rate = sums.mentions / size.words;
  const residuals = sums.squares - 2 * rate * sums.products + rate ** 2 * size.squares;
  return (Math.max(residuals, 0) * size.documents) / (size.documents - 1);
}

/** Return the dispersion pooled over `cells`, and the Student's t correction for its degrees of freedom. */
function poolDispersion(cells) {
  let [variance, count, freedom] = [0, 0, 0];
  for (const cell of cells) {
    if (cell.size.documents < 2) continue;
    variance += getRobustVariance(cell);
    count += cell.sums.mentions;
    freedom += cell.size.documents - 1;
  }
  return { dispersion: count ? variance / count : 0, inflation: freedom ? getInflation(freedom) : 0 };
}

/** Return how many of a cell's mentions count as one independent event. */
function getDispersion(cell, pool) {
  const count = cell.sums.mentions || 1;
  const estimated = Math.max(getRobustVariance(cell) / count, pool.dispersion) * pool.inflation;
  return Math.max(1, cell.sums.shortSquares / count, estimated);
}

/** For each estimator: the count, its denominator, and the count's confidence bounds with `tail` beyond each. */
const ESTIMATORS = {
  share: {
    getCount: ({ sums }) => sums.documents,
    getExposure: ({ size }) => size.documents,
    getLowerBound: ({ size: { documents: n }, sums: { documents: k } }, tail) =>
      k ? n * getBetaQuantile(tail, k, n - k + 1) : 0,
    getUpperBound: ({ size: { documents: n }, sums: { documents: k } }, tail) =>
      k < n ? n * getBetaQuantile(1 - tail, k + 1, n - k) : n,
    getPValue: getFisherPValue,
    getRatioInterval: getShareRatioInterval,
  },
  rate: {
    getCount: ({ sums }) => sums.mentions,
    getExposure: ({ size }) => size.words / data.rateWords,
    getLowerBound: ({ sums, dispersion }, tail) =>
      sums.mentions ? dispersion * getGammaQuantile(tail, sums.mentions / dispersion) : 0,
    getUpperBound: ({ sums, dispersion }, tail) =>
      dispersion * getGammaQuantile(1 - tail, sums.mentions / dispersion + 1),
    getPValue: getRatePValue,
    getRatioInterval: getRateRatioInterval,
  },
};

/** Fisher's exact test: twice the smaller tail. */
function getFisherPValue(first, second) {
  const [k, n, m] = [first.sums.documents, first.size.documents, second.size.documents];
  const total = k + second.sums.documents;
  const step = k * (n + m) >= total * n ? 1 : -1;
  let tail = 0;
  for (let i = k; i >= Math.max(0, total - m) && i <= Math.min(n, total); i += step) {
    const term = Math.exp(
      jStat.combinationln(n, i) + jStat.combinationln(m, total - i) - jStat.combinationln(n + m, total),
    );
    tail += term;
    if (term <= tail * 1e-12) break;
  }
  return Math.min(1, 2 * tail);
}

/** Combine the two shares' exact bounds on the log scale (the MOVER method). */
function getShareRatioInterval(...cells) {
  const { getLowerBound, getUpperBound } = ESTIMATORS.share;
  const getLowerRatio = (numerator, denominator) => {
    const [a, b] = [numerator.sums.documents, denominator.sums.documents];
    const [low, high] = [getLowerBound(numerator, ALPHA / 2), getUpperBound(denominator, ALPHA / 2)];
    const ratio = a && b ? a / b / Math.exp(Math.hypot(Math.log(a / low), Math.log(high / b))) : low / high;
    return (ratio * denominator.size.documents) / numerator.size.documents;
  };
  return [getLowerRatio(...cells), 1 / getLowerRatio(...cells.toReversed())];
}

function getEffectiveCounts(...cells) {
  const pool = poolDispersion(cells);
  const dispersion = d3.max(cells, (cell) => getDispersion(cell, pool));
  return cells.map(({ sums }) => sums.mentions / dispersion);
}

/** The exact conditional test of two Poisson rates, on effective counts: twice the smaller tail. */
function getRatePValue(first, second) {
  const [a, b] = getEffectiveCounts(first, second);
  const share = first.size.words / (first.size.words + second.size.words);
  return Math.min(1, a ? 2 * jStat.ibeta(share, a, b + 1) : 1, b ? 2 * jStat.ibeta(1 - share, b, a + 1) : 1);
}

function getRateRatioInterval(first, second) {
  const [a, b] = getEffectiveCounts(first, second);
  const getLowerOdds = (x, y) => (x ? 1 / (1 / getBetaQuantile(ALPHA / 2, x, y + 1) - 1) : 0);
  const scale = second.size.words / first.size.words;
  return [scale * getLowerOdds(a, b), scale / getLowerOdds(b, a)];
}

/** Sort `rows` by `p`, and set `q` to the Benjamini-Hochberg adjusted p-value. */
function adjustPValues(rows) {
  rows.sort((a, b) => a.p - b.p);
  for (let [index, q] = [rows.length - 1, 1]; index >= 0; index--) {
    rows[index].q = q = Math.min(q, (rows[index].p * rows.length) / (index + 1));
  }
  return rows;
}
