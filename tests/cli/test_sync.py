"""sync, on local folders."""

import json
import shutil

import pytest
from support.lakes import days, definition, write_files


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.sql").write_text(definition(f"{tmp_path}/t", "shop string, month int"))
    return tmp_path / "t.sql"


@pytest.fixture
def lake(table):
    write_files(table.parent / "t", {"shop=a/month=1/x": 1, "shop=a/month=1/sub/y": 2})
    write_files(table.parent / "t", {"shop=b/month=2/x": 4, "shop=b/month=3/_SUCCESS": 0})
    return table.parent / "t"


@pytest.fixture
def indexed(run, table, lake):
    def indexed(*options):
        lines = run("partitions", table, "--format", "json", *options).stdout.splitlines()
        return {
            row["location"].removeprefix(f"{lake}/"): (row.get("objects"), row.get("bytes"))
            for row in map(json.loads, lines)
        }

    return indexed


def test_adds_partitions_with_sizes_and_then_changes_nothing(run, table, lake, indexed):
    done = run("sync", table)
    assert done.stdout == f"added\t{lake}/shop=a/month=1/\nadded\t{lake}/shop=b/month=2/\n"
    assert indexed() == {"shop=a/month=1/": (2, 3), "shop=b/month=2/": (1, 4)}
    again = run("sync", table)
    assert (again.stdout, again.stderr) == ("", "0 added, 0 resized, 0 vanished, 2 unchanged\n")


def test_touches_only_what_the_filter_selects(run, table, lake, indexed):
    run("sync", table)
    shutil.rmtree(lake / "shop=b")
    write_files(lake, {"shop=a/month=1/z": 8, "shop=a/month=5/x": 1, "shop=c/month=1/x": 1})
    done = run("sync", table, "shop = 'a' AND month < 5", "--drop", "--format", "json")
    assert json.loads(done.stdout) == {
        "change": "resized",
        "location": f"{lake}/shop=a/month=1/",
        "values": {"shop": "a", "month": 1},
        "bytes": 11,
        "objects": 3,
    }
    assert indexed() == {"shop=a/month=1/": (3, 11), "shop=b/month=2/": (1, 4)}


def test_a_vanished_partition_goes_only_with_drop(run, table, lake, indexed):
    run("sync", table)
    (lake / "shop=b/month=2/x").unlink()
    before = table.with_suffix(".partitions").read_bytes()
    assert run("sync", table, "--drop", "--dry-run").stdout == f"dropped\t{lake}/shop=b/month=2/\n"
    assert table.with_suffix(".partitions").read_bytes() == before
    assert run("sync", table).stdout.startswith("vanished\t")
    assert indexed()["shop=b/month=2/"] == (0, 0)
    run("sync", table, "--drop")
    assert list(indexed()) == ["shop=a/month=1/"]


def test_wrong_usage_is_found_before_anything_is_written(run, table, lake):
    run("sync", table, "--stats", "--list-price", "free", status=2)
    assert not table.with_suffix(".partitions").exists()


@pytest.mark.parametrize("sql", ["", "\n", "-- shop = 'a'", "/* */;"])
def test_an_empty_filter_drops_nothing(run, table, lake, indexed, sql):
    run("sync", table)
    run("index", "drop", table, "-f", "-", input=sql, status=1)
    assert len(indexed()) == 2
    run("index", "drop", table, "TRUE")
    assert indexed() == {}


def test_a_missing_table_drops_nothing(run, table, lake, indexed):
    run("sync", table)
    shutil.rmtree(lake)
    run("sync", table, "--drop", status=1)
    assert len(indexed()) == 2


def test_custom_locations_are_measured_where_they_are(run, table, lake, indexed):
    write_files(lake, {"../far/x": 16, "shop=a/month=1/inner/x": 32})
    places = {"far": lake.parent / "far", "gone": lake.parent / "gone"}
    places["inner"] = lake / "shop=a/month=1/inner"
    adds = [f"PARTITION (shop='{shop}', month=1) LOCATION '{at}'" for shop, at in places.items()]
    run("index", "add", table, input=f"ALTER TABLE t ADD {' '.join(adds)}")
    run("sync", table, "--drop")
    assert indexed() == {
        "shop=a/month=1/": (2, 3),
        "shop=b/month=2/": (1, 4),
        f"{lake.parent}/far/": (1, 16),
        "shop=a/month=1/inner/": (1, 32),
    }


@pytest.mark.parametrize("detour", ["//", "/./", "/other/../"])
def test_a_location_that_takes_a_detour_is_not_dropped(run, table, lake, indexed, detour):
    write_files(lake, {"far/a/x": 1, "far/b/x": 2, "far/other/_": 0})
    adds = [f"PARTITION (shop='{k}', month=9) LOCATION '{lake}/far{detour}{k}'" for k in "ab"]
    adds.append(f"PARTITION (shop='c', month=9) LOCATION '{lake}/gone'")
    run("index", "add", table, input=f"ALTER TABLE t ADD {' '.join(adds)}")
    run("sync", table, "month = 9", "--drop")
    assert indexed() == {f"far{detour}a/": (1, 1), f"far{detour}b/": (1, 2)}
    assert run("ls", table, "--count").stdout == "2\n"


def test_spellings_nulls_and_strays(run, table, lake, indexed):
    names = ["shop=a/month=01/", "shop=a%2Fb/month=1/", "shop=__HIVE_DEFAULT_PARTITION__/month=1/"]
    write_files(lake, {f"{name}x": 1 for name in [*names, "shop=a/", "_"]})
    assert f"1 object is in no partition, such as {lake}/shop=a/x" in run("sync", table).stderr
    assert set(indexed("shop = 'a'")) == {"shop=a/month=1/", names[0]}
    assert list(indexed("shop = 'a/b'")) == [names[1]]
    assert list(indexed("shop IS NULL")) == [names[2]]
    assert "5 unchanged" in run("sync", table, "--drop").stderr
    shutil.rmtree(lake / names[0])
    assert run("sync", table, "--drop", "--script", "sql").stdout == ""


@pytest.mark.parametrize(
    "rule", [{"who_type": "injected"}, {"who_type": "enum", "who_values": "a"}]
)
def test_a_projected_table_gets_the_partitions_that_exist(run, table, lake, indexed, rule):
    rules = {"dt_type": "date", "dt_format": "yyyy/MM/dd", "dt_range": "2025/01/01,NOW"}
    rules |= rule | {"template": f"{lake}/${{who}}/logs/${{dt}}"}
    table.write_text(definition(str(lake), "dt string, who string", **rules))
    write_files(lake, {"a/logs/2025/03/21/x": 5, "a/logs/2024/03/21/x": 1, "a/other/x": 1})
    run("sync", table)
    assert indexed("--index", table.with_suffix(".partitions")) == {"a/logs/2025/03/21/": (1, 5)}


@pytest.mark.parametrize("shop", ["a\nb", "caf\udce9", "caf%E9"])
def test_a_folder_that_no_index_can_hold_is_passed_over(run, table, lake, indexed, shop):
    write_files(lake, {f"shop={shop}/month=1/x": 1})
    assert "1 object is in no partition" in run("sync", table).stderr
    assert list(indexed()) == ["shop=a/month=1/", "shop=b/month=2/"]


def test_statements_escape_what_a_terminal_obeys(run, table, lake, indexed):
    write_files(lake, {"shop=c\x9b/month=1/x": 1})
    script = run("sync", table, "--script", "sql", "--dry-run").stdout
    assert "`shop` = 'c\\u009B'" in script
    run("index", "add", table, input=script)
    assert "shop=c\x9b/month=1/" in indexed()


def test_delimited_text_keeps_its_serde_in_glue(run, table, lake):
    table.write_text(
        "CREATE EXTERNAL TABLE t (a int) PARTITIONED BY (shop string, month int) "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION '{lake}'"
    )
    batch = json.loads(run("sync", table, "--script", "glue").stdout)
    serde = batch["PartitionInputList"][0]["StorageDescriptor"]["SerdeInfo"]
    assert serde["SerializationLibrary"].endswith(".LazySimpleSerDe")
    assert serde["Parameters"]["field.delim"] == "|"


def test_a_table_without_keys_has_no_script(run, table, lake):
    table.write_text(f"CREATE EXTERNAL TABLE t (a int) LOCATION '{lake}'")
    assert "without partition keys" in run("sync", table, "--script", "sql", status=1).stderr


def test_statements_fit_athena_and_read_back(run, table, lake, indexed):
    shop = "it's \\ " + "x" * 200
    write_files(lake, {f"shop={shop}/month={n}/x": 0 for n in range(600)})
    script = run("sync", table, "--script", "sql").stdout
    statements = script.removesuffix(";\n").split(";\n")
    assert len(statements) == 2
    assert 261_000 < len(statements[0].encode()) < 262_144
    copy = table.with_name("copy.partitions")
    run("index", "add", table, "--index", copy, input=script)
    assert list(indexed("--index", copy)) == list(indexed())
    shutil.rmtree(lake / "shop=b")
    assert run("sync", table, "--drop", "--script", "sql").stdout == (
        "ALTER TABLE `t` DROP IF EXISTS\n  PARTITION (`shop` = 'b', `month` = '2');\n"
    )


def test_glue_inputs_come_in_batches_with_the_tables_storage(run, table, lake):
    table.write_text(
        "CREATE EXTERNAL TABLE db.t (a array<int>) PARTITIONED BY (dt date) ROW FORMAT SERDE 'x.Y' "
        f"WITH SERDEPROPERTIES ('quoteChar' = '\"') LOCATION '{lake}/d'"
    )
    write_files(lake, {f"d/dt={day}/x": 1 for day in days(130)})
    batches = list(map(json.loads, run("sync", table, "--script", "glue").stdout.splitlines()))
    assert [len(batch["PartitionInputList"]) for batch in batches] == [100, 30]
    assert (batches[0]["DatabaseName"], batches[0]["TableName"]) == ("db", "t")
    assert batches[0]["PartitionInputList"][0] == {
        "Values": ["2025-01-01"],
        "StorageDescriptor": {
            "Location": f"{lake}/d/dt=2025-01-01/",
            "Columns": [{"Name": "a", "Type": "array<int>"}],
            "InputFormat": "org.apache.hadoop.mapred.TextInputFormat",
            "OutputFormat": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
            "SerdeInfo": {"SerializationLibrary": "x.Y", "Parameters": {"quoteChar": '"'}},
        },
    }
    for day in days(30):
        shutil.rmtree(lake / f"d/dt={day}")
    lines = run("sync", table, "--drop", "--script", "glue").stdout.splitlines()
    assert [len(json.loads(line)["PartitionsToDelete"]) for line in lines] == [25, 5]
