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
QUERIES = int(os.environ.get("PREFIXPLAN_STATEMENTS", "600"))


class Generator:
    """Queries of three integer columns, named as t's are, that both dialects read alike."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.numbers = itertools.count()
        self.ctes = []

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
            source, inner = self.source(depth - 1)
            rows = f"(SELECT {self.pick(inner)} FROM {source}"
            rows += f" WHERE {self.condition(inner + columns[:2], 1)})"
            return self.pick([f"{value} IN {rows}", f"NOT EXISTS {rows}"])
        return value + self.pick(
            [
                f" = {number}",
                f" > {number}",
                f" IN ({number}, 3)",
                " IS NULL",
                f" IS DISTINCT FROM {number}",
                f" = {self.pick(columns)}",
            ]
        )

    def source(self, depth):
        alias = f"r{next(self.numbers)}"
        if depth and self.random.random() < 0.6:
            relation = f"({self.query(depth - 1)})"
        else:
            relation = self.pick(["t", "t", "s", *self.ctes, *self.ctes])
        return f"{relation} {alias}", [f"{alias}.{name}" for name in COLUMNS]

    def joined(self, depth):
        text, columns = self.source(depth)
        for i in range(self.pick([0, 0, 1, 1, 2])):
            right, more = self.source(max(depth - 1, 0))
            text += f" {self.pick(['INNER', 'LEFT', 'RIGHT', 'FULL'])} JOIN {right}"
            if not i and self.random.random() < 0.25:
                name = self.pick(COLUMNS)
                rest = [column for column in columns + more if not column.endswith(name)]
                return f"{text} USING ({name})", [name, name, *rest]
            text += f" ON {self.pick(columns)} = {self.pick(more)}"
            columns = columns + more
            if self.random.random() < 0.5:
                text += f" AND {self.condition(columns, 1)}"
        return text, columns

    def select(self, depth):
        source, columns = self.joined(depth)
        clauses = f" WHERE {self.condition(columns, 2)}" if self.random.random() < 0.7 else ""
        items = [self.value(columns) for _ in COLUMNS]
        roll = self.random.random()
        if roll < 0.15:
            keys = [self.pick(columns), self.pick(columns)]
            items = [f"max({items[0]})", *keys]
            clauses += f" GROUP BY {', '.join(keys)} HAVING {self.condition(items, 0)}"
        elif roll < 0.3:
            by = self.pick(["", f"PARTITION BY {self.pick([*columns, f'0 + {items[1]}'])}"])
            items[0] = f"sum({items[0]}) OVER ({by}) % 4"
        listed = ", ".join(f"{item} AS {name}" for item, name in zip(items, COLUMNS, strict=True))
        return f"SELECT {self.pick(['', '', 'DISTINCT '])}{listed} FROM {source}{clauses}"

    def query(self, depth):
        text = self.select(depth)
        roll = self.random.random()
        if roll < 0.2:
            text += f" {self.pick(['UNION ALL', 'UNION', 'INTERSECT', 'EXCEPT'])} {self.select(0)}"
        elif roll < 0.3:
            text += " ORDER BY 2, 3, 1 LIMIT 4"
        return text

    def statement(self):
        definitions = []
        for name in ["w1", "w2"][: self.pick([0, 0, 1, 2])]:
            definitions.append(f"{name} AS ({self.query(0)})")
            self.ctes.append(name)
        return ("WITH " + ", ".join(definitions) + " " if definitions else "") + self.query(1)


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
        if "never reads" in done.stderr:
            continue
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
    assert pruned > QUERIES / 8
