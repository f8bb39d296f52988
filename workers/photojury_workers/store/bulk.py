"""Thousands of rows in one statement. This is where the two databases differ."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql


def among(
    connection: sa.Connection, column: sa.ColumnElement[Any], values: Iterable[Any]
) -> sa.ColumnElement[bool]:
    """`column IN values`, with one parameter however many values there are."""
    if connection.dialect.name == "sqlite":
        given = sa.func.json_each(json.dumps(list(values))).table_valued("value")
        return column.in_(sa.select(given.c.value))
    return column == sa.any_(_array(column, values))


def among_pairs(
    connection: sa.Connection, table: sa.Table, pairs: Collection[tuple[int, int]]
) -> sa.ColumnElement[bool]:
    """The rows of a table whose key is two whole numbers."""
    first, second = table.primary_key
    if connection.dialect.name == "sqlite":
        pair = sa.func.json_each(json.dumps(list(pairs))).table_valued("value").c.value
        given = sa.select(sa.func.json_extract(pair, "$[0]"), sa.func.json_extract(pair, "$[1]"))
    else:
        given = sa.select(
            sa.func.unnest(_array(first, (pair[0] for pair in pairs))),
            sa.func.unnest(_array(second, (pair[1] for pair in pairs))),
        )
    return sa.tuple_(first, second).in_(given)


def unindexed(text: sa.ColumnElement[str]) -> sa.ColumnElement[str]:
    """For a filter that most rows pass. Without statistics, SQLite would walk its index."""
    return text.concat("")


def fetch(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> list[Any]:
    """The driver's own tuples, which cost a third of SQLAlchemy's rows. No type is converted."""
    with connection.execute(query) as result:
        return list(result.cursor.fetchall())


def upsert(
    connection: sa.Connection,
    table: sa.Table,
    names: Sequence[str],
    rows: Sequence[tuple[Any, ...]],
    *,
    replace: bool = True,
) -> None:
    """Insert the rows. One whose key is taken replaces that row's values, or else is dropped."""
    if not rows:
        return
    keys = [column.name for column in table.primary_key]
    changes = ", ".join(f'"{name}" = excluded."{name}"' for name in names if name not in keys)
    conflict = f"UPDATE SET {changes}" if replace else "NOTHING"
    insert = f"INSERT INTO {table.name} ({_listed(names)}) {{}} ON CONFLICT ({_listed(keys)}) DO "
    if connection.dialect.name == "sqlite":
        values = f"VALUES ({', '.join('?' * len(names))})"
        connection.exec_driver_sql(insert.format(values) + conflict, list(rows))
    else:
        values = f"SELECT * FROM {_unnested(connection, table, names)}"
        connection.exec_driver_sql(insert.format(values) + conflict, _columns(rows))


def update(
    connection: sa.Connection,
    table: sa.Table,
    names: Sequence[str],
    rows: Sequence[tuple[Any, ...]],
) -> None:
    """Set these columns. Each row holds their values, and then its `key`."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        changes = ", ".join(f'"{name}" = ?' for name in names)
        connection.exec_driver_sql(f"UPDATE {table.name} SET {changes} WHERE key = ?", list(rows))
    else:
        changes = ", ".join(f'"{name}" = given."{name}"' for name in names)
        given = f"{_unnested(connection, table, [*names, 'key'])} AS given({_listed(names)}, key)"
        connection.exec_driver_sql(
            f"UPDATE {table.name} SET {changes} FROM {given} WHERE {table.name}.key = given.key",
            _columns(rows),
        )


def _array(column: sa.ColumnElement[Any], values: Iterable[Any]) -> sa.ColumnElement[Any]:
    return sa.literal(list(values), postgresql.ARRAY(column.type))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _unnested(connection: sa.Connection, table: sa.Table, names: Sequence[str]) -> str:
    arrays = (f"%s::{table.c[name].type.compile(connection.dialect)}[]" for name in names)
    return f"unnest({', '.join(arrays)})"


def _columns(rows: Sequence[tuple[Any, ...]]) -> tuple[list[Any], ...]:
    return tuple(map(list, zip(*rows, strict=True)))
