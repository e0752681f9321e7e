"""A plan's files as a Spark DataFrame, which Spark's own readers and executors scan."""

import json
import posixpath
import re
from typing import Any

from pyspark.sql import Column, DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as f

from . import _reading
from ._errors import Error
from ._plan import Plan
from ._reading import FILE, Shape
from ._store import File, Store
from ._table import Table
from ._types import Names, Type, struct

__all__ = ["scan"]


def scan(
    source: Plan | Table, *, store: Store | None = None, session: SparkSession | None = None
) -> DataFrame:
    """Every row of the selected partitions, with the declared columns and then the keys.

    The files are listed now, with `store`. Spark reads them as s3a:// with its own settings. The
    caller applies `plan.residual`. The default `session` is the active one.
    """
    plan = _reading.as_plan(source)
    shape = Shape(plan.table)
    session = session or SparkSession.active()
    files = _reading.with_data(plan.files(store))
    if not files:
        nulls = (f.lit(None).cast(_sql(type)).alias(name) for name, type in shape.row.fields)
        return session.range(0).select(*nulls)
    paths = [_reading.engine_path(file.path) for file in files]
    read = {"parquet": _parquet, "csv": _csv, "json": _json}[shape.format]
    rows, values = read(session, shape, list(map(_pattern, paths)))
    data = rows.select(
        *(value.alias(name) for value, name in zip(values, shape.data.names, strict=True)),
        _path(rows.metadataColumn("_metadata")["file_path"]).alias(FILE),
    )
    keys = _key_table(session, paths, files)
    joined = data.join(f.broadcast(keys), data[_name(FILE)] == keys[0][0], "left")
    # Were Spark to spell a path in some other way, its rows must not pass for a NULL partition's.
    texts = f.coalesce(
        keys[0], f.raise_error(f.concat(f.lit("unplanned file: "), data[_name(FILE)]))
    )
    return joined.select(
        *(data[_name(name)] for name in shape.data.names),
        *(texts[i].cast(_sql(t)).alias(name) for i, (name, t) in enumerate(shape.keys.fields, 1)),
    )


def _name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _fields(struct: Type) -> str:
    return ", ".join(f"{_name(name)} {_sql(type)}" for name, type in struct.fields)


def _sql(type: Type) -> str:
    match type.kind:
        case "array" | "map":
            return f"{type.kind}<{', '.join(map(_sql, type.children))}>"
        case "struct":
            return f"struct<{_fields(type)}>"
        case "decimal":
            return f"decimal({type.precision}, {type.scale})"
    return "timestamp_ntz" if type.kind == "timestamp" else type.kind


# ---- Paths and their partitions ----


def _pattern(path: str) -> str:
    """Hadoop's pattern for just this path."""
    uri = "s3a" + path.removeprefix("s3") if path.startswith("s3://") else "file:" + path
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", uri)


def _path(uri: Column) -> Column:
    """The reverse, from the URI that Spark reports."""
    decoded = f.url_decode(f.replace(uri, f.lit("+"), f.lit("%2B")))
    return f.regexp_replace(decoded, "^(file:/*(?=/)|s3a://)", "")


def _key_table(session: SparkSession, paths: list[str], files: list[File]) -> DataFrame:
    """A row for each file: an array of its path and its keys' values. It needs no Python worker."""
    rows = [
        [posixpath.normpath(path.removeprefix("s3://")), *_reading.key_texts(file)]
        for path, file in zip(paths, files, strict=True)
    ]
    table = f.from_json(f.lit(json.dumps(rows)), "array<array<string>>")
    return session.range(1, numPartitions=1).select(f.explode(table).alias("prefixplan:keys"))


# ---- Formats. Each gives the rows as stored, and the declared columns' values from them. ----

_Read = tuple[DataFrame, list[Column]]


def _reader(session: SparkSession) -> DataFrameReader:
    # This keeps Spark from taking partitions of its own from the folders' names.
    return session.read.option("recursiveFileLookup", True).option("mode", "FAILFAST")


def _parquet(session: SparkSession, shape: Shape, patterns: list[str]) -> _Read:
    rows = _reader(session).schema(_fields(shape.data)).parquet(*patterns)
    return rows, [rows[_name(name)] for name in shape.data.names]


def _csv(session: SparkSession, shape: Shape, patterns: list[str]) -> _Read:
    dialect = shape.dialect
    if dialect.header_lines > 1:
        raise Error("Spark cannot skip more than one line of header")
    if dialect.escape and not dialect.quote:
        raise Error("Spark knows an escape character only between quotes")
    rows = _reader(session).csv(
        patterns,
        schema=_fields(struct([(name, Type("string")) for name in shape.data.names])),
        sep=dialect.delimiter,
        quote=dialect.quote,
        escape=dialect.escape or dialect.quote,
        header=dialect.header_lines == 1,
        mode="PERMISSIVE",  # a row may have too few fields, or too many
    )
    values = []
    for name, type in shape.data.fields:
        # Spark reads an empty field as NULL, which is right for all but strings.
        text = (
            f.coalesce(rows[_name(name)], f.lit("")) if type.kind == "string" else rows[_name(name)]
        )
        values.append(
            (f.nullif(text, f.lit(dialect.null)) if dialect.null else text).cast(_sql(type))
        )
    return rows, values


def _names(type: Any) -> Names:
    if hasattr(type, "fields"):
        return {field.name: _names(field.dataType) for field in type.fields}
    return _names(type.elementType) if hasattr(type, "elementType") else {}


def _json(session: SparkSession, shape: Shape, patterns: list[str]) -> _Read:
    stored = shape.stored(_names(_reader(session).json(_reading.samples(patterns)).schema))
    rows = _reader(session).schema(_fields(stored)).json(patterns)
    return rows, [
        rows[_name(name)].cast(_sql(type))
        for name, type in zip(stored.names, shape.data.children, strict=True)
    ]
