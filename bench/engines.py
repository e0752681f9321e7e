"""Times whole queries on MinIO, each engine alone beside the same engine with the planner.

It times planning alone too.
Arguments pick parts: planning, duckdb, polars, arrow, spark.
Every query starts cold, and every answer is checked.
"""

import io
import os
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import polars as pl
import prefixplan
import prefixplan.arrow
import prefixplan.duckdb
import prefixplan.polars
import prefixplan.spark
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.fs
import pyarrow.parquet as pq
from prefixplan import Store, Table
from pyspark.sql import DataFrame, SparkSession
from support import lakes
from support.engines import connect_duckdb, count_lists, start_spark
from support.minio import Minio

Choice = Mapping[str, Sequence[str]]
Query = Callable[[Store, Choice], int]

LAKE = lakes.trail(50)
ROWS = 100  # in each file
ONE_ACCOUNT = {"account": lakes.ACCOUNTS[7:8]}
# A name, the values that the query picks, the least ratio to aim for, and the timed rounds.
QUERIES: list[tuple[str, Choice, float, int]] = [
    ("one partition", {**ONE_ACCOUNT, "region": ["eu-west-1"], "dt": lakes.WEEK[:1]}, 50, 5),
    ("one account's week", {**ONE_ACCOUNT, "dt": lakes.WEEK}, 4, 5),
    ("full scan", {}, 1 / 1.1, 2),
]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


# ---- The queries: each sums the lengths of a data column ----


def plan_for(choice: Choice) -> prefixplan.Plan:
    return Table.parse(LAKE.definition()).plan(lakes.condition(choice))


def duckdb_alone(store: Store, choice: Choice) -> int:
    connection = connect_duckdb()
    connection.execute(
        "CREATE SECRET (TYPE s3, KEY_ID ?, SECRET ?, ENDPOINT ?, REGION ?, USE_SSL false, "
        "URL_STYLE 'path')",
        [store.access_key, store.secret_key, store.endpoint.removeprefix("http://"), store.region],
    )
    files = "'s3://lake/t/**', hive_partitioning = true, hive_types_autocast = false"
    where = lakes.condition(choice) or "true"
    connection.execute(f"SELECT sum(length(body)) FROM read_parquet({files}) WHERE {where}")
    return int(connection.fetchall()[0][0])


def duckdb_planned(store: Store, choice: Choice) -> int:
    connection = connect_duckdb()
    rows = prefixplan.duckdb.scan(plan_for(choice), store=store, connection=connection)
    return int(rows.aggregate("sum(length(body))").fetchall()[0][0])


def polars_total(rows: pl.LazyFrame, choice: Choice) -> int:
    for key, values in choice.items():
        rows = rows.filter(pl.col(key).is_in(values))
    return int(rows.select(pl.col("body").str.len_chars().sum()).collect().item())


def polars_alone(store: Store, choice: Choice) -> int:
    rows = pl.scan_parquet(
        "s3://lake/t/**/*.parquet",
        schema={"body": pl.String},
        hive_partitioning=True,
        hive_schema=dict.fromkeys(LAKE.projected, pl.String),
        storage_options={"aws_endpoint_url": store.endpoint},
        credential_provider=None,
    )
    return polars_total(rows, choice)


def polars_planned(store: Store, choice: Choice) -> int:
    return polars_total(prefixplan.polars.scan(Table.parse(LAKE.definition()), store=store), choice)


def arrow_total(dataset: ds.Dataset, choice: Choice) -> int:
    wanted = ds.scalar(True)
    for key, values in choice.items():
        wanted &= ds.field(key).isin(values)
    return int(pc.sum(pc.utf8_length(dataset.to_table(["body"], wanted)["body"])).as_py())


def arrow_alone(store: Store, choice: Choice) -> int:
    filesystem = pyarrow.fs.S3FileSystem(
        endpoint_override=store.endpoint,
        region=store.region,
        access_key=store.access_key,
        secret_key=store.secret_key,
    )
    keys = pa.schema(dict.fromkeys(LAKE.projected, pa.string()))
    hive = ds.partitioning(keys, flavor="hive")
    return arrow_total(ds.dataset("lake/t", filesystem=filesystem, partitioning=hive), choice)


def arrow_planned(store: Store, choice: Choice) -> int:
    return arrow_total(prefixplan.arrow.scan(plan_for(choice), store=store), {})


def spark_total(rows: DataFrame) -> int:
    return int(rows.selectExpr("sum(length(body))").collect()[0][0])


def spark_alone(_store: Store, choice: Choice) -> int:
    schema = ", ".join(f"{name} string" for name in ["body", *LAKE.projected])
    rows = SparkSession.active().read.schema(schema).parquet("s3a://lake/t/")
    return spark_total(rows.where(lakes.condition(choice) or "true"))


def spark_planned(store: Store, choice: Choice) -> int:
    return spark_total(prefixplan.spark.scan(plan_for(choice), store=store))


# Each engine alone, and then with the planner.
ENGINES: dict[str, list[Query]] = {
    "duckdb": [duckdb_alone, duckdb_planned],
    "polars": [polars_alone, polars_planned],
    "arrow": [arrow_alone, arrow_planned],
    "spark": [spark_alone, spark_planned],
}


# ---- Measuring them ----


def measure(query: Query, minio: Minio, choice: Choice) -> tuple[float, int]:
    """The seconds and the LIST requests that it takes."""
    store = Store.from_environment()
    before, start = count_lists(minio), time.perf_counter()
    total = query(store, choice)
    elapsed = time.perf_counter() - start
    if total != len(LAKE.selected_keys(choice)) * ROWS * 8:
        sys.exit(f"{query} gave a wrong answer")
    return elapsed, count_lists(minio) - before


def compare_engine(engine: str, minio: Minio) -> None:
    for name, choice, target, rounds in QUERIES:
        # Spark takes minutes over a full scan.
        turns = range(1 if engine == "spark" and not choice else rounds)
        runs = [[measure(query, minio, choice) for query in ENGINES[engine]] for _ in turns]
        (alone, its_lists), (planned, our_lists) = map(min, zip(*runs, strict=True))
        print(
            f"{engine:16}{name:20}{alone:10.3f} s {its_lists:4}{planned:14.3f} s {our_lists:4}"
            f"{alone / planned:8.2f}x  {target:.2g}x {verdict(alone / planned >= target)}",
            flush=True,
        )


def compare_engines(names: list[str]) -> None:
    data = io.BytesIO()
    pq.write_table(pa.table({"body": [f"{n:08}" for n in range(ROWS)]}), data)
    with Minio() as minio:
        minio.fill("lake", dict.fromkeys(LAKE.object_keys(), data.getvalue()))
        os.environ.update(minio.environment())
        print(f"{len(LAKE.object_keys()):,} Parquet files on MinIO: best time, LIST requests")
        print(f"{'':36}{'alone':>17}{'with the planner':>21}{'ratio':>9}  target")
        for engine in names:
            if engine != "spark":
                compare_engine(engine, minio)
                continue
            with tempfile.TemporaryDirectory() as home, start_spark("local[*]", Path(home), minio):
                compare_engine(engine, minio)


# ---- Planning alone ----


def microseconds(call: Callable[[], object]) -> float:
    """The best of five rounds' means."""
    means = []
    for _ in range(5):
        start, calls = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < 0.05:
            call()
            calls += 1
        means.append(elapsed / calls)
    return min(means) * 1e6


def compare_planning() -> None:
    table = Table.load(Path(__file__).parent / "tables/trail.sql")
    frame = pl.DataFrame({"location": p.location, **p.values} for p in table.plan().partitions())
    connection = connect_duckdb()
    connection.from_arrow(frame.to_arrow()).create("partitions")
    point = "account = '100000000007' AND region = 'eu-west-1' AND dt = '2026-07-14'"
    week = "dt BETWEEN '2026-07-08' AND '2026-07-14'"
    print(f"From SQL to the selected locations, of {frame.height:,} partitions in memory")
    print(f"{'':20}{'prefixplan':>14}{'DuckDB':>21}{'Polars':>21}")

    def compare(name: str, sql: str) -> None:
        query, predicate = f"SELECT location FROM partitions WHERE {sql}", pl.sql_expr(sql)
        calls: list[Callable[[], Sequence[object]]] = [
            lambda: list(table.plan(sql).locations()),
            lambda: connection.execute(query).fetchall(),
            lambda: (
                frame.lazy().filter(predicate).select("location").collect()["location"].to_list()
            ),
        ]
        if len({len(call()) for call in calls}) != 1:
            sys.exit(f"the answers differ for {sql}")
        ours, *peers = map(microseconds, calls)
        ratios = "".join(f"{peer:11,.0f} µs {peer / ours:5.1f}x" for peer in peers)
        print(f"{name:20}{ours:11,.1f} µs{ratios}")

    compare("one partition", point)
    compare("one account's week", f"account = '100000000007' AND {week}")
    compare("a week", week)
    plan = microseconds(lambda: table.plan(point))
    print(f"A point plan takes {plan:.1f} µs; target 30 µs {verdict(plan < 30)}\n", flush=True)


def main() -> None:
    parts = sys.argv[1:] or ["planning", *ENGINES]
    if not set(parts) <= {"planning", *ENGINES}:
        sys.exit(__doc__)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    # Polars would pace both sides at 1,000 requests a second, and learn more from earlier runs.
    os.environ.setdefault("POLARS_CLOUD_INIT_RATE", "5500")
    if "planning" in parts:
        compare_planning()
    if names := [name for name in parts if name in ENGINES]:
        compare_engines(names)


if __name__ == "__main__":
    main()
