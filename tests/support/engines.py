"""Starts DuckDB and Spark so that they reach nothing but this machine."""

import os
import sys
from pathlib import Path

import duckdb
import pyspark
from pyspark.sql import SparkSession


def connect_duckdb() -> duckdb.DuckDBPyConnection:
    """conda-forge's httpfs is unsigned, and lies in the environment."""
    connection = duckdb.connect(
        config={
            "allow_unsigned_extensions": True,
            "autoinstall_known_extensions": False,
            "extension_directory": f"{sys.prefix}/duckdb/extensions",
        }
    )
    # A request that no test's secret covers must fail here, not go to AWS.
    connection.execute("LOAD httpfs; SET s3_endpoint = '127.0.0.1:1'; SET s3_url_style = 'path'")
    return connection


def start_spark(master: str, folder: Path, settings: dict[str, str]) -> SparkSession:
    # Workers write under SPARK_HOME, so they get one of their own.
    for name in "bin", "jars", "python":
        (folder / name).symlink_to(Path(pyspark.__file__).parent / name)
    os.environ.update(
        SPARK_HOME=str(folder),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
    )
    builder = SparkSession.builder.master(master).config("spark.ui.enabled", "false")
    builder = builder.config("spark.sql.warehouse.dir", str(folder / "warehouse"))
    return builder.config(map=settings).getOrCreate()
