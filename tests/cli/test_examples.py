"""The C programs in examples/."""

import subprocess

import pytest

EXPECTED = {
    "prefixes": [
        "s3://acme/clicks/2026/06/",
        "s3://acme/clicks/2026/07/01/",
        "s3://acme/clicks/2026/07/02/",
        "read s3://acme/clicks/2026/06/15/part-0.gz with dt = 2026/06/15",
        "still apply url LIKE '%/cart'",
    ],
    "build_filter": [f"shard {n} is in s3://acme/readings/shard={n}/" for n in (7, 257, 507, 757)],
    "prepared": ["north from hour 6: 18 partitions", "south from hour 22: 2 partitions"],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_example(program, name):
    printed = subprocess.check_output([program.parent / "examples" / name], encoding="utf-8")
    assert printed.splitlines() == EXPECTED[name]
