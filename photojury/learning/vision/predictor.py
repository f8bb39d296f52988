"""A photo's score from its pixels, with its own votes left out."""

from dataclasses import dataclass

import numpy as np

from photojury.learning.ledger import Ledger, checksums
from photojury.learning.vision.design import Design, pixel_columns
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

    def predict(self, photos: Photos, learning: Learning) -> tuple[Floats, Floats]:
        """Each prediction, and its doubt: 1 amid many rated photos, more for an unfamiliar one."""
        predictions, doubts = np.empty((2, len(photos)))
        for rows, vectors in photos.chunks(1024):
            matrix, guesses = self.design.rows(vectors)
            means, counts = self.ledger.find(photos.keys[rows], checksums(vectors))
            weights = weights_of(counts, learning)
            corrections, leverages = left_out(self.ridge, matrix, means - guesses, weights)
            # Doubt about the site's general level moves the thresholds too, so it is not counted.
            unlearnt = squared_lengths(pixel_columns(matrix)) / self.ridge.penalty
            predictions[rows] = guesses + corrections
            doubts[rows] = 1 + np.clip(leverages, 0, unlearnt)
        return predictions, doubts
