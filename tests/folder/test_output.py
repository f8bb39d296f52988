import csv
import sys

import pytest

from photojury.spreadsheets import csv_lines
from photojury_app.cli import output


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-a.jpg", "'-a.jpg"),
        ("\t+1", "'\t'+1"),
        ("a;=1+1", "a;'=1+1"),
        ("\x1b[2J", "\\x1b[2J"),
        ('a-b, "c"\n.jpg', 'a-b, "c"\n.jpg'),
    ],
)
def test_csv_holds_no_formula_and_keeps_numbers(text, cell):
    rows = list(csv.reader(csv_lines(["a", "b", "c"], [[text, -1.5, None]])))
    assert rows == [["a", "b", "c"], [cell, "-1.5", ""]]


@pytest.mark.parametrize("terminal", [False, True])
def test_a_table_shows_users_text_as_text(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    output.print_table(["Photo", "Score"], [["[red]a[/] :smile: \x1b[2J\n\u202e", 1.234]])
    assert "[red]a[/] :smile: \\x1b[2J\\n\\u202e" in (shown := capsys.readouterr().out)
    assert "1.23" in shown


def test_long_notes_end_with_a_count(capsys):
    output.notes(["a\x07", "b", "c"], most=1)
    assert capsys.readouterr() == ("", "a\\x07\n... and 2 more.\n")
