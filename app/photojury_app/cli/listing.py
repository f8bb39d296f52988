"""Prints scores and lists as a table, JSON or CSV, and writes their contact sheets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from photojury.folder import Folder
from photojury.jury import Jury
from photojury.learning.model import Summary
from photojury.lists.results import RULES, EliminationList, Entry, Selection
from photojury.units import counted, format_size
from photojury.verdict import Verdict
from photojury_app.cli import output
from photojury_app.cli.folder_options import Format, ListFormat

_VERDICT_FIELDS = [field.name for field in fields(Verdict)]
_ENTRY_FIELDS = ["id", *_VERDICT_FIELDS, "bytes", "kind", "reason", "keeper"]


def about_folder(folder: Folder) -> dict[str, Any]:
    """What every JSON document of a folder holds beside its photos."""
    ratings = folder.ratings
    return {
        "unreadable": [{"id": photo, "reason": why} for photo, why in folder.unreadable.items()],
        "problems": list(ratings.problems) if ratings else [],
        "unmatched": dict(ratings.unmatched) if ratings else {},
    }


def about_model(summary: Summary) -> dict[str, Any]:
    return {
        "engine": summary.engine.name,
        "scale": asdict(summary.scale),
        "calibrated": summary.calibrated,
        "high": summary.high,
        "low": summary.low,
        "model": {"photos": summary.photos, "votes": summary.votes, **summary.figures},
    }


def about(jury: Jury) -> dict[str, Any]:
    return about_folder(jury.folder) | about_model(jury.model.summary)


def print_scores(verdicts: Mapping[str, Verdict], form: Format, context: dict[str, Any]) -> None:
    header = ["id", *_VERDICT_FIELDS]
    rows = (
        [photo, *(getattr(verdict, name) for name in _VERDICT_FIELDS)]
        for photo, verdict in verdicts.items()
    )
    if form.json:
        output.print_json(
            {"photos": [dict(zip(header, row, strict=True)) for row in rows]} | context
        )
    elif form.csv:
        output.print_csv(header, rows)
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


def print_list(
    title: str,
    chosen: Selection | EliminationList,
    form: ListFormat,
    context: dict[str, Any],
    read: Callable[[str], bytes],
) -> None:
    entries, remarks = chosen.entries, _remarks(chosen)
    if form.html:
        from photojury import sheets

        sheets.write_page(sheets.contact_sheet(title, remarks, entries, read), form.html)
    if form.json:
        output.print_json({"photos": [e.as_json() for e in entries]} | context | _totals(chosen))
    elif form.csv:
        documents = (entry.as_json() for entry in entries)
        output.print_csv(_ENTRY_FIELDS, ([d[name] for name in _ENTRY_FIELDS] for d in documents))
    elif entries:
        _print_entries(entries, with_sizes=isinstance(chosen, EliminationList))
    for remark in remarks:
        (output.note if form.json or form.csv else output.say)(remark)
    if form.html:
        output.note(f"The contact sheet is {form.html}.")


def _print_entries(entries: Sequence[Entry], *, with_sizes: bool) -> None:
    output.print_table(
        ["#", "Score", *["Size"] * with_sizes, "Photo", "Why"],
        (
            [place, e.verdict.score, *[format_size(e.bytes)] * with_sizes, e.id, e.reason]
            for place, e in enumerate(entries, start=1)
        ),
    )


def _totals(chosen: Selection | EliminationList) -> dict[str, Any]:
    names = ["wanted", "shortfall", "left_out"]
    if isinstance(chosen, EliminationList):
        names += ["bytes_over", "bytes_freed", "bytes_still_over", "expected_good_lost"]
    return {name: getattr(chosen, name) for name in names}


def _remarks(chosen: Selection | EliminationList) -> list[str]:
    remarks = []
    if isinstance(chosen, EliminationList) and chosen.entries:
        remarks.append(
            f"Deleting {counted(len(chosen.entries), 'photo')} would free "
            f"{format_size(chosen.bytes_freed)}, and is expected to lose "
            f"{chosen.expected_good_lost:.2f} good ones. PhotoJury itself deletes nothing."
        )
    if chosen.shortfall:
        remarks.append(chosen.shortfall)
    elif chosen.left_out:
        counts = (f"{count:,} {RULES[rule]}" for rule, count in chosen.left_out.items())
        remarks.append(f"Left out: {', '.join(counts)}.")
    return remarks
