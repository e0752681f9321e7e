"""ls and splits, on local folders."""

import json
import os
import random

import pytest
from support.lakes import days, definition, write_files

RULES = {"dt_type": "date", "dt_format": "yyyy-MM-dd", "dt_range": "2025-01-01,2025-12-31"}
DAY = "dt=2025-01-01"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t").mkdir()
    (tmp_path / "t.sql").write_text(definition(f"{tmp_path}/t", "dt date", **RULES))
    return tmp_path / "t.sql"


@pytest.fixture
def lake(table):
    return table.parent / "t"


def listed(done, lake):
    return [line.removeprefix(f"{lake}/") for line in done.stdout.splitlines()]


def test_lists_only_data_of_selected_partitions_in_byte_order(run, table, lake):
    data = [f"{DAY}/a-b", f"{DAY}/a/b", f"{DAY}/a0", f"{DAY}/é +%&", "dt=2025-01-02/x"]
    other = [f"{DAY}/_SUCCESS", f"{DAY}/.x.crc", f"{DAY}/_temporary/0/a", f"{DAY}/a_$folder$"]
    other += ["dt=2025-01-03/x", "dt=2024-01-01/x", "dt=2025-1-2/x", "README", f"{DAY}-old/x"]
    write_files(lake, dict.fromkeys(data + other, 1))
    assert listed(run("ls", table, "dt < DATE '2025-01-03'"), lake) == data


def test_a_file_named_like_a_partition_is_not_data(run, table, lake):
    write_files(lake, {DAY: 1})
    assert run("ls", table).stdout == ""


@pytest.mark.parametrize("scheme", ["file://", "file:"])
def test_file_uris_keep_their_spelling(run, lake, scheme):
    write_files(lake, {f"{DAY}/a": 1})
    ddl = definition(f"{scheme}{lake}", "dt date", **RULES)
    assert run("ls", "-", input=ddl).stdout == f"{scheme}{lake}/{DAY}/a\n"


def test_a_relative_location_starts_at_the_working_folder(run, lake):
    write_files(lake, {f"{DAY}/a": 1})
    ddl = definition("t", "dt date", **RULES)
    assert run("ls", "-", input=ddl, cwd=lake.parent).stdout == f"t/{DAY}/a\n"


@pytest.mark.parametrize("last", [2, 20000])
def test_a_layout_may_double_a_slash(run, lake, last):
    write_files(lake, {"1/x/a": 1, "2/x/a": 1})
    rules = {"n_type": "integer", "n_range": f"1,{last}", "template": f"{lake}/${{n}}//x"}
    done = run("ls", "-", input=definition(str(lake), "n int", **rules))
    assert listed(done, lake) == ["1//x/a", "2//x/a"]


def test_json_has_sizes_and_typed_values(run, lake):
    write_files(lake, {"07/a": 3})
    rules = {"n_type": "integer", "n_range": "1,9", "n_digits": "2", "template": f"{lake}/${{n}}"}
    done = run("ls", "-", "--format", "json", input=definition(str(lake), "n int", **rules))
    assert json.loads(done.stdout) == {"path": f"{lake}/07/a", "bytes": 3, "values": {"n": 7}}


def test_a_line_break_in_a_name_forges_no_line(run, table, lake):
    write_files(lake, {f"{DAY}/a\nb": 1})
    assert listed(run("ls", table), lake) == [f"{DAY}/a\\x0Ab"]
    assert json.loads(run("ls", table, "--format", "json").stdout)["path"].endswith("/a\nb")


def test_any_name_is_safe_in_text_and_well_formed_in_json(run, table, lake):
    write_files(lake, {f"{DAY}/\x7f\x9b\udc9b\udce9é": 1})
    assert listed(run("ls", table), lake) == [f"{DAY}/\\x7F\\xC2\\x9B\\x9B\\xE9é"]
    done = run("ls", table, "--format", "json")
    assert '/\\u007f\\u009b\\ufffd\\ufffdé"' in done.stdout
    assert "not UTF-8" in done.stderr
    assert "not UTF-8" in run("splits", table).stderr


def test_links_are_followed_but_not_round_a_loop(run, table, lake):
    write_files(lake.parent, {f"t/{DAY}/a": 1, "elsewhere/b": 1})
    (lake / DAY / "loop").symlink_to(lake / DAY)
    (lake / DAY / "nowhere").symlink_to("gone")
    (lake / DAY / "self").symlink_to("self")
    (lake / "dt=2025-01-02").symlink_to(lake.parent / "elsewhere")
    os.mkfifo(lake / DAY / "pipe")
    assert listed(run("ls", table), lake) == [f"{DAY}/a", "dt=2025-01-02/b"]


def test_a_missing_table_is_an_error_and_a_missing_partition_is_not(run, table, lake):
    assert run("ls", table, "dt = DATE '2025-01-01'").stdout == ""
    lake.rmdir()
    assert f"cannot read {lake}/: No such file" in run("ls", table, status=1).stderr


def test_a_failure_part_way_prints_no_list(run, table, lake):
    write_files(lake, {f"{DAY}/a": 1, "dt=2025-01-02/b": 1})
    folder = os.open(lake / "dt=2025-01-02", os.O_RDONLY)
    for _ in range(20):  # deeper than any path that the system opens
        os.mkdir("d" * 250, dir_fd=folder)
        folder, parent = os.open("d" * 250, os.O_RDONLY, dir_fd=folder), folder
        os.close(parent)
    os.close(folder)
    assert run("ls", table, status=1).stdout == ""
    assert run("splits", table, status=1).stdout == ""
    assert "incomplete" in run("ls", table, "--stream", status=1).stderr
    assert listed(run("ls", table, "dt = DATE '2025-01-01'"), lake) == [f"{DAY}/a"]


def test_count_stats_and_max_bytes(run, table, lake):
    write_files(lake, {f"{DAY}/a": 600, f"{DAY}/b": 400, f"{DAY}/_log": 50})
    done = run("ls", table, "--count", "--stats", "--max-bytes", "1KB")
    assert done.stdout == "2\n"
    assert (
        done.stderr == "0 requests, 2 objects, 1000 bytes; $0.000000 to list, $0.000050 to scan\n"
    )
    assert json.loads(run("ls", table, "--stats", "--format", "json").stderr)["bytes"] == 1000
    assert run("ls", table, "--stream", "--max-bytes", "999", status=3).stdout == ""


def test_a_selection_too_large_to_hold_follows_its_prefixes(run, lake):
    rules = RULES | {"n_type": "integer", "n_range": "0,999"}
    names = [f"n={n}/dt={day}/a" for n in (0, 10, 5, 999, 1000) for day in days(4)]
    write_files(lake, dict.fromkeys(names, 1))
    ddl = definition(str(lake), "n int, dt string", **rules)
    done = run("ls", "-", "dt <> '2025-01-02' AND n <> 5", input=ddl)
    skipped = ("n=5/", "n=1000/", "01-02")
    assert listed(done, lake) == sorted(n for n in names if not any(s in n for s in skipped))


def splits(run, table, *options):
    lines = run("splits", table, "--format", "json", *options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def test_splits_are_balanced_and_hold_each_object_once(run, table, lake):
    sizes = random.Random(1)
    files = {f"dt={day}/{n}": sizes.randrange(300) for day in days(30) for n in range(10)}
    write_files(lake, files)
    found = splits(run, table, "--size", "1KB")
    objects = [each for split in found for each in split["objects"]]
    assert sorted(each["path"] for each in objects) == sorted(f"{lake}/{name}" for name in files)
    assert all(f"/dt={each['values']['dt']}/" in each["path"] for each in objects)
    assert [split["split"] for split in found] == list(range(len(found)))
    for split in found:
        assert 800 < split["bytes"] == sum(each["bytes"] for each in split["objects"]) <= 1000
    assert run("splits", table, "--size", "1KB", "--count").stdout == f"{len(found)}\n"


def test_a_large_object_has_a_split_to_itself(run, table, lake):
    write_files(lake, {f"{DAY}/a": 10, f"{DAY}/b": 500, f"{DAY}/c": 20})
    assert run("splits", table, "--size", "100").stdout.splitlines() == [
        f"{split}\t{size}\t{lake}/{DAY}/{name}\tdt=2025-01-01"
        for split, size, name in [(0, 10, "a"), (0, 20, "c"), (1, 500, "b")]
    ]


def test_empty_objects_are_spread_by_their_number(run, table, lake):
    write_files(lake, {f"{DAY}/{n}": 0 for n in range(12)})
    assert [len(split["objects"]) for split in splits(run, table, "--objects", "5")] == [4, 4, 4]
    run("splits", table, "--size", "0", status=2)
