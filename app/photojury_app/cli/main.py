"""The entry point: gathers the commands, and turns our errors into one line and an exit status."""

import sys

import typer

from photojury.errors import PhotoJuryError

app = typer.Typer(
    help="Learn a community's taste in photos; pick the best and list the worst.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app()
    except PhotoJuryError as error:
        print(f"photojury: {error}", file=sys.stderr)
        sys.exit(1)
