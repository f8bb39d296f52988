"""Thousands of rows in one statement. This is where the two databases differ."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa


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
        given, parameters = _unnested(connection, table, names, rows)
        connection.exec_driver_sql(insert.format(f"SELECT * FROM {given}") + conflict, parameters)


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
        given, parameters = _unnested(connection, table, [*names, "key"], rows)
        connection.exec_driver_sql(
            f"UPDATE {table.name} SET {changes} FROM {given} AS given({_listed(names)}, key) "
            f"WHERE {table.name}.key = given.key",
            parameters,
        )


def _array(column: sa.ColumnElement[Any], values: Iterable[Any]) -> sa.ColumnElement[Any]:
    elements = sa.func.json_array_elements_text(
        sa.cast(sa.literal(json.dumps(list(values))), sa.JSON)
    )
    return sa.cast(sa.func.array(sa.select(elements).scalar_subquery()), sa.ARRAY(column.type))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _unnested(
    connection: sa.Connection,
    table: sa.Table,
    names: Sequence[str],
    rows: Sequence[tuple[Any, ...]],
) -> tuple[str, tuple[Any, ...]]:
    """The rows as a PostgreSQL table, with its parameters. psycopg is slow to write an array."""
    arrays, parameters = [], list[Any]()
    for name, values in zip(names, zip(*rows, strict=True), strict=True):
        if isinstance(kind := table.c[name].type, sa.LargeBinary):
            arrays.append("%b::bytea[]")
            parameters.append(list(values))
        else:
            elements = "ARRAY(SELECT json_array_elements_text(%s::json))"
            arrays.append(f"{elements}::{kind.compile(connection.dialect)}[]")
            parameters.append(json.dumps(values))
    return f"unnest({', '.join(arrays)})", tuple(parameters)
