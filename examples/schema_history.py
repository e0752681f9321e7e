"""Writes an hourly lake whose columns drift, and reports where. It needs DuckDB.

With --csv the report is CSV.
"""

import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import prefixplan

DEFINITION = """
CREATE EXTERNAL TABLE clicks (id int, page string, referrer string)
PARTITIONED BY (year int, month int, day int, hour int)
STORED AS PARQUET
LOCATION 'ROOT/'
TBLPROPERTIES (
  'projection.enabled' = 'true',
  'projection.year.type' = 'integer', 'projection.year.range' = '2020,2030',
  'projection.month.type' = 'integer', 'projection.month.range' = '1,12',
  'projection.day.type' = 'integer', 'projection.day.range' = '1,31',
  'projection.hour.type' = 'integer', 'projection.hour.range' = '0,23',
  'storage.location.template' = 'ROOT/${year}/${month}/${day}/${hour}/'
)
"""
# What the application wrote, and for how many hours.
RELEASES = [
    ("1 AS id, '/' AS page, 'news' AS referrer", 21),
    ("1 AS id, '/' AS page, 'news' AS referrer, 'SE' AS country", 12),
    ("'a1' AS id, '/' AS page, 'SE' AS country", 15),
]


def write_lake(root: Path) -> None:
    time = datetime(2025, 12, 31)
    for columns, hours in RELEASES:
        for _ in range(hours):
            folder = root / f"{time.year}/{time.month}/{time.day}/{time.hour}"
            folder.mkdir(parents=True)
            duckdb.sql(f"SELECT {columns}").write_parquet(str(folder / "clicks.parquet"))
            time += timedelta(hours=1)
    (root / "2026/1/1/3/clicks.parquet").write_text("an upload that was cut short")


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        write_lake(Path(root))
        table = prefixplan.Table.parse(DEFINITION.replace("ROOT", root))
        history = prefixplan.schema_history(table, "(year, month, day) >= (2025, 12, 31)")
    if "--csv" in sys.argv:
        print(history.to_csv(), end="")
        return
    print(f"{history.partitions} partitions")
    for change in history:
        hour = "{year}-{month:02}-{day:02} {hour:02}h".format_map(change.file.values)
        types = f"{change.expected or '-':8} {change.found or '-':8}" if change.column else ""
        run = f"in {change.partitions} partitions" if change.partitions > 1 else ""
        print(f"{hour}  {change.kind:10}  {change.column:9} {types} {run}".rstrip())


if __name__ == "__main__":
    main()
