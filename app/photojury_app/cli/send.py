"""`photojury send`: tells a running service what a site already has."""

from pathlib import Path
from typing import Annotated

import typer

from photojury.errors import BadInput, PhotoJuryError

commands = typer.Typer()


@commands.command()
def send(
    source: Annotated[
        str,
        typer.Argument(help="A folder, an s3://bucket/prefix, a ratings file or an event file."),
    ],
    ratings: Annotated[
        Path | None, typer.Option(help="Ratings of the photos in that folder or prefix.")
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Let these photos reach a front page.")
    ] = False,
    pattern: Annotated[
        str | None,
        typer.Option(help="A regular expression for S3 keys, with groups owner, photo and album."),
    ] = None,
    reconcile: Annotated[
        bool,
        typer.Option("--reconcile", help="Send nothing; report how the service differs from it."),
    ] = False,
    url: Annotated[str | None, typer.Option(help="The service, if it runs elsewhere.")] = None,
    port: Annotated[int | None, typer.Option(help="The service's port on this host.")] = None,
    data: Annotated[
        Path | None, typer.Option(help="The service's data folder, which holds its token.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Backfill photos, ratings or events. It is safe to interrupt, and to run again."""
    from photojury_app.sending.runs import Run
    from photojury_producer import Client, ProducerError, Unavailable
    from photojury_workers.credentials import api_token
    from photojury_workers.settings import load_settings

    settings = load_settings(
        config, url=url, port=port, data=data, notifications={"public": public, "pattern": pattern}
    )
    if not (token := api_token(settings)):
        raise BadInput(
            f"There is no API token in {settings.data}. Set PHOTOJURY_TOKEN, "
            "or pass the service's data folder as --data."
        )
    try:
        with Client(settings.api_url, token, timeout=120, patience=3) as client:
            run = Run(client, settings, public)
            succeeded = (run.reconcile if reconcile else run.send)(source, ratings, as_json)
    except Unavailable as error:
        raise PhotoJuryError(
            f"{error} Start the service, or pass --url, and run this again."
        ) from None
    except ProducerError as error:
        raise PhotoJuryError(str(error)) from None
    if not succeeded:
        raise typer.Exit(1)
