"""Schema history, and its example."""

import csv
import io
import subprocess
import sys

import prefixplan
import pytest
from generated import FORMATS
from support.engines import connect_duckdb
from test_readers import json_lines, parquet


def history(root, format, filter="", **options):
    table = prefixplan.Table.parse(
        "CREATE EXTERNAL TABLE t (id bigint, name string) PARTITIONED BY (site string, hour int) "
        f"{FORMATS[format]} LOCATION '{root}' TBLPROPERTIES ('projection.enabled' = 'true', "
        "'projection.site.type' = 'enum', 'projection.site.values' = 'a,b', "
        "'projection.hour.type' = 'integer', 'projection.hour.range' = '0,23')"
    )
    return prefixplan.schema_history(table, filter, connection=connect_duckdb(), **options)


def summary(changes):
    return [
        (c.file.values["hour"], c.kind, c.column, c.expected, c.found, c.partitions)
        for c in changes
    ]


@pytest.mark.parametrize("place", ["local", "s3"])
@pytest.mark.parametrize(("format", "encode"), [("parquet", parquet), ("json", json_lines)])
def test_changes_come_in_the_partitions_order(put, place, format, encode):
    files = {
        "site=a/hour=8/f": encode([{"id": 1, "Name": "x"}]),
        "site=a/hour=9/f": encode([{"id": 1, "name": "x", "new": True, "hour": 9}]),
        "site=a/hour=10/f": b'"damaged,\n',
        "site=a/hour=11/[f]": encode([{"id": "one", "new": True}]),
        "site=a/hour=12/empty": b"",
        "site=b/hour=1/f": encode([{"other": 1}]),
    }
    found = history(put(place, files), format, "site = 'a'")
    assert found.partitions == 4
    assert summary(found) == [
        (9, "appeared", "new", "", "BOOLEAN", 1),
        (9, "undeclared", "new", "", "BOOLEAN", 2),
        (10, "unreadable", "", "", "", 1),
        (11, "retyped", "id", "BIGINT", "VARCHAR", 1),
        (11, "vanished", "name", "VARCHAR", "", 1),
        (11, "mismatched", "id", "BIGINT", "VARCHAR", 1),
        (11, "missing", "name", "VARCHAR", "", 1),
    ]
    rows = list(csv.DictReader(io.StringIO(found.to_csv())))
    assert [row["kind"] for row in rows] == [change.kind for change in found]
    assert (rows[2]["site"], rows[2]["hour"]) == ("a", "10")
    assert rows[2]["error"] == found.changes[2].error != ""


def test_text_is_compared_by_position(put):
    files = {"site=a/hour=1/f": b"1\t2\n", "site=a/hour=2/f": b"x\ty\t1.5\n"}
    assert summary(history(put("local", files), "tsv")) == [
        (2, "retyped", "id", "BIGINT", "VARCHAR", 1),
        (2, "appeared", "_col2", "", "DOUBLE", 1),
        (2, "mismatched", "id", "BIGINT", "VARCHAR", 1),
        (2, "undeclared", "_col2", "", "DOUBLE", 1),
    ]


def test_series_can_be_kept_apart(put):
    old, new = parquet([{"id": 1}]), parquet([{"id": 1, "name": "x"}])
    files = {f"site={s}/hour={h}/f": data for s in "ab" for h, data in [(1, old), (2, new)]}
    root = put("local", files)
    assert "vanished" in [change.kind for change in history(root, "parquet")]
    kinds = [change.kind for change in history(root, "parquet", by=["site"])]
    assert kinds == ["missing", "appeared"] * 2
    with pytest.raises(prefixplan.Error, match="not a partition key"):
        history(root, "parquet", by=["name"])


@pytest.mark.parametrize("format", FORMATS)
def test_a_steady_lake_has_no_changes(lake, format):
    found = prefixplan.schema_history(lake("projected", format)[0], connection=connect_duckdb())
    assert found.partitions == 12
    narrower = [(7, "mismatched", "id", "BIGINT", "INTEGER", 12)]
    assert summary(found) == (narrower if format == "parquet" else [])


def test_the_example_prints_what_the_manual_shows(root):
    output = subprocess.check_output(
        [sys.executable, root / "examples/schema_history.py"], text=True
    )
    assert "appeared" in output
    assert output in (root / "docs/python.md").read_text()
