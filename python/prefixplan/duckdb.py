"""A plan's files as a DuckDB relation."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import duckdb

from . import _reading
from ._plan import Plan
from ._reading import FILE, Shape
from ._store import File, Store
from ._table import Table
from ._types import Names, Type

__all__ = ["scan"]

Connection: TypeAlias = duckdb.DuckDBPyConnection


def scan(
    source: Plan | Table,
    *,
    store: Store | None = None,
    connection: Connection | None = None,
) -> duckdb.DuckDBPyRelation:
    """Every row of the selected partitions, with the declared columns and then the keys.

    The files are listed now. The caller applies `plan.residual`. For a table in S3, `connection`
    (by default DuckDB's own) gains a temporary secret with the store's settings, for that table.
    """
    plan = _reading.as_plan(source)
    shape = Shape(plan.table)
    store = store or Store.from_environment()
    connection = connection or duckdb.default_connection()
    files = _reading.with_data(plan.files(store))
    if not files:
        nulls = (f"NULL::{type_sql(type)} AS {_name(name)}" for name, type in shape.row.fields)
        return connection.sql(f"SELECT {', '.join(nulls)} WHERE false")
    authorize(connection, plan.table, files, store)
    groups = [[file for file in files if _is_gzip(file.path) == gzip] for gzip in (False, True)]
    selects = (_select(connection, shape, group) for group in groups if group)
    return connection.sql(" UNION ALL ".join(selects))


def _is_gzip(path: str) -> bool:
    """DuckDB's own test fails on a name with a '?'."""
    return path.endswith(".gz")


def _select(connection: Connection, shape: Shape, files: list[File]) -> str:
    paths = [_reading.engine_path(file.path) for file in files]
    read = {"parquet": _parquet, "csv": _csv, "json": _json}[shape.format]
    call, values = read(connection, shape, paths)
    values += [f"keys.texts[{i}]::{type_sql(t)}" for i, t in enumerate(shape.keys.children, 2)]
    columns = (f"{value} AS {_name(n)}" for value, n in zip(values, shape.row.names, strict=True))
    return (
        f"SELECT {', '.join(columns)} FROM {call} AS data "
        f"JOIN {_key_table(paths, files)} AS keys ON data.{_name(FILE)} = keys.texts[1]"
    )


# ---- Writing SQL ----


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(value: object) -> str:
    match value:
        case str():
            return "'" + value.replace("'", "''") + "'"
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case dict():
            return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    return "NULL" if value is None else str(value)


def type_sql(type: Type) -> str:
    children = [type_sql(child) for child in type.children]
    match type.kind:
        case "array":
            return f"{children[0]}[]"
        case "map":
            return f"MAP({', '.join(children)})"
        case "struct":
            fields = (f"{_name(n)} {child}" for n, child in zip(type.names, children, strict=True))
            return f"STRUCT({', '.join(fields)})"
        case "decimal":
            return f"DECIMAL({type.precision}, {type.scale})"
    return type.kind.upper()


def _setting(connection: Connection, name: str) -> object:
    return connection.sql(f"SELECT current_setting({_literal(name)})").fetchall()[0][0]


def _patterns(connection: Connection, paths: list[str]) -> list[str]:
    """DuckDB takes every path for a pattern, and what follows a '?' in S3 for its settings.

    One setting turns both off, but for the whole connection, so it is used only where it must be.
    """
    if paths[0].startswith("s3://") and re.search(r"[*?\[]", "".join(paths)):
        if any("?" in path for path in paths):
            connection.execute("SET s3_url_compatibility_mode = true")
        if _setting(connection, "s3_url_compatibility_mode"):
            return paths
    return [re.sub(r"[*?\[]", r"[\g<0>]", path) for path in paths]


def reader(
    connection: Connection, function: str, paths: list[str], raw: str = "", **options: object
) -> str:
    """A call that reads exactly these files, of which all or none are gzipped."""
    options["hive_partitioning"] = False
    if function != "read_parquet" and _is_gzip(paths[0]):
        options["compression"] = "gzip"
    named = "".join(f", {name} = {_literal(value)}" for name, value in options.items())
    return f"{function}({_literal(_patterns(connection, paths))}{named}{raw})"


def _key_table(paths: list[str], files: list[File]) -> str:
    """A row for each file: a list of its path and its keys' values. JSON parses faster than SQL."""
    rows = [[path, *_reading.key_texts(file)] for path, file in zip(paths, files, strict=True)]
    return f"""(SELECT unnest(from_json({_literal(json.dumps(rows))}, '[["VARCHAR"]]')) AS texts)"""


def authorize(connection: Connection, table: Table, files: list[File], store: Store) -> None:
    """Lets DuckDB read a table's files with the settings that listed them."""
    # An index may place a partition anywhere.
    roots = {table.root if file.path.startswith(table.root) else file.location for file in files}
    scope = sorted(map(_reading.engine_path, filter(_reading.is_remote, roots)))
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
    slots = ", ".join(f"{setting} ?" for setting in settings)
    statement = f"CREATE OR REPLACE TEMPORARY SECRET {name} (TYPE s3, {slots})"
    connection.execute(statement, list(settings.values()))


# ---- Formats. Each gives a table function's call, and the declared columns' values from it. ----

_Read = tuple[str, list[str]]


def _shifts_times(connection: Connection, shape: Shape, paths: list[str]) -> bool:
    """Whether DuckDB would give the files' instants in a local time, where Athena gives UTC."""
    if shape.data == shape.data.substituted("timestamp", "string"):
        return False
    if _setting(connection, "TimeZone") in ("UTC", "Etc/UTC"):
        return False
    sample = reader(connection, "read_parquet", _reading.samples(paths), union_by_name=True)
    return any("WITH TIME ZONE" in str(type) for type in connection.sql(f"FROM {sample}").types)


def _parquet(connection: Connection, shape: Shape, paths: list[str]) -> _Read:
    stored = shape.data
    values = [f"data.{_name(name)}" for name in stored.names]
    if _shifts_times(connection, shape, paths):
        # Of all the casts, only that from text to TIMESTAMP_NS applies the offset.
        stored = shape.data.substituted("timestamp", "string")
        values = [
            f"{value}::{type_sql(type.substituted('timestamp', 'timestamp_ns'))}::{type_sql(type)}"
            for value, type in zip(values, shape.data.children, strict=True)
        ]
    schema = {
        name: {"name": name, "type": type_sql(type), "default_value": None}
        for name, type in stored.fields
    }
    raw = f", schema = MAP {_literal(schema)}"
    return reader(connection, "read_parquet", paths, raw, filename=FILE), values


def csv_options(shape: Shape) -> Mapping[str, Any]:
    dialect = shape.dialect
    return {
        "delim": dialect.delimiter,
        "quote": dialect.quote,
        "escape": dialect.escape or dialect.quote,
        "nullstr": dialect.null or "\n",  # no field is a line break
        "allow_quoted_nulls": False,
        "skip": dialect.header_lines,
        "header": False,
        "null_padding": True,
        "strict_mode": False,
    }


def _csv(connection: Connection, shape: Shape, paths: list[str]) -> _Read:
    columns = dict.fromkeys(shape.data.names, "VARCHAR")
    options = csv_options(shape)
    call = reader(
        connection, "read_csv", paths, columns=columns, auto_detect=False, filename=FILE, **options
    )
    return call, [
        f"data.{_name(name)}"
        if type.kind == "string"
        else f"nullif(data.{_name(name)}, '')::{type_sql(type)}"
        for name, type in shape.data.fields
    ]


def _names(type: Any) -> Names:
    if type.id == "struct":
        return {name: _names(child) for name, child in type.children}
    return _names(type.children[-1][1]) if type.id in ("list", "map") else {}


def json_reader(connection: Connection, paths: list[str], **options: Any) -> str:
    return reader(
        connection, "read_json", paths, format="newline_delimited", records="true", **options
    )


def _json(connection: Connection, shape: Shape, paths: list[str]) -> _Read:
    sampling = json_reader(
        connection, _reading.samples(paths), map_inference_threshold=-1, ignore_errors=True
    )
    sample = connection.sql(f"FROM {sampling}")
    stored = shape.stored(dict(zip(sample.columns, map(_names, sample.types), strict=True)))
    columns = {name: type_sql(type) for name, type in stored.fields}
    return json_reader(connection, paths, columns=columns, filename=FILE), [
        f"data.{_name(name)}::{type_sql(type)}"
        for name, type in zip(stored.names, shape.data.children, strict=True)
    ]
