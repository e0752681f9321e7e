"""Each engine gives the rows that a lake is known to hold, and only the selected partitions'."""

import io
import json
from datetime import date, datetime

import prefixplan
import prefixplan.arrow
import prefixplan.duckdb
import prefixplan.spark
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from generated import FORMATS, ordered, parquet, two_partitions
from support.engines import connect_duckdb

FILTERS = {
    "projected": {
        "dt >= '2026/01/01' AND hour = 7": lambda r: r["dt"] >= "2026/01/01" and r["hour"] == 7,
        "region = 'us' OR hour > 9": lambda r: r["region"] == "us" or r["hour"] > 9,
    },
    "indexed": {
        "tag IS NULL OR n = 7": lambda r: r["tag"] is None or r["n"] == 7,
        "tag IN ('a/b=c', 'it''s é+', '100%') AND NOT day > DATE '2000-01-01'": lambda r: (
            r["tag"] in ("a/b=c", "it's é+", "100%") and r["day"] == date(1969, 12, 31)
        ),
    },
}


@pytest.mark.parametrize("place", ["local", "s3"])
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("layout", FILTERS)
def test_rows_are_those_of_reading_everything_and_filtering(read, lake, layout, format, place):
    table, rows = lake(layout, format, place)
    everything = ordered(read(table).to_pylist())
    assert everything == rows
    for sql, passes in FILTERS[layout].items():
        expected = list(filter(passes, everything))
        assert 0 < len(expected) < len(everything)
        assert ordered(read(table.plan(sql)).to_pylist()) == expected


@pytest.mark.parametrize("sql", ["region = 'unused'", "false"])
def test_an_empty_result_has_the_schema(read, lake, sql):
    table, _ = lake("projected")
    empty, full = read(table.plan(sql)), read(table.plan("hour = 12"))
    assert empty.num_rows == 0
    assert empty.schema.names == [column.name for column in table.columns + table.keys]
    assert empty.schema.types == full.schema.types


def test_columns_have_their_declared_types(read, lake):
    schema = read(lake("indexed")[0].plan("n = 7")).schema
    assert schema.field("id").type == pa.int64()
    assert schema.types[-5:] == [
        pa.int32(),
        pa.date32(),
        pa.bool_(),
        pa.decimal128(5, 2),
        pa.timestamp("us"),
    ]


def json_lines(rows):
    return "".join(json.dumps(row) + "\r\n\r\n" for row in rows).encode()


def lowered(value):
    if isinstance(value, dict):
        return {name.lower(): lowered(item) for name, item in value.items()}
    return [lowered(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize(("format", "encode"), [("parquet", parquet), ("json", json_lines)])
def test_columns_are_found_by_name_in_any_case(read, engine, put, format, encode):
    old = [{"ID": 1, "eventName": "a", "extra": 1, "k": 9}]
    new = [
        {"userIdentity": {"userName": "u", "Tags": [{"Key": "x"}]}, "eventName": "b", "ID": 2},
        {"userIdentity": None, "eventName": None, "ID": 3},
    ]
    root = put("local", {"k=1/f": encode(old), "k=2/f": encode(new)})
    user = "struct<username:string, tags:array<struct<`key`:varchar(3)>>>"
    columns = f"id bigint, eventname string, useridentity {user}, `it's \"no.where` int"
    rows = read(two_partitions(root, columns, FORMATS[format])).to_pylist()
    absent = {"useridentity": None, "it's \"no.where": None}
    assert ordered(lowered(rows) if engine == "arrow" else rows) == [
        {"id": 1, "eventname": "a", **absent, "k": 1},
        {"id": 2, "eventname": "b", **absent, "k": 2}
        | {"useridentity": {"username": "u", "tags": [{"key": "x"}]}},
        {"id": 3, "eventname": None, **absent, "k": 2},
    ]


def test_parquet_s_timestamps_are_read_in_utc(read, put):
    time, files = datetime(2026, 1, 2, 3, 4, 5, 6000), {}
    for i, type in enumerate([pa.timestamp("ns"), pa.timestamp("us"), pa.timestamp("ms", "UTC")]):
        data = io.BytesIO()
        table = pa.table({"t": pa.array([time], type)})
        pq.write_table(table, data, use_deprecated_int96_timestamps=i == 0, store_schema=False)
        files[f"k=1/{i}"] = data.getvalue()
    table = two_partitions(put("local", files), "t timestamp", FORMATS["parquet"])
    assert read(table)["t"].to_pylist() == [time] * 3


def test_parquet_s_maps_are_read(read, engine, put):
    data = io.BytesIO()
    pq.write_table(pa.table({"m": pa.array([{"a": 1}], pa.map_(pa.string(), pa.int32()))}), data)
    root = put("local", {"k=1/f": data.getvalue()})
    (found,) = read(two_partitions(root, "m map<string,int>", FORMATS["parquet"]))["m"].to_pylist()
    assert found == [{"key": "a", "value": 1} if engine == "polars" else ("a", 1)]


def test_an_index_may_place_a_partition_anywhere(read, put, run, tmp_path):
    root, elsewhere = (put("s3", {"k=1/f": parquet([{"id": id}])}) for id in (1, 2))
    path, index = tmp_path / "t.sql", tmp_path / "t.index"
    path.write_text(
        "CREATE EXTERNAL TABLE t (id bigint) PARTITIONED BY (k int) STORED AS PARQUET "
        f"LOCATION '{root}'"
    )
    script = f"ALTER TABLE t ADD PARTITION (k = 1) PARTITION (k = 2) LOCATION '{elsewhere}k=1/';"
    run("index", "add", path, "--index", index, input=script)
    rows = read(prefixplan.Table.load(path, index=index)).to_pylist()
    assert ordered(rows) == [{"id": 1, "k": 1}, {"id": 2, "k": 2}]


@pytest.mark.parametrize("format", ["parquet", "json", "tsv"])
def test_a_damaged_file_is_an_error(read, put, format):
    table = two_partitions(put("local", {"k=1/f": b"damaged\n"}), "id int", FORMATS[format])
    with pytest.raises(Exception, match=r"(?i)parquet|magic|json|tape|damaged") as failure:
        read(table)
    assert not isinstance(failure.value, prefixplan.Error)


@pytest.mark.parametrize("spelling", ["file://{}", "file:{}", "{relative}/"])
def test_a_local_root_may_be_a_uri_or_relative(read, put, disk, monkeypatch, spelling):
    monkeypatch.chdir(disk)
    root = put("local", {"k=2/f": parquet([{"id": 1}])})
    root = spelling.format(root, relative="./" + root.split("/")[-2])
    table = two_partitions(root, "id bigint", FORMATS["parquet"])
    assert read(table).to_pylist() == [{"id": 1, "k": 2}]


def test_a_table_needs_no_keys(read, put):
    root = put("s3", {"f": parquet([{"id": 1}])}).replace("s3:", "s3a:")
    definition = f"CREATE EXTERNAL TABLE t (id bigint) STORED AS PARQUET LOCATION '{root}'"
    assert read(prefixplan.Table.parse(definition)).to_pylist() == [{"id": 1}]


@pytest.mark.parametrize(
    ("columns", "storage", "properties", "message"),
    [
        ("id int", "STORED AS ORC", "", "stored as orc"),
        ("id int", "STORED AS PARQUET", "'parquet.column.index.access' = 'true',", "by name"),
        ("id array<int>", "", "", "nested columns"),
        ("id uniontype<int>", "STORED AS PARQUET", "", "do not know the type"),
        ("id int", "", "'skip.footer.line.count' = '1',", "footer"),
    ],
)
@pytest.mark.parametrize("engine", ["duckdb", "arrow", "polars"])
def test_what_cannot_be_read_is_refused(read, put, columns, storage, properties, message):
    table = two_partitions(put("local", {"k=1/f": b"1\n"}), columns, storage, properties)
    with pytest.raises(prefixplan.Error, match=message):
        read(table)


def test_the_caller_applies_the_residual(lake):
    table, rows = lake("projected")
    plan = table.plan("hour = 7 AND id < 5")
    assert plan.residual == ["id < 5"]
    relation = prefixplan.duckdb.scan(plan, connection=connect_duckdb())
    assert len(relation) == sum(row["hour"] == 7 for row in rows)
    assert len(relation.filter("id < 5")) == sum(r["hour"] == 7 and r["id"] < 5 for r in rows)


@pytest.mark.parametrize(("format", "encode"), [("parquet", parquet), ("json", json_lines)])
def test_duckdb_does_not_take_a_column_called_filename_for_the_path(put, format, encode):
    root = put("local", {"k=1/f": encode([{"filename": "a"}, {"filename": "b"}])})
    table = two_partitions(root, "filename string", FORMATS[format])
    relation = prefixplan.duckdb.scan(table, connection=connect_duckdb())
    assert relation.filter("filename = 'a'").fetchall() == [("a", 1)]


def test_arrow_prunes_fragments_by_their_expressions(lake):
    dataset = prefixplan.arrow.scan(lake("indexed")[0])
    kept = list(dataset.get_fragments(ds.field("tag").is_null() & (ds.field("n") == 7)))
    assert ["/tag=__HIVE_DEFAULT_PARTITION__/n=07/" in f.path for f in kept] == [True]


def test_both_of_spark_s_executors_scan_files(spark, lake):
    frame = prefixplan.spark.scan(lake("projected")[0], session=spark)
    assert "FileScan parquet" in frame._jdf.queryExecution().executedPlan().toString()
    process = "reflect('java.lang.System', 'getProperty', 'user.dir') AS folder"
    executors = {row.folder for _ in range(5) for row in frame.selectExpr(process).collect()}
    assert len(executors) == 2


def test_a_filtered_query_leaves_spark_s_frame_whole(spark, lake):
    table, rows = lake("projected")
    frame = prefixplan.spark.scan(table, session=spark)
    assert frame.where("hour = 12").count() == sum(row["hour"] == 12 for row in rows)
    assert frame.count() == len(rows)
