"""Times whole queries on MinIO, each engine alone beside the same engine with the planner.

It times planning alone too.
Arguments pick parts: planning, duckdb, duckdb-download, polars, arrow.
Every query starts cold, and every answer is checked.
"""

import contextlib
import io
import itertools
import os
import re
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import prefixplan
import prefixplan.arrow
import prefixplan.duckdb
import prefixplan.polars
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.fs
import pyarrow.parquet as pq
from prefixplan import Store, Table
from support import lakes
from support.engines import connect_duckdb
from support.minio import Minio

Choice = Mapping[str, Sequence[str]]
Query = Callable[[Store, Choice], int]

LAKE = lakes.trail(50)
ROWS = 100  # in each file
ONE_ACCOUNT = {"account": lakes.ACCOUNTS[7:8]}
# A name, the values that the query picks, the least ratio to aim for, and the timed rounds.
QUERIES: list[tuple[str, Choice, float, int]] = [
    ("one partition", {**ONE_ACCOUNT, "region": ["eu-west-1"], "dt": lakes.WEEK[:1]}, 50, 3),
    ("one account's week", {**ONE_ACCOUNT, "dt": lakes.WEEK}, 4, 3),
    ("full scan", {}, 1 / 1.1, 2),
]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


# ---- The queries: each sums the lengths of a data column ----


def plan_for(choice: Choice) -> prefixplan.Plan:
    return Table.parse(LAKE.definition()).plan(lakes.condition(choice))


def duckdb_alone(store: Store, choice: Choice, download: bool = False) -> int:
    connection = connect_duckdb()
    connection.execute(f"SET force_download = {download}")
    connection.execute(
        "CREATE SECRET (TYPE s3, KEY_ID ?, SECRET ?, ENDPOINT ?, REGION ?, USE_SSL false, "
        "URL_STYLE 'path')",
        [store.access_key, store.secret_key, store.endpoint.removeprefix("http://"), store.region],
    )
    files = "'s3://lake/t/**', hive_partitioning = true, hive_types_autocast = false"
    where = lakes.condition(choice) or "true"
    connection.execute(f"SELECT sum(length(body)) FROM read_parquet({files}) WHERE {where}")
    return int(connection.fetchall()[0][0])


def duckdb_planned(store: Store, choice: Choice, download: bool = False) -> int:
    connection = connect_duckdb()
    connection.execute(f"SET force_download = {download}")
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


# Each engine alone, and then with the planner.
ENGINES: dict[str, list[Query]] = {
    "duckdb": [duckdb_alone, duckdb_planned],
    # This spares the HEAD that DuckDB sends for each file that it has not listed itself.
    "duckdb-download": [partial(query, download=True) for query in (duckdb_alone, duckdb_planned)],
    "polars": [polars_alone, polars_planned],
    "arrow": [arrow_alone, arrow_planned],
}


# ---- Measuring them ----


class Relay(socketserver.ThreadingTCPServer):
    """Passes bytes on to MinIO, and notes the LIST requests among them."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.upstream = "127.0.0.1", int(upstream.rpartition(":")[2])
        self.endpoint = f"http://127.0.0.1:{self.server_address[1]}"
        self.lists: list[bytes] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, request: Any, client_address: Any) -> None:
        with socket.create_connection(self.upstream) as server:
            threading.Thread(target=self.copy, args=(server, request), daemon=True).start()
            self.copy(request, server)

    def copy(self, source: socket.socket, target: socket.socket) -> None:
        with contextlib.suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                self.lists += re.findall(rb"^GET \S*list-type=2", data)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


def seconds(query: Query, store: Store, choice: Choice) -> float:
    start = time.perf_counter()
    total = query(store, choice)
    elapsed = time.perf_counter() - start
    if total != len(LAKE.selected_keys(choice)) * ROWS * 8:
        sys.exit(f"{query} gave a wrong answer")
    return elapsed


def count_lists(query: Query, store: Store, relay: Relay, choice: Choice) -> int:
    """In a run of its own, as the relay is slow. It also warms the server."""
    relay.lists.clear()
    seconds(query, replace(store, endpoint=relay.endpoint), choice)
    return len(relay.lists)


def compare_engines(names: list[str]) -> None:
    data = io.BytesIO()
    pq.write_table(pa.table({"body": [f"{n:08}" for n in range(ROWS)]}), data)
    with Minio() as minio:
        minio.fill("lake", dict.fromkeys(LAKE.object_keys(), data.getvalue()))
        os.environ.update(minio.environment())
        store, relay = Store.from_environment(endpoint=minio.endpoint), Relay(minio.endpoint)
        print(f"{len(LAKE.object_keys()):,} Parquet files on MinIO: best time, LIST requests")
        print(f"{'':36}{'alone':>17}{'with the planner':>21}{'ratio':>9}  target")
        for engine, (name, choice, target, rounds) in itertools.product(names, QUERIES):
            queries = ENGINES[engine]
            lists = [count_lists(query, store, relay, choice) for query in queries]
            times = [[seconds(query, store, choice) for query in queries] for _ in range(rounds)]
            alone, planned = map(min, zip(*times, strict=True))
            print(
                f"{engine:16}{name:20}{alone:10.3f} s {lists[0]:4}{planned:14.3f} s {lists[1]:4}"
                f"{alone / planned:8.2f}x  {target:.2g}x {verdict(alone / planned >= target)}",
                flush=True,
            )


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
    if "planning" in parts:
        compare_planning()
    if names := [name for name in parts if name in ENGINES]:
        compare_engines(names)


if __name__ == "__main__":
    main()
