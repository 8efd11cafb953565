import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from kde_core import Grid, InputError, classify, work
from tests.kde_core import formulas

hard = {
    "kind": st.sampled_from(list(formulas.HARD_DATA)),
    "dims": st.sampled_from([1, 2, 5]),
    "votes": st.sampled_from(["uniform", "distance"]),
    "seed": st.integers(0, 1000),
}


def labelled(kind, rows, dims, seed):
    x = formulas.hard_data(kind, rows, dims, seed)
    return x, (x[:, 0] > 0) + np.random.default_rng(seed).integers(2, size=rows)


def vote_shares(x, labels, point, k, votes, units=1.0):
    distances = np.linalg.norm((x - point) / units, axis=1)
    radius = np.sort(distances)[k - 1]
    nearer, tied = distances < radius, distances == radius
    weights = nearer + tied * (k - nearer.sum()) / tied.sum()
    if votes == "distance":
        weights = weights * (distances == 0) if distances.min() == 0 else weights / distances
    return np.bincount(labels, weights, minlength=3) / weights.sum()


@pytest.mark.usefixtures("ties_merged_or_not")
@settings(formulas.seeded, max_examples=40)
@given(**hard, k=st.sampled_from([1, 2, 15, 100]), units=st.sampled_from(formulas.UNITS))
def test_probabilities_are_vote_shares(kind, dims, votes, seed, k, units):
    (unit, labels), (shift, scale) = labelled(kind, 1000, dims, seed), units
    x, at = shift + scale * unit, shift + scale * formulas.hard_queries(unit, 70, seed)
    result = classify(x, labels, k=k, votes=votes, at=at)
    exact = np.array([vote_shares(x, labels, point, k, votes) for point in at])[:, result.classes]
    np.testing.assert_allclose(result.probabilities, exact, atol=1e-12)
    winning = exact[np.arange(len(at)), np.searchsorted(result.classes, result.labels)]
    np.testing.assert_allclose(winning, exact.max(axis=1), atol=1e-11)


@pytest.mark.usefixtures("ties_merged_or_not")
@settings(formulas.seeded, max_examples=20)
@given(**hard, standardize=st.booleans())
def test_row_order_and_spelling_change_nothing(kind, dims, votes, seed, standardize):
    x, labels = labelled(kind, 300, dims, seed)
    x, names, order = np.round(x), np.array(["z", "m", "a"]), np.random.default_rng(seed).permutation(300)
    options = {"k": [2, 4, 6], "votes": votes, "standardize": standardize, "at": x + 0.5}
    one, other = classify(x, labels, **options), classify(x[order], names[labels[order]], **options)
    assert names[one.labels].tolist() == other.labels.tolist()
    assert one.scores.tolist() == other.scores.tolist()


@pytest.mark.usefixtures("ties_merged_or_not")
@settings(formulas.seeded, max_examples=8)
@given(**hard)
def test_leave_one_out_is_classifying_each_row_from_the_others(kind, dims, votes, seed):
    (x, _), candidates = labelled(kind, 50, dims, seed), [6, 1, 3]
    labels = np.random.default_rng(seed).permutation(np.repeat([0, 1, 2], [24, 16, 10]))
    result = classify(x, labels, k=candidates, votes=votes, at=x[:1])
    right = {
        k: [
            classify(np.delete(x, i, 0), np.delete(labels, i), k=k, votes=votes, at=x[[i]]).labels[0]
            == labels[i]
            for i in range(len(x))
        ]
        for k in candidates
    }
    assert result.scores == pytest.approx([np.mean(right[k]) for k in candidates])
    assert result.k == max(sorted(candidates), key=lambda k: sum(right[k]))
    assert result.accuracy == max(result.scores)
    assert result.recall == pytest.approx(np.bincount(labels, right[result.k]) / np.bincount(labels))


def test_many_candidates_score_as_each_does_alone():
    x, labels = labelled("normal", 150, 2, 0)
    scores = classify(x, labels, k=range(1, 121), at=x[:1]).scores
    for k in (1, 52, 53, 120):
        assert scores[k - 1] == classify(x, labels, k=[k], at=x[:1]).accuracy


@pytest.mark.parametrize("other", ["a", "z"])
def test_a_tied_vote_goes_to_the_nearest_row_then_to_the_larger_class(other):
    assert classify([0, 10], [other, "b"], k=2, at=[9]).labels.tolist() == ["b"]
    assert classify([-1, 1, 50], [other, "b", "b"], k=2, at=[0]).labels.tolist() == ["b"]


def test_standardizing_frees_the_answer_from_each_axis_s_units():
    x, labels = labelled("skewed", 300, 3, 0)
    x[:, 2] = 7.0
    at, units = x[:40] + 0.1, np.array([1e-150, 1e150, 1.0])
    result = classify(x * units, labels, k=5, standardize=True, at=at * units)
    deviations = [*x[:, :2].std(axis=0), 1.0]
    exact = np.array([vote_shares(x, labels, point, 5, "uniform", deviations) for point in at])
    np.testing.assert_allclose(result.probabilities, exact[:, result.classes])


@pytest.mark.parametrize(
    "labels", [[7, -1], [True, False], [0.5, 0.25], ["b", "a"], np.array(["b", "a"], object)]
)
def test_labels_keep_their_type(labels):
    result = classify([0, 1], labels, k=1, at="data")
    assert [(type(label), label) for label in result.labels.tolist()] == [(type(one), one) for one in labels]
    assert result.classes.tolist() == sorted(labels)


def test_a_decision_grid_is_nested_in_axis_order():
    result = classify([[0, 0], [4, 0]], ["left", "right"], k=1, grid=Grid(0, [4, 1], [4, 2]))
    assert result.labels.tolist() == [["left"] * 2] * 2 + [["right"] * 2] * 2
    assert result.probabilities.shape == (4, 2, 2)


def test_the_default_grid_stays_on_the_bulk():
    axes = classify(*labelled("outliers", 300, 2, 0)).axes
    assert all(-6 < axis[0] < -2 and 2 < axis[-1] < 6 for axis in axes)


@pytest.mark.parametrize("bandwidth", [[0.3, 0.5], "auto"])
def test_kde_is_bayes_rule_even_in_the_far_tail(bandwidth):
    x, labels = labelled("normal", 900, 2, 0)
    at = formulas.hard_queries(x, 60)
    result = classify(x, labels, method="kde", bandwidth=bandwidth, at=at)
    logs = [formulas.log_density(x[labels == code], at, result.bandwidth) for code in range(3)]
    exact = softmax(np.transpose(logs) + np.log(np.bincount(labels)), axis=1)
    np.testing.assert_allclose(result.probabilities, exact, atol=1e-8)
    assert result.labels.tolist() == exact.argmax(axis=1).tolist()


def test_kde_beyond_every_window_takes_the_nearest_row():
    result = classify([0, 1], ["a", "b"], method="kde", kernel="boxcar", bandwidth=0.2, at=[0, 5])
    np.testing.assert_array_equal(result.probabilities, [[1, 0], [np.nan, np.nan]])
    assert (result.labels.tolist(), result.warnings[0].code) == (["a", "b"], "zero_density")


def test_one_row():
    result = classify([3.0], ["only"])
    assert (result.k, set(result.labels), result.warnings[0].code) == (1, {"only"}, "one_class")


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"k": 4}, "k"),
        ({"k": [3]}, "k"),
        ({"k": 1.5}, "k"),
        ({"k": "best"}, "k"),
        ({"labels": ["a", 1, 2]}, "labels"),
        ({"labels": ["a", None, "b"]}, "labels"),
        ({"labels": ["a", "b"]}, "labels"),
        ({"votes": "loud"}, "votes"),
        ({"standardize": "no"}, "standardize"),
        ({"bandwidth": 1}, "bandwidth"),
        ({"method": "kde", "k": 1}, "k"),
        ({"method": "kde", "votes": "distance"}, "votes"),
    ],
)
def test_bad_options_are_refused_before_any_value_is_read(options, field):
    with pytest.raises(InputError) as refusal:
        work.quote(lambda: classify([0, 1, 2], **{"labels": [0, 1, 1], **options}))
    assert refusal.value.field == field


@pytest.mark.parametrize(("labels", "words"), [(np.arange(1001), "1,001 classes"), ([1, np.nan], "row 1")])
def test_bad_labels_are_named(labels, words):
    with pytest.raises(InputError, match=words):
        classify(np.arange(len(labels)), labels)
