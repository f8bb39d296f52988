"""Creating and upgrading the store, with Alembic."""

import secrets
from pathlib import Path

import sqlalchemy as sa

from photojury.errors import BadInput
from photojury_workers.store import tables
from photojury_workers.store.database import Database
from photojury_workers.store.site import Site

MIGRATIONS = Path(__file__).parent / "migrations"
# A migration's file name starts with its revision, so the newest is known without Alembic.
HEAD = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return found


def require_current(database: Database) -> None:
    with database.reading() as connection:
        found = _known_revision(database, connection)
    if found is None:
        raise BadInput(f"{database} holds no PhotoJury store. Run `photojury migrate` to make one.")
    if found != HEAD:
        raise BadInput(f"{database} is from an older release. Run `photojury migrate`.")


def migrate(database: Database, *, only_if_empty: bool = False) -> None:
    """All or nothing, and safe when several processes try at once."""
    with database.writing() as connection:
        found = _known_revision(database, connection)
        if found == HEAD or (found and only_if_empty):
            return
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        if found is None:
            connection.execute(tables.site.insert(), vars(Site(secrets.token_hex(32))))


def _known_revision(database: Database, connection: sa.Connection) -> str | None:
    found = revision(connection)
    if found and found > HEAD:
        raise BadInput(f"{database} is from a newer release (format {found}). Upgrade PhotoJury.")
    return found
