"""A plan's files as a Spark DataFrame, which Spark's own readers and executors scan."""

import json
import posixpath
import re
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

from pyspark.sql import Column, DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as f

from . import _reading, _text
from ._errors import Error
from ._plan import Plan
from ._reading import FILE, Shape
from ._store import File, Store
from ._table import Table
from ._types import INTEGERS, Names, Type, struct

__all__ = ["scan"]

_PATHS_PER_TASK = 100
_PLANNED = "prefixplan:planned"
_NOT_IN_URI = re.compile(r'[\x00-\x1f\x7f-\x9f\s"#%<>?\[\\\]^`{|}]')  # for java.net.URI

_Read = tuple[DataFrame, list[Column]]
_Reader = Callable[[list[str]], _Read]  # of patterns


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
    listed = list(plan.files(store))
    files = _reading.with_data(listed)
    if not files:
        nulls = (f.lit(None).cast(_type_name(type)).alias(name) for name, type in shape.row.fields)
        return session.range(0).select(*nulls)
    paths = _reading.engine_paths(files)
    format = {"parquet": _parquet, "csv": _csv, "json": _json}[shape.format]
    read = partial(format, session, shape, list(map(_pattern, _reading.samples(paths))))
    rows, values = _by_prefix(read, plan, listed) or _by_name(session, read, paths)
    data = rows.select(
        *(value.alias(name) for value, name in zip(values, shape.data.names, strict=True)),
        _path(rows).alias(FILE),
    )
    return _with_keys(data, shape, _key_table(session, shape, paths, files))


def _identifier(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _schema(struct: Type) -> str:
    return ", ".join(f"{_identifier(name)} {_type_name(type)}" for name, type in struct.fields)


def _type_name(type: Type) -> str:
    match type.kind:
        case "array" | "map":
            return f"{type.kind}<{', '.join(map(_type_name, type.children))}>"
        case "struct":
            return f"struct<{_schema(type)}>"
        case "decimal":
            return f"decimal({type.precision}, {type.scale})"
    return "timestamp_ntz" if type.kind == "timestamp" else type.kind


# ---- Paths and their partitions ----


def _by_name(session: SparkSession, read: _Reader, paths: list[str]) -> _Read:
    """Spark would start a task for each path, as if it were a folder to list."""
    name = "spark.sql.sources.parallelPartitionDiscovery.parallelism"
    before = session.conf.get(name)
    session.conf.set(name, len(paths) // _PATHS_PER_TASK + 1)
    try:
        return read(list(map(_pattern, paths)))
    finally:
        session.conf.set(name, before)


def _by_prefix(read: _Reader, plan: Plan, files: list[File]) -> _Read | None:
    """This spares two HEAD requests a file, if Spark finds just these under the plan's prefixes."""
    prefixes = _reading.full_prefixes(plan, files)
    if not prefixes:
        return None
    rows, values = read([_pattern(_reading.engine_path(prefix)) for prefix in prefixes])
    found = {"s3" + unquote(uri).removeprefix("s3a") for uri in rows.inputFiles()}
    return (rows, values) if found == set(_reading.engine_paths(files)) else None


def _pattern(path: str) -> str:
    """Hadoop's pattern for just this path."""
    uri = "s3a" + path.removeprefix("s3") if path.startswith("s3://") else "file:" + path
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", uri)


def _uri(path: str) -> str:
    """The path as Spark reports it. Decoding that for each row would take ten times the scan."""
    scheme = "s3a://" if path.startswith("s3://") else "file:"
    path = posixpath.normpath(re.sub("/+", "/", path.removeprefix("s3://")))
    return scheme + _NOT_IN_URI.sub(lambda found: quote(found[0]), path)


def _path(rows: DataFrame) -> Column:
    return rows.metadataColumn("_metadata")["file_path"]


def _key_table(
    session: SparkSession, shape: Shape, paths: list[str], files: list[File]
) -> DataFrame:
    """A row for each file: its URI and its keys' values. It needs no Python worker.

    Once Spark knows the URIs to be unique, it leaves the join out of a query that uses no key.
    """
    rows = [[_uri(p), *_reading.key_texts(file)] for p, file in zip(paths, files, strict=True)]
    texts = f.explode(f.from_json(f.lit(json.dumps(rows)), "array<array<string>>"))
    columns = [(_PLANNED, Type("string")), *shape.keys.fields]
    typed = (f.col("texts")[i].cast(_type_name(t)).alias(n) for i, (n, t) in enumerate(columns))
    table = session.range(1, numPartitions=1).select(texts.alias("texts")).select(*typed)
    return table.dropDuplicates([_PLANNED])


def _with_keys(data: DataFrame, shape: Shape, keys: DataFrame) -> DataFrame:
    found, planned = f.col(_identifier(FILE)), f.col(_identifier(_PLANNED))
    # Were Spark to spell a path in some other way, its rows must not pass for a NULL partition's.
    error = f.when(planned.isNull(), f.raise_error(f.concat(f.lit("unplanned file: "), found)))
    return data.join(f.broadcast(keys), found == planned, "left").select(
        *map(_identifier, shape.data.names),
        *(error.otherwise(f.col(_identifier(name))).alias(name) for name in shape.keys.names),
    )


# ---- Formats. Each gives the rows as stored, and the declared columns' values from them. ----


def _reader(session: SparkSession) -> DataFrameReader:
    # This keeps Spark from taking partitions of its own from the folders' names.
    return session.read.option("recursiveFileLookup", True).option("mode", "FAILFAST")


def _parquet(
    session: SparkSession, shape: Shape, _samples: list[str], patterns: list[str]
) -> _Read:
    rows = _reader(session).schema(_schema(shape.data)).parquet(*patterns)
    return rows, [rows[_identifier(name)] for name in shape.data.names]


def _from_text(text: Column, type: Type) -> Column:
    """Spark's own casts would take a number for a year, and ignore a timestamp's offset."""
    if type.kind == "string":
        return text
    text = f.nullif(text, f.lit(""))
    if type.kind in INTEGERS:
        text = f.regexp_replace(text, _text.FRACTION, "$1")
    if type.kind == "date":
        return f.to_date(f.left(text, f.lit(10)), "yyyy-MM-dd")
    value = text.cast(_type_name(type))
    if type.kind != "timestamp":
        return value
    epoch = f.lit("1970-01-01").cast("timestamp_ntz")
    in_utc = f.timestamp_add("MICROSECOND", f.unix_micros(text.cast("timestamp")), epoch)
    return f.when(text.rlike(_text.ZONED), in_utc).otherwise(value)


def _lines(session: SparkSession, patterns: list[str], dialect: _text.Dialect) -> DataFrame:
    """Only the CSV reader skips a header. It drops a line of mere tabs unless it is multiLine."""
    if dialect.header_lines > 1:
        raise Error("Spark cannot skip more than one line of header")
    reader = _reader(session).schema("line string")
    if not dialect.header_lines:
        return reader.text(patterns)
    blank = dialect.delimiter <= " "
    return reader.csv(patterns, sep="\uffff", quote="", header=True, multiLine=blank)


def _fields(rows: DataFrame, dialect: _text.Dialect) -> Column:
    """The fields of each line, with their markup."""
    line = f.regexp_replace("line", "^\ufeff", "")
    if not dialect.escape:
        return f.split(line, re.escape(dialect.delimiter))
    line = f.concat(f.lit(dialect.delimiter), line)
    # Java's stack grows with each repetition that is not possessive.
    found = f.regexp_extract_all(line, f.lit(dialect.field("*+")), 0)
    error = f.raise_error(f.concat(f.lit(_text.STRAY_QUOTE), _path(rows)))
    return f.when(f.array_join(found, "") == line, found).otherwise(error)


def _field_text(field: Column, dialect: _text.Dialect) -> Column:
    if dialect.null is not None:
        field = f.nullif(field, f.lit(dialect.null_field()))
    return f.regexp_replace(field, dialect.markup(), "$1") if dialect.escape else field


def _csv(session: SparkSession, shape: Shape, _samples: list[str], patterns: list[str]) -> _Read:
    dialect = _text.dialect(shape.table)
    lines = _lines(session, patterns, dialect).where("line != ''")
    rows = lines.withColumn("fields", _fields(lines, dialect))
    return rows, [
        _from_text(_field_text(f.get("fields", i), dialect), type)
        for i, type in enumerate(shape.data.children)
    ]


def _names(type: Any) -> Names:
    if hasattr(type, "fields"):
        return {field.name: _names(field.dataType) for field in type.fields}
    return _names(type.elementType) if hasattr(type, "elementType") else {}


def _json(session: SparkSession, shape: Shape, samples: list[str], patterns: list[str]) -> _Read:
    stored = shape.stored(_names(_reader(session).json(samples).schema))
    stored = struct([(name, t if t.children else Type("string")) for name, t in stored.fields])
    rows = _reader(session).schema(_schema(stored)).json(patterns)
    columns = (rows[_identifier(name)] for name in stored.names)
    return rows, [
        column.cast(_type_name(type)) if type.children else _from_text(column, type)
        for column, type in zip(columns, shape.data.children, strict=True)
    ]
