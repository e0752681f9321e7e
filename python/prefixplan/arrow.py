"""A plan's files as a pyarrow dataset."""

import functools
import operator
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset as ds
import pyarrow.fs
import pyarrow.json

from . import _reading, _text
from ._errors import Error
from ._plan import Plan
from ._reading import Shape
from ._store import File, Store
from ._table import Table
from ._types import Names, Type
from ._values import Value

__all__ = ["scan"]

_GZIP_RATIO = 1032  # the most that deflate can shrink a text
_SCALAR_TYPES = {
    "boolean": pa.bool_(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "string": pa.string(),
    "binary": pa.binary(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}


def scan(
    source: Plan | Table,
    *,
    store: Store | None = None,
    filesystem: pyarrow.fs.FileSystem | None = None,
) -> ds.Dataset:
    """Every row of the selected partitions, with the declared columns and then the keys.

    The files are listed now, and each is a fragment with its partition's expression. The caller
    applies `plan.residual`. By default the `filesystem` is made from the store's settings.
    """
    plan = _reading.as_plan(source)
    shape = Shape(plan.table)
    store = store or Store.from_environment()
    files = _reading.with_data(plan.files(store))
    filesystem = filesystem or _filesystem(files, store)
    format = _format(shape, files, filesystem)
    keys = pa.schema(_type(shape.keys))

    @functools.cache
    def holds(key: str, value: Value) -> ds.Expression:
        column = ds.field(key)
        return (
            column.is_null() if value is None else column == pa.scalar(value, keys.field(key).type)
        )

    fragments = []
    for file in files:
        facts = [holds(*item) for item in file.values.items()] or [ds.scalar(True)]
        partition = functools.reduce(operator.and_, facts)
        fragments.append(
            format.make_fragment(_path(file), filesystem, partition, file_size=file.size)
        )
    schema = pa.schema([*_type(_stored(shape, fragments)), *keys])
    return ds.FileSystemDataset(fragments, schema, format, filesystem)


def _path(file: File) -> str:
    return _reading.engine_path(file.path).removeprefix("s3://")


def _type(type: Type) -> pa.DataType:
    children = [_type(child) for child in type.children]
    match type.kind:
        case "array":
            return pa.list_(*children)
        case "map":
            return pa.map_(*children)
        case "struct":
            return pa.struct(list(zip(type.names, children, strict=True)))
        case "decimal":
            return pa.decimal128(type.precision, type.scale)
    return _SCALAR_TYPES[type.kind]


def _names(type: pa.DataType) -> Names:
    if pa.types.is_struct(type):
        return {field.name: _names(field.type) for field in type}
    if pa.types.is_map(type):
        return _names(type.item_type)
    return _names(type.value_type) if hasattr(type, "value_type") else {}


def _stored(shape: Shape, fragments: list[ds.Fragment]) -> Type:
    """A dataset cannot rename or convert, so its data columns are as the files have them."""
    if shape.format == "csv":
        return shape.data
    fields = [field for sample in _reading.samples(fragments) for field in sample.physical_schema]
    stored = shape.stored({field.name: _names(field.type) for field in fields})
    # Arrow's JSON reader takes "2026-07-01" only for a timestamp.
    return stored.substituted("timestamp", "date") if shape.format == "json" else stored


def _ends_its_line(file: File, filesystem: pyarrow.fs.FileSystem) -> bool:
    with filesystem.open_input_stream(_path(file)) as stream:
        return bool(stream.read().endswith(b"\n"))


def _json_format(files: list[File], filesystem: pyarrow.fs.FileSystem) -> ds.JsonFileFormat:
    """Arrow reads as NULL any column that a file's first block lacks, so each file is one block.

    A block of lines leaves out an unfinished one, and a block of values ends before a NaN.
    """
    sizes = (file.size * (_GZIP_RATIO if _reading.is_gzip(file.path) else 1) for file in files)
    of_lines = all(_ends_its_line(file, filesystem) for file in _reading.samples(files))
    return ds.JsonFileFormat(
        read_options=pyarrow.json.ReadOptions(block_size=min(max(sizes, default=0) + 1, 1 << 30)),
        parse_options=pyarrow.json.ParseOptions(newlines_in_values=not of_lines),
    )


def _csv_format(shape: Shape) -> ds.CsvFileFormat:
    dialect = _text.dialect(shape.table)
    null = dialect.null
    if null and dialect.escape and dialect.escape in null:
        raise Error(f"Arrow would take the NULL marker {null} for an escaped character")
    # One list serves all columns, so "" is in it only where no empty string would become NULL.
    has_strings = Type("string") in shape.data.children
    nulls = [""] if null is None else [null] if has_strings else [null, ""]
    return ds.CsvFileFormat(
        parse_options=pyarrow.csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
        ),
        read_options=pyarrow.csv.ReadOptions(
            column_names=shape.data.names, skip_rows=dialect.header_lines
        ),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=pa.schema(_type(shape.data)),
            null_values=nulls,
            strings_can_be_null=null is not None,
        ),
    )


def _format(shape: Shape, files: list[File], filesystem: pyarrow.fs.FileSystem) -> ds.FileFormat:
    if shape.format == "parquet":
        return ds.ParquetFileFormat(read_options={"coerce_int96_timestamp_unit": "us"})
    return _json_format(files, filesystem) if shape.format == "json" else _csv_format(shape)


def _filesystem(files: list[File], store: Store) -> pyarrow.fs.FileSystem:
    if not files or not _reading.is_remote(files[0].path):
        return pyarrow.fs.LocalFileSystem()
    settings: dict[str, Any] = {
        "endpoint_override": store.endpoint,
        "region": store.region or "us-east-1",
        "tls_ca_file_path": store.ca_bundle,
        "anonymous": store.anonymous,
    }
    if not store.anonymous:
        settings["access_key"], settings["secret_key"] = store.access_key, store.secret_key
        settings["session_token"] = store.session_token
    return pyarrow.fs.S3FileSystem(**{name: value for name, value in settings.items() if value})
