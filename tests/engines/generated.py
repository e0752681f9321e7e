"""Small lakes full of awkward cases, with the rows that they are known to hold."""

import csv
import gzip
import io
import itertools
import json
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal

import prefixplan
import pyarrow as pa
import pyarrow.parquet as pq

COLUMNS = "id bigint, body string, score double, ok boolean, cost decimal(6,2), seen timestamp"
STORED = pa.schema(
    [
        ("id", pa.int32()),
        ("body", pa.string()),
        ("score", pa.float64()),
        ("ok", pa.bool_()),
        ("cost", pa.decimal128(6, 2)),
        ("seen", pa.timestamp("ms")),
    ]
)
FORMATS = {
    "parquet": "STORED AS PARQUET",
    "json": "ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'",
    "tsv": r"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'",
    "csv": "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'",
}
# As patterns, the odd names would also match their neighbours, or nothing.
NAMES = ["part-0", "part-[0]", "part-*", "part-?", "p{a,b}", "sub/part 1+%41#é"]
NULL = "__HIVE_DEFAULT_PARTITION__"


def parquet(rows, schema=None):
    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows, schema), data)
    return data.getvalue()


def encode(rows, format):
    if format == "parquet":
        return parquet(rows, STORED)
    if format == "json":
        rows = [row | {"cost": row["cost"] and float(row["cost"])} for row in rows]
        return "".join(json.dumps(row, default=str) + "\n" for row in rows).encode()
    if format == "tsv":
        lines = ("\t".join(r"\N" if v is None else str(v) for v in row.values()) for row in rows)
        return "".join(line + "\n" for line in lines).encode()
    text = io.StringIO()
    csv.writer(text).writerows([STORED.names, *(row.values() for row in rows)])
    return text.getvalue().encode()


@dataclass
class Lake:
    format: str
    keys: str
    properties: dict[str, str]
    files: dict[str, bytes] = field(default_factory=dict)
    rows: list[dict] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)

    def definition(self, root):
        properties = self.properties | {"skip.header.line.count": str(int(self.format == "csv"))}
        pairs = ", ".join(f"'{k}' = '{v.replace('ROOT/', root)}'" for k, v in properties.items())
        return (
            f"CREATE EXTERNAL TABLE t ({COLUMNS}) PARTITIONED BY ({self.keys}) "
            f"{FORMATS[self.format]} LOCATION '{root}' TBLPROPERTIES ({pairs})"
        )

    def _row(self, n):
        row = {
            "id": n,
            "body": ["plain", 'a "quoted", é', "it's"][n % 3],
            "score": n / 4,
            "ok": n % 2 == 0,
            "cost": Decimal(n + 1) / 4,
            "seen": datetime(2026, 1, 2, 3, 4, n % 60, 250000),
        }
        if n % 5 == 4:
            # OpenCSVSerde has no NULL for a string.
            row = dict.fromkeys(row) | {"id": n, "body": "" if self.format == "csv" else None}
        return row

    def add(self, folder, names, **values):
        """Adds a partition's files, and things beside them that are not data."""
        self.folders.append(folder)
        for name in names:
            rows = [self._row(len(self.rows) + i) for i in range(2)]
            self.rows += [row | values for row in rows]
            data = encode(rows, self.format)
            if self.format != "parquet" and len(self.rows) % 4:
                name, data = name + ".gz", gzip.compress(data)
            self.files[folder + name] = data
        if len(self.folders) % 4 == 1:
            self.files[folder + "empty"] = b""
            for name in "_SUCCESS", ".part.crc", "_temporary/part-0":
                self.files[folder + name] = b"not data"


def projected(format):
    """No key= in the paths, a padded integer, empty partitions and foreign folders."""
    lake = Lake(
        format,
        "region string, dt string, hour int",
        {
            "projection.enabled": "true",
            "projection.region.type": "enum",
            "projection.region.values": "eu,us,unused",
            "projection.dt.type": "date",
            "projection.dt.format": "yyyy/MM/dd",
            "projection.dt.range": "2025/12/01,2026/02/28",
            "projection.hour.type": "integer",
            "projection.hour.range": "0,23",
            "projection.hour.digits": "2",
            "storage.location.template": "ROOT/${region}/logs/${dt}/h${hour}/",
        },
    )
    days = ["2025/12/31", "2026/01/01", "2026/02/10"]
    for region, dt, hour in itertools.product(["eu", "us"], days, [7, 12]):
        names = NAMES if (dt, hour) == (days[1], 7) else NAMES[:1]
        lake.add(f"{region}/logs/{dt}/h{hour:02}/", names, region=region, dt=dt, hour=hour)
    for folder in [
        "ap/logs/2026/01/01/h07/",
        "eu/digest/2026/01/01/h07/",
        "eu/logs/2026/01/01/h7/",
        "eu/logs/2026/01/01/h24/",
        "eu/logs/2026/01/",
    ]:
        lake.files[folder + "part-0"] = b"foreign"
    return lake


def indexed(format):
    """Hive's layout with a key of each type, escaped values and NULLs."""
    lake = Lake(
        format, "tag string, n int, day date, flag boolean, price decimal(5,2), at timestamp", {}
    )
    tags = {"a": "a", "a%2Fb%3Dc": "a/b=c", "100%25": "100%", "it%27s é+": "it's é+", NULL: None}
    tags |= {"007": "007", "2026-01-05": "2026-01-05"}
    numbers = {"-3": -3, "07": 7, "2000000000": 2_000_000_000, NULL: None}
    days = {"1969-12-31": date(1969, 12, 31), "2026-01-01": date(2026, 1, 1), NULL: None}
    flags = {"true": True, "false": False, NULL: None}
    prices = {"1.50": Decimal("1.50"), "-0.25": Decimal("-0.25"), NULL: None}
    times = {"2026-01-01 10%3A30%3A00": datetime(2026, 1, 1, 10, 30), NULL: None}
    times["1969-12-31 23%3A00%3A00"] = datetime(1969, 12, 31, 23)
    for i, (tag, n) in enumerate(itertools.product(tags.items(), numbers.items())):
        chosen = {"tag": tag, "n": n}
        for key, choices, step in [
            ("day", days, 1),
            ("flag", flags, 2),
            ("price", prices, 3),
            ("at", times, 5),
        ]:
            chosen[key] = list(choices.items())[i // step % 3]
        folder = "".join(f"{key}={text}/" for key, (text, _) in chosen.items())
        names = [] if i == 6 else NAMES[:1]
        lake.add(folder, names, **{key: value for key, (_, value) in chosen.items()})
    lake.files["tag=a/stray"] = b"foreign"
    return lake


def two_partitions(root, columns, storage, properties=""):
    return prefixplan.Table.parse(
        f"CREATE EXTERNAL TABLE t ({columns}) PARTITIONED BY (k int) {storage} LOCATION '{root}' "
        f"TBLPROPERTIES ({properties} 'projection.enabled' = 'true', "
        "'projection.k.type' = 'integer', 'projection.k.range' = '1,2')"
    )


def ordered(rows):
    return sorted(rows, key=lambda row: row["id"])
