"""How good the model is, and its versions."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence

from fastapi import APIRouter, Request, Response

from photojury.photos import Floats
from photojury.units import counted
from photojury_app.api.access import TheService
from photojury_app.api.parameters import Version
from photojury_app.dashboard import charts
from photojury_app.dashboard.charts import Axis, Chart, Mark
from photojury_app.dashboard.rendering import back_to, render
from photojury_app.dashboard.visitors import EDITS
from photojury_workers import actions
from photojury_workers.queries.checkup import Checkup, checkup
from photojury_workers.queries.status import ModelVersion, model_versions, status

router = APIRouter()

_RECENT = 30
_SEARCHED = 1_500
"""Two weeks of retrains, among which one version a day is still stored."""
_VOTE_BANDS: dict[float, str] = {
    1: "1",
    2: "2",
    3: "3-4",
    5: "5-9",
    10: "10-29",
    30: "30-99",
    100: "100+",
}
_WEIGHT_BANDS = {
    0: "0.5",
    0.6: "0.6",
    0.7: "0.7",
    0.8: "0.8",
    0.9: "0.9",
    0.95: "0.95",
    0.99: "0.99",
}


@router.get("/model")
def show(request: Request, service: TheService) -> Response:
    versions, sample = model_versions(service, _SEARCHED), checkup(service)
    return render(
        request,
        "model.html",
        status=status(service),
        versions=[each for at, each in enumerate(versions) if at < 10 or each.stored],
        history=_accuracy(versions[:_RECENT]),
        sample=sample,
        charts=_charts_of(sample) if sample else None,
    )


@router.post("/roll-back", dependencies=EDITS)
def roll_back(service: TheService, version: Version = None) -> Response:
    actions.roll_back(service, version)
    return back_to("model", "rolled-back")


@router.post("/release", dependencies=EDITS)
def release(service: TheService) -> Response:
    actions.release(service)
    return back_to("model", "released")


def _accuracy(versions: Sequence[ModelVersion]) -> Chart | None:
    dots = [
        Mark(each.version, srcc, f"Version {each.version}, {each.state}: {srcc:.3f}", 3.5)
        for each in reversed(versions)
        if (srcc := each.figures.get("srcc")) is not None
    ]
    if not dots:
        return None
    across = Axis.over("Version", dots[0].x, dots[-1].x, "{:.0f}".format, finest=1)
    up = Axis.over("Rank correlation", min(0, *(dot.y for dot in dots)), 1)
    return Chart(across, up, dots, joined=True)


def _charts_of(sample: Checkup) -> dict[str, Chart]:
    scale, means = sample.summary.scale, sample.means.tolist()
    bands = [
        Mark(
            band.chance,
            band.share_high,
            f"{band.share_high:.0%} of {counted(band.photos, 'photo')}",
            radius=2.5 + 7 * math.sqrt(band.photos / len(means)),
        )
        for band in sample.calibration
    ]
    return {
        "agreement": Chart(
            Axis.over("Predicted", scale.low, scale.high),
            Axis.over("Mean rating", scale.low, scale.high),
            [Mark(*pair) for pair in zip(sample.predicted.tolist(), means, strict=True)],
            diagonal=True,
        ),
        "calibration": Chart(
            Axis.over("Stated chance of a high rating", 0, 1, "{:.0%}".format),
            Axis.over("Rated high", 0, 1, "{:.0%}".format),
            bands,
            joined=True,
            diagonal=True,
        ),
        "ratings": charts.bar_chart(
            "Mean rating", "Photos", charts.by_step(scale, Counter(means).items())
        ),
        "votes": charts.bar_chart("Votes", "Photos", _banded(sample.counts, _VOTE_BANDS)),
        "weights": charts.bar_chart(
            "Weight, from", "Photos", _banded(sample.weights, _WEIGHT_BANDS)
        ),
    }


def _banded(values: Floats, bands: Mapping[float, str]) -> dict[str, int]:
    """How many values lie from each band's start up to the next one's."""
    starts = list(bands)
    counts = Counter(bisect_right(starts, value) - 1 for value in values.tolist())
    return {label: counts[at] for at, label in enumerate(bands.values())}
