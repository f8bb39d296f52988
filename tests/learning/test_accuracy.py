import numpy as np
import pytest
from scipy.stats import spearmanr

from photojury.learning.accuracy import figures, srcc


def test_srcc_is_scipys_with_ties():
    first, noise = np.random.default_rng(0).integers(0, 6, (2, 200))
    assert srcc(first, first + noise) == pytest.approx(spearmanr(first, first + noise).statistic)


def test_a_constant_has_no_correlation():
    assert srcc(np.ones(30), np.arange(30)) == 0


def test_figures_need_enough_photos():
    values = np.arange(20.0)
    assert figures(values + 2, values) == pytest.approx({"srcc": 1, "rmse": 2})
    assert figures(values[:19], values[:19]) == {}
