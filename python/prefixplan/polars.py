"""A table as a Polars LazyFrame, whose filters decide what is listed."""

import io
from collections.abc import Iterator
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from . import _predicate, _reading
from ._errors import Error
from ._plan import Plan
from ._reading import FILE, Shape
from ._store import File, Store
from ._table import Table
from ._types import Names, Type
from ._values import Time

__all__ = ["plan", "scan"]

_SCALARS = {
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
    return table.plan(_predicate.translate(table, predicate), now=now)


def scan(
    source: Table | Plan,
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
            chosen = source if isinstance(source, Plan) else source.plan(now=now)._warned()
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
    return _SCALARS[type.kind]


def _schema(struct: Type) -> dict[str, pl.DataType]:
    return {name: _type(type) for name, type in struct.fields}


def _names(type: Any) -> Names:
    if isinstance(type, pl.Struct):
        return {field.name: _names(field.dtype) for field in type.fields}
    return _names(type.inner) if isinstance(type, pl.List) else {}


def _renamed(value: pl.Expr, stored: Type, declared: Type) -> pl.Expr:
    """Gives the fields within a value their declared names."""
    if stored == declared or declared.kind == "map":
        return value
    if declared.kind == "array":
        return value.list.eval(_renamed(pl.element(), stored.children[0], declared.children[0]))
    fields = [
        _renamed(pl.field(name), child, wanted).alias(name)
        for child, (name, wanted) in zip(stored.children, declared.fields, strict=True)
    ]
    return value.struct.rename_fields(declared.names).struct.with_fields(fields)


def _declared(rows: pl.LazyFrame, shape: Shape, stored: Type) -> pl.LazyFrame:
    columns = [
        _renamed(pl.nth(i), stored.children[i], type).cast(_type(type)).alias(name)
        for i, (name, type) in enumerate(shape.data.fields)
    ]
    return rows.select(*columns, FILE)


# ---- Reading ----


def _frames(
    shape: Shape, plan: Plan, store: Store, access: dict[str, Any]
) -> Iterator[pl.LazyFrame]:
    """A frame for each split, which bounds memory and lets a query stop early."""
    read = {"parquet": _parquet, "csv": _csv, "json": _json}[shape.format]
    for split in plan.splits(store):
        if files := _reading.with_data(split.files):
            paths = [_reading.engine_path(file.path) for file in files]
            yield read(shape, paths, access).with_columns(_keys(shape, paths, files))


def _keys(shape: Shape, paths: list[str], files: list[File]) -> list[pl.Expr]:
    columns = []
    for name, type in _schema(shape.keys).items():
        values = pl.Series([file.values[name] for file in files], dtype=type)
        columns.append(pl.col(FILE).replace_strict(paths, values, return_dtype=type).alias(name))
    return columns


def _parquet(shape: Shape, paths: list[str], access: dict[str, Any]) -> pl.LazyFrame:
    access = access | {"hive_partitioning": False}
    found: dict[str, Any] = {}
    for path in _reading.samples(paths):
        found |= pl.scan_parquet(path, **access).collect_schema()
    stored = shape.stored(_names(pl.Struct(found)))
    rows = pl.scan_parquet(
        paths,
        schema=_schema(stored),
        include_file_paths=FILE,
        missing_columns="insert",
        extra_columns="ignore",
        cast_options=pl.ScanCastOptions(
            integer_cast="upcast",
            float_cast=["upcast", "downcast"],
            datetime_cast=["nanosecond-downcast", "millisecond-upcast", "convert-timezone"],
            missing_struct_fields="insert",
            extra_struct_fields="ignore",
            categorical_to_string="allow",
        ),
        **access,
    )
    return _declared(rows, shape, stored)


def _from_text(text: pl.Expr, type: Type) -> pl.Expr:
    if type.kind == "string":
        return text
    text = text.replace("", None)
    if type.kind == "boolean":
        return text.str.to_lowercase().replace_strict({"true": True, "false": False})
    if type.kind == "timestamp":
        return text.str.replace("T", " ").str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us")
    return text.str.to_date("%Y-%m-%d") if type.kind == "date" else text.cast(_type(type))


def _csv(shape: Shape, paths: list[str], access: dict[str, Any]) -> pl.LazyFrame:
    dialect = shape.dialect
    rows = pl.scan_csv(
        paths,
        schema=dict.fromkeys(shape.data.names, pl.String()),
        separator=dialect.delimiter,
        quote_char=dialect.quote or None,
        null_values=dialect.null or None,
        empty_string_is_null=False,
        has_header=False,
        skip_lines=dialect.header_lines,
        truncate_ragged_lines=True,
        raise_if_empty=False,
        missing_columns="insert",
        include_file_paths=FILE,
        **access,
    )
    if dialect.escape:
        escaped = pl.exclude(FILE).str.contains(dialect.escape, literal=True)
        rows = rows.collect().lazy()
        if (found := rows.filter(pl.any_horizontal(escaped)).collect()).height:
            raise Error(f"Polars knows no escape character, and {found[FILE][0]!r} has one")
    return rows.with_columns(_from_text(pl.nth(i), t) for i, t in enumerate(shape.data.children))


def _json(shape: Shape, paths: list[str], access: dict[str, Any]) -> pl.LazyFrame:
    # scan_ndjson would take the paths for patterns.
    lines = pl.scan_lines(paths, name="line", include_file_paths=FILE, **access)
    lines = lines.with_columns(pl.col("line").str.strip_prefix("\ufeff"))
    kept = lines.filter(pl.col("line").str.contains(r"\S")).collect()
    ends = pl.concat([kept.head(100), kept.tail(100)])
    stored = shape.stored(_names(pl.Struct(_parse_json(ends, None).schema)))
    # Polars takes no JSON number for a decimal, but does take it for a string.
    rows = _parse_json(kept, _schema(stored.substituted("decimal", "string"))).with_columns(
        kept[FILE]
    )
    return _declared(rows.lazy(), shape, stored)


def _parse_json(lines: pl.DataFrame, schema: dict[str, pl.DataType] | None) -> pl.DataFrame:
    text = io.BytesIO()
    lines.select("line").write_csv(text, include_header=False, quote_style="never")
    return pl.read_ndjson(text.getvalue(), schema=schema, infer_schema_length=None)
