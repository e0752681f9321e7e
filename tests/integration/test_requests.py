"""How many requests a listing takes, counted at the server."""

import pytest
from support import lakes
from support.lakes import ACCOUNTS, REGIONS, WEEK, Lake, days, definition
from support.minio import client_environment


@pytest.fixture
def requests_for(run, server):
    def requests_for(lake, choice):
        server.fill("lake", lake.object_keys())
        env = client_environment(server.endpoint)
        done = run("ls", "-", lakes.condition(choice), "--stats", input=lake.definition(), env=env)
        assert done.stdout.split() == [f"s3://lake/{key}" for key in lake.selected_keys(choice)]
        assert done.stderr.splitlines()[-1].startswith(f"{len(server.requests)} request")
        return len(server.requests)

    return requests_for


@pytest.mark.parametrize(
    ("choice", "most"),
    [
        ({"account": ACCOUNTS[:1], "region": REGIONS[:1], "dt": WEEK[:1]}, 1),
        ({"account": ACCOUNTS[7:8], "dt": WEEK}, 2),
        ({"account": ACCOUNTS[7:8], "dt": days(7, "2025-02-13")}, 2),
        ({"dt": WEEK}, 28),
    ],
)
def test_selective_queries(requests_for, choice, most):
    assert requests_for(lakes.trail(50), choice) <= most


@pytest.mark.parametrize("shape", lakes.SHAPES, ids=lambda shape: shape[0])
def test_stays_near_the_better_plain_strategy(requests_for, shape):
    _, lake, choice = shape
    assert requests_for(lake, choice) <= 1.25 * min(lake.baselines(choice)) + 2


def test_never_lists_above_the_table(requests_for, server):
    requests_for(lakes.trail(10), {"dt": days(2)})
    assert all(request.query["prefix"].startswith("t/") for request in server.requests)


@pytest.mark.parametrize(
    ("lake", "sql", "added", "most"),
    [
        (Lake({"dt": days(1500)}, 100), "dt = '2028-01-01'", 1, 6),
        (lakes.trail(250), f"account = '{ACCOUNTS[9]}' AND region = 'eu-west-1'", 250, 9),
        (lakes.trail(50), "dt >= '2025-02-19'", 400, 28),
    ],
)
def test_sync_does_not_walk_what_is_ruled_out(run, server, tmp_path, lake, sql, added, most):
    server.fill("lake", lake.object_keys())
    ddl = definition("s3://lake/t", ", ".join(f"{key} string" for key in lake.projected))
    env = client_environment(server.endpoint)
    done = run("sync", "-", sql, "--index", tmp_path / "i", input=ddl, env=env)
    assert done.stdout.count("added") == added
    assert len(server.requests) <= most
