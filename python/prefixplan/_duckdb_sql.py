"""Writes DuckDB's SQL, and prepares a connection to read a table's files."""

import hashlib
import re
from collections.abc import Iterable
from typing import TypeAlias

import duckdb

from . import _reading
from ._store import File, Store
from ._table import Table
from ._types import Type

Connection: TypeAlias = duckdb.DuckDBPyConnection

_SPECIAL = re.compile(r"[*?\[]")


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    match value:
        case str():
            return "'" + value.replace("'", "''") + "'"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    return "NULL" if value is None else str(value)


def type_name(type: Type) -> str:
    children = [type_name(child) for child in type.children]
    match type.kind:
        case "array":
            return f"{children[0]}[]"
        case "map":
            return f"MAP({', '.join(children)})"
        case "struct":
            fields = (f"{identifier(name)} {type_name(child)}" for name, child in type.fields)
            return f"STRUCT({', '.join(fields)})"
        case "decimal":
            return f"DECIMAL({type.precision}, {type.scale})"
    return type.kind.upper()


def setting(connection: Connection, name: str) -> object:
    return connection.sql(f"SELECT current_setting({literal(name)})").fetchall()[0][0]


def patterns(connection: Connection, paths: list[str]) -> list[str]:
    """DuckDB takes every path for a pattern, and what follows a '?' in S3 for its settings.

    One setting turns both off, but for the whole connection, so it is used only where it must be.
    """
    together = "".join(paths)
    if not _SPECIAL.search(together):
        return paths
    if paths[0].startswith("s3://"):
        if "?" in together:
            connection.execute("SET s3_url_compatibility_mode = true")
        if setting(connection, "s3_url_compatibility_mode"):
            return paths
    return [_SPECIAL.sub(r"[\g<0>]", path) for path in paths]


def reader(kind: str, patterns: list[str], raw: str = "", **options: object) -> str:
    """A call that reads files, of which all or none are gzipped. `raw` is more of its SQL."""
    options["hive_partitioning"] = False
    if kind == "json":
        options |= {"format": "newline_delimited", "records": "true"}
    # DuckDB's own test fails on a name with a '?'.
    if kind != "parquet" and _reading.is_gzip(patterns[0]):
        options["compression"] = "gzip"
    named = "".join(f", {name} = {literal(value)}" for name, value in options.items())
    return f"read_{kind}({literal(patterns)}{named}{raw})"


def authorize(
    connection: Connection,
    table: Table,
    files: list[File],
    store: Store,
    prefixes: Iterable[str] = (),
) -> None:
    """Lets DuckDB read a table's files, and list prefixes, with the settings that found them."""
    # An index may place a partition anywhere.
    roots = {table.root if file.path.startswith(table.root) else file.location for file in files}
    scope = sorted(map(_reading.engine_path, filter(_reading.is_remote, roots.union(prefixes))))
    if not scope:
        return
    settings: dict[str, object] = {
        "scope": scope,
        "region": store.region or "us-east-1",
        "requester_pays": store.requester_pays,
        "key_id": "" if store.anonymous else store.access_key,
        "secret": "" if store.anonymous else store.secret_key,
        "session_token": "" if store.anonymous else store.session_token,
    }
    if store.endpoint:
        scheme, _, host = store.endpoint.rstrip("/").rpartition("://")
        settings |= {"endpoint": host, "use_ssl": scheme.lower() != "http", "url_style": "path"}
    name = "prefixplan_" + hashlib.sha256(repr(scope).encode()).hexdigest()[:16]
    # Parameters keep the keys out of error messages and logs.
    slots = ", ".join(f"{key} ?" for key in settings)
    statement = f"CREATE OR REPLACE TEMPORARY SECRET {name} (TYPE s3, {slots})"
    connection.execute(statement, list(settings.values()))
