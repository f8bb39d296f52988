"""Prints scores and lists as a table, JSON or CSV, and writes their contact sheets."""

from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any

from photojury.folder import Folder
from photojury.jury import Jury
from photojury.lists.results import RULES, EliminationList, Selection
from photojury.units import counted, format_size
from photojury.verdict import Verdict
from photojury_app.cli import output
from photojury_app.cli.folder_options import Format, ListFormat

_VERDICT_FIELDS = [field.name for field in fields(Verdict) if not field.name.startswith("may_")]
_LIST_FIELDS = ["id", *_VERDICT_FIELDS, "bytes", "kind", "reason", "keeper"]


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


def print_scores(jury: Jury, form: Format) -> None:
    verdicts = jury.score()
    if form.json:
        photos = [{"id": photo} | asdict(verdict) for photo, verdict in verdicts.items()]
        output.print_json({"photos": photos} | about(jury))
    elif form.csv:
        rows = ([p, *(getattr(v, name) for name in _VERDICT_FIELDS)] for p, v in verdicts.items())
        output.print_csv(["id", *_VERDICT_FIELDS], rows)
    else:
        output.print_table(
            ["#", "Score", "90% interval", "Predicted", "Votes", "Mean", "Photo"],
            (
                [
                    place,
                    v.score,
                    f"{v.lower:.2f} - {v.upper:.2f}",
                    v.predicted,
                    v.votes,
                    v.mean,
                    name,
                ]
                for place, (name, v) in enumerate(verdicts.items(), start=1)
            ),
        )


def print_folder_list(
    title: str, jury: Jury, chosen: Selection | EliminationList, form: ListFormat
) -> None:
    totals = ["wanted", "shortfall", "left_out"]
    if isinstance(chosen, EliminationList):
        totals += ["bytes_over", "bytes_freed", "bytes_still_over", "expected_good_lost"]
    document = {
        "photos": [entry.as_json() for entry in chosen.entries],
        **about(jury),
        **{name: getattr(chosen, name) for name in totals},
    }
    print_list(f"{title} {jury.folder.path.name}", document, form, jury.folder.read)


def print_list(
    title: str, document: dict[str, Any], form: ListFormat, read: Callable[[str], bytes]
) -> None:
    """The document is a list as JSON, from a folder or from the service."""
    photos, remarks = document["photos"], _remarks(document)
    if form.html:
        from photojury import sheets

        sheets.write_page(sheets.contact_sheet(title, remarks, photos, read), form.html)
    if form.json:
        output.print_json(document)
    elif form.csv:
        output.print_csv(_LIST_FIELDS, ([photo[name] for name in _LIST_FIELDS] for photo in photos))
    elif photos:
        sized = "bytes_freed" in document
        output.print_table(
            ["#", "Score", *["Size"] * sized, "Photo", "Why"],
            (
                [place, p["score"], *[format_size(p["bytes"])] * sized, p["id"], p["reason"]]
                for place, p in enumerate(photos, start=1)
            ),
        )
    for remark in remarks:
        (output.note if form.json or form.csv else output.say)(remark)
    if form.html:
        output.note(f"The contact sheet is {form.html}.")


def _remarks(document: dict[str, Any]) -> list[str]:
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
