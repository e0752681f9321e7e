"""Measures `ls`: its requests, its speed over a slow link, and its memory.

$PREFIXPLAN and $MINIO name the programs. Every list is checked against the keys that were stored.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from support import lakes
from support.fault_server import FaultServer
from support.lakes import ACCOUNTS, REGIONS, WEEK, Lake, days
from support.minio import Minio, client_environment

Choice = Mapping[str, Sequence[str]]
LATENCY = 0.020
ROUNDS = 3


def run_ls(
    server: FaultServer, lake: Lake, choice: Choice, *options: str, wrapper: Sequence[str] = ()
) -> tuple[float, str]:
    """The seconds that it took, and its standard error."""
    server.requests.clear()
    command = [*wrapper, os.environ["PREFIXPLAN"], "ls", "-", lakes.condition(choice), *options]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        done = subprocess.run(
            command,
            input=lake.definition(),
            stdout=output,
            stderr=subprocess.PIPE,
            env=client_environment(server.endpoint),
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        output.seek(0)
        if output.read().split() != [f"s3://lake/{key}" for key in lake.selected_keys(choice)]:
            sys.exit(f"ls gave a wrong list: {done.stderr}")
    return seconds, done.stderr


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def count_requests(
    server: FaultServer, name: str, lake: Lake, choice: Choice, target: int | None = None
) -> None:
    run_ls(server, lake, choice)
    whole, each = lake.baselines(choice)
    target = target or math.floor(1.25 * min(whole, each) + 2)
    used = len(server.requests)
    print(f"  {name:32}{whole:>7,}{each:>13,}{used:>6}{target:>8}  {verdict(used <= target)}")


def print_request_heading(title: str) -> None:
    print(f"{title}\n  {'':32}{'whole':>7}{'a partition':>13}{'ls':>6}{'target':>8}")


def measure_on_minio() -> None:
    print_request_heading("LIST requests to MinIO, on 20,000 objects")
    lake, account = lakes.trail(50), {"account": ACCOUNTS[7:8]}
    one = {**account, "region": REGIONS[:1], "dt": WEEK[:1]}
    with Minio() as minio, FaultServer(upstream=minio.host) as counter:
        minio.fill("lake", dict.fromkeys(lake.object_keys(), b"x"))
        count_requests(counter, "one partition", lake, one, 1)
        count_requests(counter, "one account, 7 days", lake, {**account, "dt": WEEK}, 2)
        count_requests(counter, "7 days", lake, {"dt": WEEK}, 28)


def measure_shapes(server: FaultServer) -> None:
    print_request_heading("\nLIST requests on other shapes")
    for name, lake, choice in lakes.SHAPES:
        server.fill("lake", lake.object_keys())
        count_requests(server, name, lake, choice)


def measure_latency(server: FaultServer) -> None:
    print("\n200,000 objects, with 20 ms added to each request; the target is 5x")
    print(f"  {'':32}{'one at a time':>14}{'parallel':>10}{'requests':>10}")
    server.latency = LATENCY
    for name, lake in [
        ("account, region, date", lakes.trail(500)),
        ("date, account, region", Lake({"dt": days(500), "account": ACCOUNTS, "region": REGIONS})),
        ("100 days of 2,000", Lake({"dt": days(100)}, 2000)),
        ("one partition, random names", Lake({"dt": days(1)}, 200_000, random_names=True)),
    ]:
        server.fill("lake", lake.object_keys())
        serial = min(run_ls(server, lake, {}, "--concurrency", "1")[0] for _ in range(2))
        parallel = min(run_ls(server, lake, {})[0] for _ in range(ROUNDS))
        print(
            f"  {name:32}{serial:>12.2f} s{parallel:>8.2f} s{len(server.requests):>10}"
            f"{serial / parallel:>7.1f}x  {verdict(serial >= 5 * parallel)}"
        )
    server.latency = 0


def measure_memory(server: FaultServer) -> None:
    """GNU time reports the peak: a child of this process would start from this one's."""
    print("\nPeak memory; flat is taken to mean within 1.25x")
    peaks = []
    for day_count in (250, 2500):
        lake = lakes.trail(day_count)
        server.fill("lake", lake.object_keys())
        peaks.append(int(run_ls(server, lake, {}, wrapper=["/usr/bin/time", "-f", "%M"])[1]) / 1024)
        print(f"  {len(server.buckets['lake']):>9,} objects {peaks[-1]:6.1f} MiB")
    print(f"  {peaks[1] / peaks[0]:.2f}x  {verdict(peaks[1] <= 1.25 * peaks[0])}")


def main() -> None:
    measure_on_minio()
    with FaultServer() as server:
        measure_shapes(server)
        measure_latency(server)
        measure_memory(server)


if __name__ == "__main__":
    main()
