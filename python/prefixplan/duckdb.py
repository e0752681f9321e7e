"""A plan's files as a DuckDB relation."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import duckdb

from . import _duckdb_sql as sql
from . import _reading, _text
from ._duckdb_sql import Connection, identifier, literal, type_name
from ._plan import Plan
from ._reading import FILE, Shape
from ._store import File, Store
from ._table import Table
from ._types import INTEGERS, SCALARS, Names, Type

__all__ = ["scan"]

_FOLDER = "parse_dirpath(filename, 'forward_slash')"
_FEW_FOLDERS = 256


@dataclass(frozen=True)
class _Source:
    """Files that one call reads."""

    folders: dict[str, File]
    patterns: list[str]
    samples: list[str]  # patterns
    condition: str = "true"  # that keeps DuckDB from opening whatever else the patterns match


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
    listed = list(plan.files(store))
    files = _reading.with_data(listed)
    if not files:
        nulls = (f"NULL::{type_name(type)} AS {identifier(n)}" for n, type in shape.row.fields)
        return connection.sql(f"SELECT {', '.join(nulls)} WHERE false")
    # DuckDB sends a HEAD request for each Parquet file in S3 that it has not listed itself.
    may_glob = shape.format == "parquet" and not re.search(
        r"[*?\[\\]", "".join(f.path for f in files)
    )
    prefixes = _reading.full_prefixes(plan, files) if may_glob else []
    sql.authorize(connection, plan.table, files, store, prefixes)
    if prefixes and not sql.setting(connection, "s3_url_compatibility_mode"):
        sources = [_by_prefix(prefixes, files, [file for file in listed if not file.size])]
    else:
        groups = [[f for f in files if _reading.is_gzip(f.path) == gzip] for gzip in (False, True)]
        sources = [_by_name(connection, group) for group in groups if group]
    return connection.sql(" UNION ALL ".join(_select(connection, shape, s) for s in sources))


def _select(connection: Connection, shape: Shape, source: _Source) -> str:
    read = {"parquet": _parquet, "csv": _csv, "json": _json}[shape.format]
    rows, stored = read(connection, shape, source)
    # DuckDB tests a condition on a column called filename against the paths, whatever it holds.
    names = [f"c{i}" for i in range(len(stored.children))]
    values = list(map(_converted, names, stored.children, shape.data.children))
    keys, join = _keys(shape, source.folders)
    columns = map("{} AS {}".format, values + keys, map(identifier, shape.row.names))
    return (
        f"SELECT {', '.join(columns)} FROM {rows} AS data({', '.join([*names, 'filename'])}) "
        f"{join} WHERE {source.condition}"
    )


# ---- The keys' values ----


def _list(texts: Iterable[str | None], type: Type) -> str:
    """JSON parses faster than SQL."""
    array = literal(json.dumps(list(texts)))
    return f"""(from_json({array}, '["VARCHAR"]')::{type_name(type)}[])"""


def _member(text: str, members: Iterable[str]) -> str:
    """The text as an ENUM, DuckDB's only quick set, or NULL if it is not a member."""
    return f"TRY_CAST({text} AS ENUM({', '.join(map(literal, members))}))"


def _keys(shape: Shape, folders: dict[str, File]) -> tuple[list[str], str]:
    """Each key's value in a row, and the join that these need, if any.

    A look into a list costs nothing for each row, but DuckDB copies the list for each 2,048.
    """
    texts = zip(*map(_reading.key_texts, folders.values()), strict=True)
    lists = list(map(_list, texts, shape.keys.children))
    if len(folders) <= _FEW_FOLDERS:
        position = f"enum_code({_member(_FOLDER, folders)})::INT + 1"
        return [f"{each}[{position}]" for each in lists], ""
    names = [f"k{i}" for i in range(len(lists))]
    table = ", ".join(f"unnest({each})" for each in [_list(folders, Type("string")), *lists])
    join = f"JOIN (SELECT {table}) AS keys({', '.join(['folder', *names])}) ON {_FOLDER} = folder"
    return names, join


# ---- Naming the files ----


def _folders(files: list[File]) -> dict[str, File]:
    """Each folder that holds files, with one of them."""
    found = {file.path.rpartition("/")[0]: file for file in files}
    return {_reading.engine_path(folder + "/")[:-1]: file for folder, file in found.items()}


def _by_name(connection: Connection, files: list[File]) -> _Source:
    patterns = sql.patterns(connection, _reading.engine_paths(files))
    return _Source(_folders(files), patterns, _reading.samples(patterns))


def _by_prefix(prefixes: list[str], files: list[File], empty: list[File]) -> _Source:
    """The data in these files' folders when the query runs, so a compaction loses no rows."""
    patterns = [f"{_reading.engine_path(prefix)}**/[!_.]*" for prefix in prefixes]
    folders = _folders(files)
    condition = f"{_member(_FOLDER, folders)} IS NOT NULL AND NOT suffix(filename, '_$folder$')"
    if empty:
        condition += f" AND {_member('filename', set(_reading.engine_paths(empty)))} IS NULL"
    return _Source(folders, patterns, _reading.engine_paths(_reading.samples(files)), condition)


# ---- Values ----


def _from_text(text: str, type: Type) -> str:
    """DuckDB's own casts would round an integer's fraction, and ignore a timestamp's offset."""
    text = f"nullif({text}, '')"
    if type.kind == "timestamp":
        zoned = f"regexp_matches({text}, {literal(_text.ZONED)})"
        return f"if({zoned}, make_timestamp(epoch_us({text}::TIMESTAMPTZ)), {text}::TIMESTAMP)"
    if type.kind in INTEGERS:
        whole = rf"regexp_replace({text}, {literal(_text.FRACTION)}, '\1')"
        text = f"if(contains({text}, '.'), {whole}, {text})"
    return f"{text}::{type_name(type)}"


def _converted(value: str, stored: Type, declared: Type) -> str:
    """Gives what is within a value its declared names, and its declared types where it is text."""
    if stored == declared:
        return value
    match declared.kind:
        case "array":
            item = _converted("item", stored.children[0], declared.children[0])
            return f"list_transform({value}, lambda item: {item})"
        case "map":
            item = _converted("item", stored.children[1], declared.children[1])
            items = f"list_transform(map_values({value}), lambda item: {item})"
            return f"map(map_keys({value}), {items})::{type_name(declared)}"
        case "struct":
            fields = (
                f"{literal(name)}: {_converted(f'{value}[{literal(key)}]', child, wanted)}"
                for (key, child), (name, wanted) in zip(stored.fields, declared.fields, strict=True)
            )
            return f"if({value} IS NULL, NULL, {{{', '.join(fields)}}})"
    return _from_text(value, declared)


# ---- Formats. Each gives rows of the declared columns and the path, and their stored types. ----

_Read = tuple[str, Type]


def _shifts_times(connection: Connection, shape: Shape, source: _Source) -> bool:
    """Whether DuckDB would give the files' instants in a local time, where Athena gives UTC."""
    if shape.data == shape.data.as_text("timestamp"):
        return False
    if sql.setting(connection, "TimeZone") in ("UTC", "Etc/UTC"):
        return False
    sample = sql.reader("parquet", source.samples, union_by_name=True)
    return any("WITH TIME ZONE" in str(type) for type in connection.sql(f"FROM {sample}").types)


def _parquet(connection: Connection, shape: Shape, source: _Source) -> _Read:
    shifted = _shifts_times(connection, shape, source)
    stored = shape.data.as_text("timestamp") if shifted else shape.data
    schema = {
        name: {"name": f"c{i}", "type": type_name(type), "default_value": None}
        for i, (name, type) in enumerate(stored.fields)
    }
    raw = f", schema = MAP {literal(schema)}"
    return sql.reader("parquet", source.patterns, raw, filename=True), stored


def _unless_null(field: str, dialect: _text.Dialect) -> str:
    return field if dialect.null is None else f"nullif({field}, {literal(dialect.null_field())})"


def _fields(dialect: _text.Dialect) -> str:
    """The texts of a line's fields."""
    split = f"string_split(line, {literal(dialect.delimiter)})"
    if not dialect.escape:
        return f"[{_unless_null('field', dialect)} FOR field IN {split}]"
    line = f"({literal(dialect.delimiter)} || line)"
    found = f"regexp_extract_all({line}, {literal(dialect.field())})"
    text = (
        rf"regexp_replace({_unless_null('field', dialect)}, {literal(dialect.markup())}, '\1', 'g')"
    )
    error = f"error({literal(_text.STRAY_QUOTE)} || filename)"
    fields = f"if(array_to_string({found}, '') = {line}, [{text} FOR field IN {found}], {error})"
    if not dialect.quote:
        return fields
    # Most lines need only be split, which is much quicker.
    bare, quoted = (f"regexp_full_match(line, {literal(p)})" for p in dialect.simple_lines())
    between = literal(dialect.quote + dialect.delimiter + dialect.quote)
    return f"if({bare}, {split}, if({quoted}, string_split(line[2:-2], {between}), {fields}))"


def _csv(_connection: Connection, shape: Shape, source: _Source) -> _Read:
    dialect = _text.dialect(shape.table)
    lines = sql.reader(
        "csv",
        source.patterns,
        columns={"line": "VARCHAR"},
        delim="\n",
        quote="",
        escape="",
        skip=dialect.header_lines,
        header=False,
        auto_detect=False,
        strict_mode=False,
        filename=True,
    )
    rows = f"(SELECT *, {_fields(dialect)} AS fields FROM {lines} WHERE line IS NOT NULL)"
    texts = (f"fields[{i}]" for i, _ in enumerate(shape.data.names, 1))
    return f"(SELECT {', '.join(texts)}, filename FROM {rows})", shape.data.as_text(*SCALARS)


def _names(type: Any) -> Names:
    if type.id == "struct":
        return {name: _names(child) for name, child in type.children}
    return _names(type.children[-1][1]) if type.id in ("list", "map") else {}


def _json(connection: Connection, shape: Shape, source: _Source) -> _Read:
    sampling = sql.reader("json", source.samples, map_inference_threshold=-1, ignore_errors=True)
    sample = connection.sql(f"FROM {sampling}")
    found = dict(zip(sample.columns, map(_names, sample.types), strict=True))
    stored = shape.stored(found).as_text("timestamp", *INTEGERS)
    columns = {name: type_name(type) for name, type in stored.fields}
    return sql.reader("json", source.patterns, columns=columns, filename=FILE), stored
