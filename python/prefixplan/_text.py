"""How Athena reads text, as regular expressions that DuckDB, Polars and Spark all understand.

Their own CSV readers each differ from it, silently: in quotes, escapes and missing fields. So they
read whole lines, as Athena does, and find the fields with these.
"""

from dataclasses import dataclass

from ._table import Table

FRACTION = r"(\d)\.\d*$"  # of an integer, which is truncated; the group stays
ZONED = r":.*[A-Za-z+-]"  # finds a timestamp that has an offset or a zone
STRAY_QUOTE = "a quote is not closed on its line, or is in the middle of a field, in "


@dataclass(frozen=True)
class Dialect:
    """How a table's delimited text is written."""

    delimiter: str
    quote: str  # or ""
    escape: str  # or "", where there is no quote either
    null: str | None  # the field that stands for NULL, if any
    header_lines: int

    def field(self, repeat: str = "*") -> str:
        """A field and the delimiter before it, in a dialect with an escape character."""
        d, q, e = _plain(self.delimiter), _plain(self.quote), _plain(self.escape)
        if not q:
            return f"(?s){d}(?:[^{d}{e}]+|{e}.?){repeat}"
        quoted = f"{q}(?:[^{q}{e}]+|{e}.|{q}{q}){repeat}{q}"
        return f"(?s){d}(?:{quoted}|(?:[^{d}{q}{e}]+|{e}[^{d}]?){repeat})"

    def simple_lines(self) -> tuple[str, str]:
        """Lines without escapes, in which no field is quoted; and in which all are."""
        d, q, e = _plain(self.delimiter), _plain(self.quote), _plain(self.escape)
        text = f"[^{q}{e}]*"
        return text, f"{q}{text}(?:{q}{d}{q}{text})*{q}"

    def null_field(self) -> str:
        """`null` as it is found, which is by splitting where there is no escape character."""
        return f"{self.delimiter if self.escape else ''}{self.null}"

    def markup(self) -> str:
        """Replacing each match in a `field` by its group leaves the value."""
        d, q, e = _plain(self.delimiter), _plain(self.quote), _plain(self.escape)
        return f"^{d}{q}?|[{q}{e}]([{q}{e}]?)" if q else f"(?s)^{d}|{e}(.)"


def _plain(character: str) -> str:
    return character and rf"\x{{{ord(character):x}}}"


def setting(table: Table, name: str, default: str = "") -> str:
    values = table.property(name), table.serde_property(name), default
    return next(value for value in values if value is not None)


def dialect(table: Table) -> Dialect:
    header = int(setting(table, "skip.header.line.count", "0"))
    if table.serde.lower().endswith("opencsvserde"):
        delimiter = setting(table, "separatorChar")[:1] or ","
        quote = setting(table, "quoteChar")[:1] or '"'
        # The SerDe takes '"' to mean its default, the backslash.
        escape = setting(table, "escapeChar")[:1].strip('"') or "\\"
        return Dialect(delimiter, quote, escape, None, header)
    delimiter = setting(table, "field.delim") or setting(table, "serialization.format") or "1"
    escape = _character(setting(table, "escape.delim"))
    null = setting(table, "serialization.null.format", r"\N")
    return Dialect(_character(delimiter), "", escape, null, header)


def _character(text: str) -> str:
    """Hive takes a number for the character of that code."""
    return chr(int(text)) if text.isdecimal() else text[:1]
