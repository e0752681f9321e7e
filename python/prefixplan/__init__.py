"""From an Athena table definition and a SQL filter to the fewest S3 prefixes.

The modules `duckdb`, `arrow`, `polars` and `spark` read a plan's files with those engines.
"""

from . import _c
from ._catalog import Catalog
from ._errors import Diagnostic, Error, Place, PlanWarning
from ._filter import Filter, FilterBuilder, Node, Operator
from ._history import Change, SchemaHistory, schema_history
from ._plan import Condition, Match, Partition, Plan
from ._store import File, Split, Store
from ._table import Column, Table
from ._values import Value

__version__ = _c.text(_c.lib.pfx_version())

__all__ = [
    "Catalog",
    "Change",
    "Column",
    "Condition",
    "Diagnostic",
    "Error",
    "File",
    "Filter",
    "FilterBuilder",
    "Match",
    "Node",
    "Operator",
    "Partition",
    "Place",
    "Plan",
    "PlanWarning",
    "SchemaHistory",
    "Split",
    "Store",
    "Table",
    "Value",
    "schema_history",
]
