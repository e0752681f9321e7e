"""Generated queries give the same result in SQLite on all rows and on the selected partitions'."""

import itertools
import json
import os
import random
import sqlite3
from collections import Counter

import pytest

DDL = """
CREATE EXTERNAL TABLE t (v int) PARTITIONED BY (p int, q int) LOCATION 's3://b/t/'
TBLPROPERTIES ('projection.enabled' = 'true',
  'projection.p.type' = 'integer', 'projection.p.range' = '0,3',
  'projection.q.type' = 'integer', 'projection.q.range' = '0,2')
"""
PARTITIONS = list(itertools.product(range(4), range(3)))
COLUMNS = ["v", "p", "q"]
QUERIES = int(os.environ.get("PREFIXPLAN_STATEMENTS", "400"))


class Generator:
    """Queries of three integer columns, named as t's are, that both dialects read alike."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.numbers = itertools.count()
        self.ctes = {}

    def value(self, columns):
        column = self.pick(columns)
        if self.random.random() < 0.7:
            return column
        other = self.pick(columns)
        return self.pick(
            [f"coalesce({column}, 1)", f"({column} + {other}) % 3", f"nullif({column}, 1)", "1"]
        )

    def condition(self, columns, depth):
        value, number = self.value(columns), self.random.randrange(3)
        roll = self.random.random()
        if depth and roll < 0.3:
            left, right = self.condition(columns, depth - 1), self.condition(columns, depth - 1)
            return self.pick([f"{left} AND {right}", f"({left} OR {right})", f"NOT ({left})"])
        if depth and roll < 0.35:
            source, inner = self.source(None)
            rows = f"(SELECT {self.pick(inner)} FROM {source}"
            rows += f" WHERE {self.condition(inner + columns[:2], 1)})"
            return self.pick([f"{value} IN {rows}", f"NOT EXISTS {rows}"])
        return value + self.pick(
            [
                f" = {number}",
                f" > {number}",
                f" IN ({number}, 3)",
                " IS NULL",
                " IS NULL",
                f" IS DISTINCT FROM {number}",
                f" = {self.pick(columns)}",
            ]
        )

    def source(self, depth):
        """A relation that reads t through `depth` queries, or with no depth, another table."""
        alias = f"r{next(self.numbers)}"
        if depth is None:
            # A second scan would often select what a fault in the first one drops.
            again = self.pick(["t", *self.ctes])
            relation = self.pick([again, "(SELECT 0 AS v, 1 AS p, 2 AS q)"] + ["s"] * 8)
        elif not depth:
            relation = "t"
        elif self.random.random() < 0.7:
            relation = f"({self.query(depth - 1)})"
        else:
            relation = f"w{alias}"
            self.ctes[relation] = self.query(depth - 1)
        return f"{relation} {alias}", [f"{alias}.{name}" for name in COLUMNS]

    def joined(self, depth):
        """FROM, and its columns, with those that come from t repeated to make them likelier."""
        depths = [depth] + [None] * self.pick([0, 0, 1, 1, 2])
        self.random.shuffle(depths)
        text, columns = "", []
        for i, each in enumerate(depths):
            right, more = self.source(each)
            more += [] if each is None else more[1:] * 3
            join = f"{text} {self.pick(['INNER', 'LEFT', 'RIGHT', 'FULL'])} JOIN {right}"
            if not i:
                text = right
            elif len(depths) == 2 and self.random.random() < 0.25:
                name = self.pick(COLUMNS)
                rest = [column for column in columns + more if not column.endswith(name)]
                return f"{join} USING ({name})", [name] * 4 + rest
            else:
                text = f"{join} ON {self.pick(columns)} = {self.pick(more)}"
                if self.random.random() < 0.4:
                    text += f" AND {self.condition(columns + more, 1)}"
            columns += more
        return text, columns

    def select(self, depth, filtered):
        source, columns = self.joined(depth)
        clauses = f" WHERE {self.condition(columns, 2)}" if filtered else ""
        items = [self.value(columns) for _ in COLUMNS]
        roll = self.random.random()
        if roll < 0.15:
            keys = [self.pick(columns), self.pick(columns)]
            items = [f"max({items[0]})", *keys]
            clauses += f" GROUP BY {', '.join(keys)} HAVING {self.condition(items, 0)}"
        elif roll < 0.35:
            by = self.pick(["", f"PARTITION BY {self.pick(columns)}"])
            items[0] = f"sum({items[0]}) OVER ({by}) % 4"
        listed = ", ".join(f"{item} AS {name}" for item, name in zip(items, COLUMNS, strict=True))
        return f"SELECT {self.pick(['', '', 'DISTINCT '])}{listed} FROM {source}{clauses}"

    def query(self, depth):
        text = self.select(depth, filtered=self.random.random() < 0.25)
        roll = self.random.random()
        if roll < 0.2:
            branches = [text, self.select(None, filtered=False)]
            self.random.shuffle(branches)
            return self.pick([" UNION ALL ", " UNION ", " INTERSECT ", " EXCEPT "]).join(branches)
        return f"{text} ORDER BY 2, 3, 1 LIMIT 4" if roll < 0.4 else text

    def statement(self):
        text = self.select(self.pick([0, 1, 1, 2]), filtered=True)
        ctes = ", ".join(f"{name} AS ({query})" for name, query in self.ctes.items())
        return f"WITH {ctes} {text}" if ctes else text


def result(sql, rows, others):
    connection = sqlite3.connect(":memory:")
    for name, contents in [("t", rows), ("s", others)]:
        connection.execute(f"CREATE TABLE {name} (v INTEGER, p INTEGER, q INTEGER)")
        connection.executemany(f"INSERT INTO {name} VALUES (?, ?, ?)", contents)
    try:
        return Counter(connection.execute(sql))
    except sqlite3.OperationalError as error:
        # Some versions of SQLite trip over their own flattening of a RIGHT JOIN.
        assert "references tables to its right" in str(error), sql
        return None


@pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 39), reason="needs FULL JOIN")
def test_pruning_never_changes_a_result(run, tmp_path):
    table = tmp_path / "t.sql"
    table.write_text(DDL)
    pruned = 0
    for seed in range(QUERIES):
        generator = Generator(seed)
        sql = generator.statement()
        done = run("partitions", table, sql, "--format", "json", status=None)
        assert done.returncode == 0, f"{sql}\n{done.stderr}"
        values = [json.loads(line)["values"] for line in done.stdout.splitlines()]
        selected = {(each["p"], each["q"]) for each in values}
        if len(selected) == len(PARTITIONS):
            continue
        pruned += 1
        for _ in range(3):
            some = [None, 0, 1, 2, 3]
            rows = [(generator.pick(some), *key) for key in generator.random.sample(PARTITIONS, 8)]
            others = [tuple(generator.pick(some) for _ in COLUMNS) for _ in range(5)]
            kept = [row for row in rows if row[1:] in selected]
            assert result(sql, rows, others) == result(sql, kept, others), f"seed {seed}: {sql}"
    assert pruned > QUERIES / 4


@pytest.mark.parametrize("join", ["s, t", "s LEFT JOIN t ON true"])
def test_a_key_named_like_a_hidden_column_is_not_another_tables(run, join):
    ddl = DDL.replace("(p int", "(`$p` int").replace("projection.p.", "projection.$p.")
    for alias, count in [("s", 12), ("t", 3)]:
        sql = f'SELECT 1 FROM {join} WHERE {alias}."$p" = 1'
        assert run("partitions", "-", sql, "--count", input=ddl).stdout == f"{count}\n"
