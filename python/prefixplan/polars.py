"""A table as a Polars LazyFrame, whose filters decide what is listed."""

import functools
import io
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from . import _polars_filter, _reading, _text
from ._errors import Error
from ._plan import Plan
from ._reading import FILE, Shape
from ._store import File, Store
from ._table import Table
from ._types import INTEGERS, SCALARS, Names, Type
from ._values import Time

__all__ = ["plan", "scan"]

_SCANS = 4  # side by side, as each waits for only a few files at a time
_FEW_FILES = 64  # a scan of its own costs a file less than finding the keys of many rows
_CASTS = pl.ScanCastOptions(
    integer_cast="upcast",
    float_cast=["upcast", "downcast"],
    datetime_cast=["nanosecond-downcast", "millisecond-upcast", "convert-timezone"],
    missing_struct_fields="insert",
    extra_struct_fields="ignore",
    categorical_to_string="allow",
)
_SCALAR_TYPES = {
    "boolean": pl.Boolean(),
    "tinyint": pl.Int8(),
    "smallint": pl.Int16(),
    "int": pl.Int32(),
    "bigint": pl.Int64(),
    "float": pl.Float32(),
    "double": pl.Float64(),
    "string": pl.String(),
    "binary": pl.Binary(),
    "date": pl.Date(),
    "timestamp": pl.Datetime("us"),
}


def plan(table: Table, predicate: pl.Expr, *, now: Time | None = None) -> Plan:
    """The plan for a Polars predicate. What has no exact counterpart in SQL prunes nothing."""
    return table.plan(_polars_filter.translate(table, predicate), now=now)


def scan(
    source: Plan | Table,
    *,
    store: Store | None = None,
    now: Time | None = None,
    storage_options: dict[str, Any] | None = None,
) -> pl.LazyFrame:
    """The declared columns and then the keys. Files are listed each time that it is collected.

    For a table, the frame's own filters choose the partitions. For a plan, the caller applies
    `plan.residual`. `storage_options` add to those made from the store's settings.
    """
    table = source if isinstance(source, Table) else source.table
    shape = Shape(table)
    store = store or Store.from_environment()
    options = _storage_options(store) | (storage_options or {})
    access = {"glob": False, "storage_options": options, "credential_provider": None}

    def batches(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _size: int | None
    ) -> Iterator[pl.DataFrame]:
        # The limit counts rows before the predicate, so under one no partition may be passed over.
        if isinstance(source, Table) and predicate is not None and limit is None:
            chosen = plan(source, predicate, now=now)._warned()
        else:
            chosen = _reading.as_plan(source, now)
        for rows in _frames(shape, chosen, store, access):
            if limit is not None:
                head = rows.head(limit).collect()
                rows, limit = head.lazy(), limit - head.height
            if predicate is not None:
                rows = rows.filter(predicate)
            yield rows.select(columns or shape.row.names).collect()
            if limit == 0:
                break

    return register_io_source(batches, schema=_schema(shape.row))


def _storage_options(store: Store) -> dict[str, Any]:
    options = {
        "aws_endpoint_url": store.endpoint.rstrip("/"),
        "aws_region": store.region or "us-east-1",
        "aws_request_payer": "true" if store.requester_pays else "",
        "aws_skip_signature": "true" if store.anonymous else "",
        "aws_access_key_id": store.access_key,
        "aws_secret_access_key": store.secret_key,
        "aws_session_token": store.session_token,
    }
    return {name: value for name, value in options.items() if value}


# ---- Types ----


def _type(type: Type) -> pl.DataType:
    match type.kind:
        case "array":
            return pl.List(_type(type.children[0]))
        case "map":
            key, value = map(_type, type.children)
            return pl.List(pl.Struct({"key": key, "value": value}))
        case "struct":
            return pl.Struct(_schema(type))
        case "decimal":
            return pl.Decimal(type.precision, type.scale)
    return _SCALAR_TYPES[type.kind]


def _schema(struct: Type) -> dict[str, pl.DataType]:
    return {name: _type(type) for name, type in struct.fields}


def _names(type: Any) -> Names:
    if isinstance(type, pl.Struct):
        return {field.name: _names(field.dtype) for field in type.fields}
    return _names(type.inner) if isinstance(type, pl.List) else {}


def _from_text(text: pl.Expr, type: Type) -> pl.Expr:
    """Left to itself, Polars would guess at the order of a day and a month."""
    text = text.replace("", None)
    match type.kind:
        case "boolean":
            return text.str.to_lowercase().replace_strict({"true": True, "false": False})
        case "date":
            return text.str.to_date("%Y-%m-%d")
        case "timestamp":
            text = text.str.replace("T", " ").str.replace("^[^ ]*$", "$0 00:00:00")
            text = pl.when(text.str.contains(_text.ZONED)).then(text).otherwise(text + "Z")
            time = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%#z", time_unit="us")
            return time.dt.replace_time_zone(None)
        case kind if kind in INTEGERS:
            text = text.str.replace(_text.FRACTION, "$1")
    return text.cast(_type(type))


def _converted(value: pl.Expr, stored: Type, declared: Type) -> pl.Expr:
    """Gives what is within a value its declared names, and its declared types where it is text."""
    if stored == declared or declared.kind == "map":
        return value
    if declared.kind == "array":
        return value.list.eval(_converted(pl.element(), stored.children[0], declared.children[0]))
    if declared.kind != "struct":
        return _from_text(value, declared)
    fields = [
        _converted(pl.field(name), child, wanted).alias(name)
        for child, (name, wanted) in zip(stored.children, declared.fields, strict=True)
    ]
    return value.struct.rename_fields(declared.names).struct.with_fields(fields)


def _declared(rows: pl.LazyFrame, shape: Shape, stored: Type, files: list[File]) -> pl.LazyFrame:
    columns = [
        _converted(pl.nth(i), stored.children[i], type).cast(_type(type)).alias(name)
        for i, (name, type) in enumerate(shape.data.fields)
    ]
    return rows.select(*columns, FILE).with_columns(_keys(shape, files))


# ---- Reading ----


def _frames(
    shape: Shape, plan: Plan, store: Store, access: dict[str, Any]
) -> Iterator[pl.LazyFrame]:
    """A frame for each split, which bounds memory and lets a query stop early."""
    read = {"parquet": _parquet, "csv": _csv, "json": _json}[shape.format]
    for split in plan.splits(store):
        if files := _reading.with_data(split.files):
            yield read(shape, files, access)


def _keys(shape: Shape, files: list[File]) -> list[pl.Expr]:
    """Constants where the files agree, and else found from each row's path."""
    paths, columns = _reading.engine_paths(files), []
    for name, type in _schema(shape.keys).items():
        values = [file.values[name] for file in files]
        if len(set(values)) == 1:
            key = pl.lit(values[0], dtype=type)
        else:
            typed = pl.Series(values, dtype=type)
            key = pl.col(FILE).replace_strict(paths, typed, return_dtype=type)
        columns.append(key.alias(name))
    return columns


def _parquet(shape: Shape, files: list[File], access: dict[str, Any]) -> pl.LazyFrame:
    scan = functools.partial(pl.scan_parquet, hive_partitioning=False, **access)
    samples = _reading.engine_paths(_reading.samples(files))
    with ThreadPoolExecutor() as pool:
        schemas = pool.map(lambda path: scan(path).collect_schema(), samples)
    stored = shape.stored({name: _names(type) for found in schemas for name, type in found.items()})
    options = {
        "schema": _schema(stored),
        "include_file_paths": FILE,
        "missing_columns": "insert",
        "extra_columns": "ignore",
        "cast_options": _CASTS,
    }
    step = 1 if len(files) <= _FEW_FILES else math.ceil(len(files) / _SCANS)
    parts = (files[i : i + step] for i in range(0, len(files), step))
    return pl.concat(
        _declared(scan(_reading.engine_paths(part), **options), shape, stored, part)
        for part in parts
    )


def _lines(files: list[File], access: dict[str, Any]) -> pl.LazyFrame:
    """Athena also ends a line at a lone carriage return, and passes over a byte-order mark."""
    paths = _reading.engine_paths(files)
    lines = pl.scan_lines(paths, name="line", include_file_paths=FILE, **access)
    line = pl.col("line").str.strip_prefix("\ufeff").str.split("\r")
    return lines.with_columns(line).explode("line", empty_as_null=False)


def _fields(lines: pl.LazyFrame, dialect: _text.Dialect) -> pl.LazyFrame:
    """Adds the fields of each line, with their markup."""
    if not dialect.escape:
        return lines.with_columns(fields=pl.col("line").str.split(dialect.delimiter))
    line = dialect.delimiter + pl.col("line")
    rows = lines.with_columns(fields=line.str.extract_all(dialect.field())).collect()
    if (strays := rows.filter(pl.col("fields").list.join("") != line)).height:
        raise Error(_text.STRAY_QUOTE + strays[FILE][0])
    return rows.lazy()


def _field_text(field: pl.Expr, dialect: _text.Dialect) -> pl.Expr:
    if dialect.null is not None:
        field = field.replace(dialect.null_field(), None)
    return field.str.replace_all(dialect.markup(), "$1") if dialect.escape else field


def _csv(shape: Shape, files: list[File], access: dict[str, Any]) -> pl.LazyFrame:
    dialect = _text.dialect(shape.table)
    lines = _lines(files, access)
    if dialect.header_lines:
        lines = lines.filter(pl.int_range(pl.len()).over(FILE) >= dialect.header_lines)
    texts = (
        _field_text(pl.col("fields").list.get(i, null_on_oob=True), dialect).alias(name)
        for i, name in enumerate(shape.data.names)
    )
    rows = _fields(lines.filter(pl.col("line") != ""), dialect).select(*texts, FILE)
    return _declared(rows, shape, shape.data.as_text(*SCALARS), files)


def _json(shape: Shape, files: list[File], access: dict[str, Any]) -> pl.LazyFrame:
    # scan_ndjson would take the paths for patterns.
    lines = _lines(files, access).filter(pl.col("line").str.contains(r"\S")).collect()
    ends = pl.concat([lines.head(100), lines.tail(100)])
    stored = shape.stored(_names(pl.Struct(_parse_json(ends, None).schema))).as_text(*SCALARS)
    rows = _parse_json(lines, _schema(stored)).with_columns(lines[FILE])
    return _declared(rows.lazy(), shape, stored, files)


def _parse_json(lines: pl.DataFrame, schema: dict[str, pl.DataType] | None) -> pl.DataFrame:
    text = io.BytesIO()
    lines.select("line").write_csv(text, include_header=False, quote_style="never")
    return pl.read_ndjson(text.getvalue(), schema=schema, infer_schema_length=None)
