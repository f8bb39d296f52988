"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

# A spreadsheet set to another separator starts a new cell at a semicolon, a tab or a line break.
_FORMULA_START = re.compile(
    r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=\s)"
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The header and each row as a line of CSV. Numbers stay numbers, and None is empty."""
    line = io.StringIO()
    writer = csv.writer(line)
    for row in itertools.chain([header], rows):
        writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in row)
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _inert(text: str) -> str:
    """An apostrophe goes before whatever could be taken for a formula."""
    shown = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
    return _FORMULA_START.sub("'", shown)
