import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats import proportion, rates

import sense_ner
from sense_ner.report import statistics
from sense_ner.report.measures import estimate_measures


def aggregate_cells(cells, counts, word_counts):
    cells, word_counts, cell_count = np.array(cells), np.array(word_counts), max(cells) + 1
    documents = np.repeat(np.arange(len(counts)), counts)
    sums = statistics.aggregate_mentions(cells[documents], documents, word_counts, cell_count)
    return statistics.aggregate_documents(cells, word_counts, cell_count), sums


def test_share_and_unclustered_rate_intervals_match_statsmodels():
    result = estimate_measures(*aggregate_cells([0] * 400, [1] * 9 + [0] * 391, [100] * 400))
    share_bounds = proportion.proportion_confint(9, 400, method="beta")
    assert (result["share_low"][0], result["share_high"][0]) == pytest.approx(share_bounds)
    rate_bounds = rates.confint_poisson(9, 4, method="exact-c")
    assert (result["rate_low"][0], result["rate_high"][0]) == pytest.approx(rate_bounds)


def test_dispersion_matches_a_robust_poisson_regression():
    generator = np.random.default_rng(0)
    words = generator.integers(5000, 90_000, 30)
    counts = generator.poisson(words * generator.gamma(2, 0.001, 30))
    model = sm.GLM(counts, np.ones(30), sm.families.Poisson(), exposure=words)
    standard_error = model.fit(cov_type="cluster", cov_kwds={"groups": np.arange(30)}).bse[0]
    expected = counts.sum() * (standard_error * stats.t.ppf(0.975, 29) / stats.norm.ppf(0.975)) ** 2
    assert statistics.compute_dispersion(
        *aggregate_cells([0] * 30, counts, words)
    ) == pytest.approx(expected)


@pytest.mark.parametrize(("document_count", "mean_words"), [(2, 80_000), (10, 80_000), (60, 60)])
def test_rate_intervals_cover_clustered_data(document_count, mean_words):
    generator = np.random.default_rng(0)
    cells, covered = np.repeat(np.arange(12), document_count), []
    for _ in range(100):
        words = generator.integers(mean_words // 2, 3 * mean_words // 2, len(cells))
        shape = 3 if mean_words > 1000 else 0.1
        counts = generator.poisson(words * generator.gamma(shape, 0.002 / shape, len(cells)))
        result = estimate_measures(*aggregate_cells(cells, counts, words))
        covered += list((result["rate_low"] <= 20) & (result["rate_high"] >= 20))
    assert np.mean(covered) >= 0.94


def test_comparisons_match_statsmodels():
    counts = [1] * 60 + [0] * 1940 + [1] * 45 + [0] * 2955
    sizes, sums = aggregate_cells([0] * 2000 + [1] * 3000, counts, [50] * 5000)
    p_value, bounds = statistics.compare_shares(sizes, sums)
    assert p_value == pytest.approx(
        2 * stats.fisher_exact([[60, 1940], [45, 2955]], alternative="greater").pvalue
    )
    expected = proportion.confint_proportions_2indep(
        60, 2000, 45, 3000, compare="ratio", method="score"
    )
    assert bounds == pytest.approx(expected, rel=0.05)
    p_value, _ = statistics.compare_rates(sizes, sums)
    expected = rates.test_poisson_2indep(60, 2, 45, 3, method="exact-cond", alternative="larger")
    assert p_value == pytest.approx(2 * expected.pvalue)


@pytest.mark.parametrize("measure", [None, "share", "rate"])
def test_small_or_clustered_group_does_not_rank_first(write_mentions, measure):
    counts = {
        "steady": [1] * 14 + [0] * 26,
        "clustered": [5] * 3 + [0] * 17,
        "tiny": [1],
        "one review": [15],
    }
    counts |= {f"quiet {number}": [1] + [0] * 29 for number in range(20)}
    path = write_mentions(
        [{"listing": name, "mentions": [{}] * count} for name in counts for count in counts[name]]
    )
    assert sense_ner.measure_groups(path, "listing", measure=measure)["listing"][0] == "steady"


@pytest.mark.parametrize("measure", ["share", "rate"])
def test_comparison_finds_only_the_simulated_difference(reviews, measure):
    table = sense_ner.compare_groups(reviews, "listing", "L7", measure=measure)
    significant = table[table["adjusted_p_value"] < 0.05]
    assert list(significant["sense_source"]) == ["tram"]
    assert 1 < significant["ratio_low"][0] < significant["ratio"][0] < significant["ratio_high"][0]
