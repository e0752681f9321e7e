"""Polars' predicates prune what they can, and never a row."""

import functools
import operator
import random
from datetime import date, datetime
from decimal import Decimal

import polars as pl
import prefixplan
import pytest
from polars.io.plugins import register_io_source
from prefixplan.polars import plan, scan

tag, n, day, flag, price, at = map(pl.col, ["tag", "n", "day", "flag", "price", "at"])
region, dt, hour = map(pl.col, ["region", "dt", "hour"])
KEYS = ["tag", "n", "day", "flag", "price", "at"]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
COMPARISONS += [pl.Expr.eq_missing, pl.Expr.ne_missing]
TEXTS = ["a", "a/b=c", "100%", "007", "", "é", "_", "it's é+", "2026-01-05"]
NUMBERS = [-3, -1, 0, 1, 2, 7, 12, 1969, 2026, 2_000_000_000, -294_967_296]
DAYS = [date(1969, 12, 31), date(2026, 1, 1), date(2026, 1, 5)]
TIMES = [datetime(2026, 1, 1, 10, 30), datetime(2026, 1, 1, 10, 30, 0, 1), datetime(1970, 1, 1)]
PARTS = "year iso_year quarter month week weekday day ordinal_day".split()  # noqa: SIM905

# Values, and constants to hold them against.
OPERANDS = [
    ([tag, tag + "x", tag.str.slice(1, 2), tag.str.slice(-1), tag.fill_null("a")], TEXTS),
    ([tag.str.to_uppercase(), n.cast(pl.String), day.cast(pl.String), pl.col("body")], TEXTS),
    ([n, n + n, n * 2, n - 7, n % 4, n % -4, n // 2, n / 2, -n, n & 1, ~n, n.abs()], NUMBERS),
    ([n.cast(pl.Int8, strict=False), n.cast(pl.Int64) * 2, n.fill_null(0)], NUMBERS),
    ([tag.cast(pl.Int32, strict=False), tag.str.len_chars(), tag.str.len_bytes()], NUMBERS),
    ([pl.col("id"), pl.col("id") + n, flag.cast(pl.Int32), day.cast(pl.Int32)], NUMBERS),
    ([getattr(time.dt, part)() for part in PARTS for time in (day, at)], NUMBERS),
    ([at.dt.hour(), at.dt.minute(), at.dt.month() * 100, day.dt.year() * 100 + n], NUMBERS),
    ([day, at.dt.date(), at.cast(pl.Date), tag.str.to_date("%Y-%m-%d", strict=False)], DAYS),
    ([at, day.cast(pl.Datetime), at.dt.truncate("1h")], TIMES),
    ([price.cast(pl.Decimal(38, 2))], [Decimal("1.50"), Decimal("-0.25"), Decimal("1.49")]),
    ([flag, n > 0, tag.is_null()], [True, False]),
]


def random_atom(rng):
    operands, constants = rng.choice(OPERANDS)
    value = rng.choice(operands)
    match rng.randrange(9):
        case 0:
            return rng.choice([value.is_null(), value.is_not_null(), flag])
        case 1:
            items = rng.sample([*constants, None], rng.randrange(4))
            return value.is_in(items, nulls_equal=rng.random() < 0.5)
        case 2:
            low, high = (pl.lit(rng.choice(constants)) for _ in range(2))
            return value.is_between(low, high, rng.choice(["both", "left", "right", "none"]))
        case 3:
            part = rng.choice([*TEXTS, "%", "a|0", "."])
            literal = functools.partial(tag.str.contains, literal=True)
            tests = [tag.str.starts_with, tag.str.ends_with, tag.str.contains, literal]
            return rng.choice(tests)(part)
        case 4:
            return rng.choice(COMPARISONS)(value, rng.choice(operands))
    return rng.choice(COMPARISONS)(value, pl.lit(rng.choice(constants)))


def random_predicate(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return random_atom(rng)
    a, b, c = (random_predicate(rng, depth - 1) for _ in range(3))
    choices = [a & b, a | b, ~a, ~a, a ^ b, pl.when(a).then(b).otherwise(c), a.fill_null(True)]
    return rng.choice([*choices, pl.any_horizontal(a, b, c), pl.all_horizontal(a, b)])


def pushed_down(schema, predicate):
    """The predicate as Polars' optimizer hands it to a source, or None."""
    seen = [None]

    def source(_columns, pushed, _limit, _size):
        seen.append(pushed)
        yield pl.DataFrame(schema=schema)

    register_io_source(source, schema=schema).filter(predicate).collect()
    return seen[-1]


@pytest.mark.filterwarnings("ignore::prefixplan.PlanWarning")
@pytest.mark.parametrize("seed", range(5))
def test_random_predicates_lose_no_row(lake, seed):
    table, _ = lake("indexed")
    everything = scan(table).collect()
    total, rng, pruned = table.plan().count, random.Random(seed), 0
    for i in range(400):
        predicate = random_predicate(rng, i % 3)
        expected = everything.lazy().filter(predicate).collect()
        # As it was written, and as it reaches a source.
        for form in predicate, pushed_down(everything.schema, predicate):
            if form is not None:
                kept = {tuple(p.values.values()) for p in plan(table, form).partitions()}
                assert set(expected.select(KEYS).rows()) <= kept, str(form)
                pruned += len(kept) < total
        if i % 10 == 0:
            found = scan(table).filter(predicate).collect()
            assert found.sort("id").equals(expected.sort("id")), str(predicate)
    assert pruned > 300


@pytest.mark.parametrize(
    ("predicate", "sql"),
    [
        (dt >= "2026/02/01", "dt >= '2026/02/01'"),
        (~region.is_in(["eu", None]), "region <> 'eu'"),
        ((hour < 3) & (pl.col("score") > 1), "hour < 3"),
        (~((hour < 3) | (pl.col("score") > 1)), "hour >= 3"),
        ((hour < 3) | (pl.col("score") > 1), "true"),
        (hour.is_between(3, 5, "left"), "hour IN (3, 4)"),
        ((hour - 20) % 7 == 1, "hour IN (0, 7, 14, 21)"),
        (hour * 100 + 30 > 2200, "hour >= 22"),
        (dt.str.starts_with("2026/01"), "dt LIKE '2026/01%'"),
        (dt.str.contains("/02/|/12/"), "dt NOT LIKE '2026/01/%'"),
        (dt.str.slice(0, 4).cast(pl.Int32) == 2025, "dt < '2026'"),
        (dt.str.to_date("%Y/%m/%d") > date(2026, 2, 20), "dt > '2026/02/20'"),
        (region + "-" + dt == "eu-2026/01/01", "region = 'eu' AND dt = '2026/01/01'"),
        (region.str.reverse() == "ue", "true"),
        (functools.reduce(operator.or_, [hour == h for h in range(20, 120)]), "hour >= 20"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_predicate_selects_what_its_sql_does(lake, predicate, sql):
    table, _ = lake("projected")
    pushed = pushed_down(scan(table).collect_schema(), predicate)
    assert list(plan(table, pushed).prefixes()) == list(table.plan(sql).prefixes())


@pytest.mark.filterwarnings("error")
def test_only_the_filter_s_partitions_are_listed(lake, monkeypatch):
    table, rows = lake("projected", place="s3")
    listed, splits = [], prefixplan.Plan.splits
    monkeypatch.setattr(
        prefixplan.Plan, "splits", lambda *args: listed.append(args[0].count) or splits(*args)
    )
    frame = (
        scan(table)
        .filter(region == "eu")
        .filter(dt == "2026/02/10", pl.col("id") >= 0)
        .select("id")
    )
    assert not listed
    expected = [row["id"] for row in rows if (row["region"], row["dt"]) == ("eu", "2026/02/10")]
    assert frame.collect()["id"].to_list() == expected
    assert listed == [24]


def test_a_limit_keeps_its_place_beside_a_filter(lake):
    frame = scan(lake("projected")[0])
    everything = frame.collect()
    assert frame.head(5).filter(hour == 12).collect().equals(everything.head(5).filter(hour == 12))
    assert frame.filter(hour == 12).head(5).collect().equals(everything.filter(hour == 12).head(5))
    assert frame.select(pl.len()).collect().item() == everything.height
    assert frame.head(0).collect().height == 0


def test_an_injected_key_takes_its_values_from_the_filter(put):
    root = put("local", {"device=a/f": b"1\n", "device=b/f": b"2\n"})
    table = prefixplan.Table.parse(
        f"CREATE EXTERNAL TABLE t (id int) PARTITIONED BY (device string) LOCATION '{root}' "
        "TBLPROPERTIES ('projection.enabled' = 'true', 'projection.device.type' = 'injected')"
    )
    assert scan(table).filter(pl.col("device").is_in(["b", "c"])).collect().rows() == [(2, "b")]
    with pytest.raises(Exception, match=r"device.* injected|injected.* device"):
        scan(table).collect()
