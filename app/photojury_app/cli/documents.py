"""A folder's results as JSON, and the sentences that sum a list up."""

from dataclasses import asdict
from typing import Any

from photojury.folder import Folder
from photojury.jury import Jury
from photojury.lists.results import RULES, EliminationList, Selection
from photojury.units import counted, format_size


def about_folder(folder: Folder) -> dict[str, Any]:
    """What every JSON document of a folder holds beside its photos."""
    ratings = folder.ratings
    return {
        "unreadable": [{"id": photo, "reason": why} for photo, why in folder.unreadable.items()],
        "problems": list(ratings.problems) if ratings else [],
        "unmatched": dict(ratings.unmatched) if ratings else {},
    }


def about(jury: Jury) -> dict[str, Any]:
    summary = jury.model.summary
    return about_folder(jury.folder) | {
        "engine": summary.engine.name,
        "scale": asdict(summary.scale),
        "calibrated": summary.calibrated,
        "high": summary.high,
        "low": summary.low,
        "model": {"photos": summary.photos, "votes": summary.votes, **summary.figures},
    }


def of_list(jury: Jury, chosen: Selection | EliminationList) -> dict[str, Any]:
    totals = ["wanted", "shortfall", "left_out"]
    if isinstance(chosen, EliminationList):
        totals += ["bytes_over", "bytes_freed", "bytes_still_over", "expected_good_lost"]
    return {
        "photos": [entry.as_json() for entry in chosen.entries],
        **about(jury),
        **{name: getattr(chosen, name) for name in totals},
    }


def remarks_on(document: dict[str, Any]) -> list[str]:
    remarks = []
    if document.get("bytes_freed"):
        remarks.append(
            f"Deleting {counted(len(document['photos']), 'photo')} would free "
            f"{format_size(document['bytes_freed'])}, and is expected to lose "
            f"{document['expected_good_lost']:.2f} good ones. PhotoJury itself deletes nothing."
        )
    if document["shortfall"]:
        remarks.append(document["shortfall"])
    elif document["left_out"]:
        counts = (f"{count:,} {RULES[rule]}" for rule, count in document["left_out"].items())
        remarks.append(f"Left out: {', '.join(counts)}.")
    return remarks
