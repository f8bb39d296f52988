"""A photo's score from its pixels, with its own votes left out."""

from dataclasses import dataclass

import numpy as np

from photojury.learning.ledger import Ledger, checksums
from photojury.learning.vision.design import Design, without_level
from photojury.learning.vision.ridge import Ridge, left_out, squared_lengths
from photojury.options import Learning
from photojury.photos import Floats, Photos, trust


def weights_of(counts: Floats, learning: Learning) -> Floats:
    return trust(counts) if learning.weighted else np.sign(counts)


@dataclass(frozen=True)
class Predictor:
    design: Design
    ridge: Ridge
    ledger: Ledger
    noise: float
    """The variance of a target of weight 1, over that of what pixels can never tell."""

    def predict(self, photos: Photos, learning: Learning) -> tuple[Floats, Floats]:
        """Each prediction, and its doubt: its error variance over the least that there can be."""
        predictions, doubts = np.empty((2, len(photos)))
        for rows, vectors in photos.chunks(1024):
            matrix, guesses = self.design.rows(vectors)
            means, counts = self.ledger.find(photos.keys[rows], checksums(vectors))
            weights = weights_of(counts, learning)
            corrections, leverages = left_out(self.ridge, matrix, means - guesses, weights)
            # Doubt about the site's general level moves the thresholds along with the scores. It
            # matters only to a fitted photo, whose left-out prediction has a level of its own.
            unlearnt = squared_lengths(without_level(matrix)) / self.ridge.penalty
            leverages = np.clip(leverages, 0, np.where(counts, np.inf, unlearnt))
            predictions[rows], doubts[rows] = guesses + corrections, 1 + self.noise * leverages
        return predictions, doubts
