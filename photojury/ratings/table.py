"""Finds the table in a ratings file: its separator, its header and its rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from photojury.errors import BadInput
from photojury.text import read_text
from photojury.units import format_size

MOST_BYTES = 10**9
_MOST_TITLE_LINES = 100
_LONGEST_HEADER = 100_000
_MOST_LINES_IN_A_ROW = 20
_SEPARATORS = ",;\t|"

# Where several columns fit, the name that comes first here wins.
_SYNONYMS = {
    "photo": "photo path filepath file filename photopath imagepath photofile imagefile photoname "
    "imagename image img picture pic foto photoid imageid imgid pictureid fileid item itemid "
    "name id",
    "rater": "rater raterid ratername voter voterid user userid username member memberid reviewer "
    "judge juror annotator participant participantid worker workerid person ratedby",
    "rating": "rating score stars vote grade value mark points starrating ratingvalue",
    "mean": "mean meanrating meanscore meanvote ratingmean scoremean average averagerating "
    "averagescore avg avgrating avgscore ratingavg mos meanopinionscore consensus",
    "count": "count votecount votescount ratingcount ratingscount n votes nvotes numvotes "
    "numberofvotes totalvotes ratings nratings numratings numberofratings raters voters",
    "group": "group groupid groupname series theme",
}
_EXPECTED = "the columns photo,rater,rating or photo,mean,count"


@dataclass(frozen=True)
class Table:
    header: list[str]
    columns: dict[str, int]
    """The place of `photo`, `rating` (a vote or a mean) and any of `rater`, `count`, `group`."""
    rows: Iterator[tuple[int, list[str]]]
    """The rows that are not empty, each with its line number."""


def read_table(path: Path) -> Table:
    lines = io.StringIO(_text(path), newline="").readlines()
    if not any(line.strip() for line in lines):
        raise BadInput(f"{path} is empty. Export the ratings again, with {_EXPECTED}.")
    nearest: dict[str, int] = {}
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in _SEPARATORS:
            header, _ = _cells([line[:_LONGEST_HEADER]], separator)
            columns = _columns(header)
            if {"photo", "rating"} <= columns.keys():
                return Table(header, columns, _rows(lines, index + 1, separator))
            nearest = max(nearest, columns, key=len)
    missing = " or ".join(repr(name) for name in ("photo", "rating") if name not in nearest)
    raise BadInput(
        f"{path}: found no {missing} column; the file begins {lines[0].strip()[:60]!r}. "
        f"Save it as CSV, with a header line that names {_EXPECTED}."
    )


def _text(path: Path) -> str:
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise BadInput(
            f"{path} is larger than {format_size(MOST_BYTES)}. "
            "Sum the votes up as photo,mean,count, or send them to the service as events."
        )
    return read_text(path)


def _columns(header: list[str]) -> dict[str, int]:
    names = [_bare(cell) for cell in header]
    columns = {}
    for role, synonyms in _SYNONYMS.items():
        if name := next((name for name in synonyms.split() if name in names), None):
            columns[role] = names.index(name)
    if "rater" in columns and "rating" in columns:
        return {role: place for role, place in columns.items() if role not in ("mean", "count")}
    if "mean" in columns:
        columns["rating"] = columns.pop("mean")
    if "count" in columns and "rating" in columns:
        columns.pop("rater", None)
    return columns


def _bare(heading: str) -> str:
    """ "Mean rating (1-7)" becomes "meanrating"."""
    return re.sub(r"[(\[].*|[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def _rows(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    while start < len(lines):
        if '"' in lines[start]:
            cells, used = _cells(lines[start : start + _MOST_LINES_IN_A_ROW], separator)
        else:
            cells, used = lines[start].split(separator), 1
        cells = [cell.strip(" \t\r\n\0\xa0\u200b\ufeff") for cell in cells]
        if any(cells):
            yield start + 1, cells
        start += used


def _cells(lines: list[str], separator: str) -> tuple[list[str], int]:
    """The first row and its number of lines. A quote that is left open spoils only one line."""
    for some_lines, strict in ((lines, True), (lines[:1], False)):
        reader = csv.reader(some_lines, delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            continue
    return lines[:1], 1
