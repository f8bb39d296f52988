"""The evaluation protocol of Datta, Li and Wang (2007), on a site's own photos and ratings."""

from photojury.evaluation.protocol import evaluate
from photojury.evaluation.results import Evaluation, Figure

__all__ = ["Evaluation", "Figure", "evaluate"]
