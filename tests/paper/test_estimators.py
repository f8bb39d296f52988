import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB

from photojury.errors import CannotFit
from photojury.learning.paper.columns import Scaling
from photojury.learning.paper.naive_bayes import NaiveBayes
from photojury.learning.paper.regression import least_squares, predict


def problem(count, width=6):
    random = np.random.default_rng(count)
    matrix = random.random((count, width))
    targets = matrix @ random.normal(size=width) + random.normal(0, 0.3, count)
    return matrix, targets, random.uniform(0.5, 1, count)


def test_columns_are_scaled_and_clipped_before_their_powers_are_taken():
    scaling = Scaling.of(np.array([[10.0, 3], [50, 3]]))
    assert scaling.columns(np.array([[20.0, 3], [90, 7], [0, 1]])).tolist() == [
        [1 / 4, 0, 1 / 16, 0, 1 / 64, 0, 1 / 2, 0],
        [1, 0] * 4,
        [0, 0] * 4,
    ]


@pytest.mark.parametrize("count", [50, 10_000])
def test_regression_is_scikit_learns(count):
    matrix, targets, weights = problem(count)
    reference = LinearRegression().fit(matrix, targets, sample_weight=weights)
    beta = least_squares(matrix, targets, weights)
    assert beta == pytest.approx([reference.intercept_, *reference.coef_])


def test_regression_on_fewer_photos_than_columns_is_the_pseudo_inverse():
    matrix, targets, weights = problem(10, width=30)
    root = np.diag(np.sqrt(weights))
    expected = np.linalg.pinv(root @ np.column_stack([np.ones(10), matrix])) @ root @ targets
    assert least_squares(matrix, targets, weights) == pytest.approx(expected)


def test_a_column_that_is_the_rounded_sum_of_others_is_not_fitted_to_its_rounding():
    matrix, targets, weights = problem(200)
    with_sum = np.column_stack([matrix, matrix[:, :3].sum(axis=1).astype(np.float32)])
    beta = least_squares(with_sum, targets, weights)
    assert np.abs(beta).max() < 10
    plain = predict(matrix, least_squares(matrix, targets, weights))
    assert predict(with_sum, beta) == pytest.approx(plain, abs=1e-5)


@pytest.mark.parametrize("count", [80, 10_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_classifier_is_gaussian_nb(count, weighted):
    matrix, targets, weights = problem(count)
    labels, weights = targets > np.quantile(targets, 0.75), weights if weighted else None
    reference = GaussianNB().fit(matrix, labels, sample_weight=weights).predict_log_proba(matrix)
    log_odds = NaiveBayes.fit(matrix, labels, weights).log_odds(matrix)
    assert log_odds == pytest.approx(reference[:, 1] - reference[:, 0], abs=1e-6)


@pytest.mark.parametrize("components", [1, 3])
@pytest.mark.parametrize("constant", [0, 0.1])
def test_a_constant_column_changes_no_odds(components, constant):
    matrix, targets, _ = problem(90)
    labels, wider = targets > np.median(targets), np.column_stack([matrix, np.full(90, constant)])
    plain = NaiveBayes.fit(matrix, labels, components=components).log_odds(matrix)
    classifier = NaiveBayes.fit(wider, labels, components=components)
    assert classifier.log_odds(wider + np.eye(7)[6]) == pytest.approx(plain)


@pytest.mark.parametrize("components", [1, 16])
def test_a_class_of_one_photo_gives_finite_odds(components):
    matrix, targets, _ = problem(12)
    classifier = NaiveBayes.fit(matrix, targets == targets.max(), components=components)
    assert np.isfinite(classifier.log_odds(matrix)).all()
    assert classifier.log_odds(matrix).argmax() == targets.argmax()


def test_mixtures_separate_classes_that_single_gaussians_cannot():
    random = np.random.default_rng(0)
    labels = random.random(1000) < 0.5
    peaks = np.where(labels, random.choice([-3, 1], 1000), random.choice([-1, 3], 1000))
    matrix = (peaks + random.normal(0, 0.2, 1000))[:, None]
    single, mixed = (
        np.mean((NaiveBayes.fit(matrix, labels, components=count).log_odds(matrix) > 0) == labels)
        for count in (1, 2)
    )
    assert single < 0.6
    assert mixed > 0.99


def test_one_class_cannot_be_fitted():
    with pytest.raises(CannotFit, match="both classes"):
        NaiveBayes.fit(np.eye(3), np.ones(3, bool))
