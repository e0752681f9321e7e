"""Hive's column types as trees, from which each reader makes its engine's own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from ._errors import Error

_TOKEN = re.compile(r"""`(?:[^`]|``)*`|"(?:[^"]|"")*"|'(?:[^'\\]|\\.)*'|[<>(),:]|[^\s<>(),:]+""")
_SYNONYMS = {
    "integer": "int",
    "real": "float",
    "varchar": "string",
    "char": "string",
    "varbinary": "binary",
    "numeric": "decimal",
}
_SCALARS = {"boolean", "tinyint", "smallint", "int", "bigint", "float", "double"}
_SCALARS |= {"string", "binary", "date", "timestamp"}

# The names of a file's columns, each with the names of the fields anywhere within it.
Names: TypeAlias = Mapping[str, "Names"]


@dataclass(frozen=True)
class Type:
    kind: str  # one of _SCALARS, "decimal", "array", "map" or "struct"
    children: tuple["Type", ...] = ()  # the item; the key and the value; or the fields
    names: tuple[str, ...] = ()  # of the fields
    precision: int = 0
    scale: int = 0

    @property
    def fields(self) -> list[tuple[str, "Type"]]:
        return list(zip(self.names, self.children, strict=True))

    def substituted(self, kind: str, other: str) -> "Type":
        """The same type, with one scalar in place of another at every depth."""
        children = tuple(child.substituted(kind, other) for child in self.children)
        return Type(other) if self.kind == kind else replace(self, children=children)

    def spelled(self, found: Names) -> "Type":
        """The same type, with its fields' names in the case in which a file has them."""
        if self.kind != "struct":
            return replace(self, children=tuple(child.spelled(found) for child in self.children))
        spellings = {name.lower(): name for name in found}
        fields = [
            (name if name in found else spellings.get(name.lower(), name), child)
            for name, child in self.fields
        ]
        return struct([(name, child.spelled(found.get(name, {}))) for name, child in fields])


def struct(fields: list[tuple[str, Type]]) -> Type:
    return Type("struct", tuple(child for _, child in fields), tuple(name for name, _ in fields))


def parse(text: str) -> Type:
    tokens = _TOKEN.findall(text)[::-1]
    try:
        return _type(tokens)
    except (IndexError, ValueError, RecursionError):
        raise Error(f"the readers do not know the type {text!r}") from None


def _accept(tokens: list[str], wanted: str) -> bool:
    return bool(tokens and tokens[-1].lower() == wanted and tokens.pop())


def _type(tokens: list[str]) -> Type:
    word = tokens.pop().lower()
    kind = _SYNONYMS.get(word, word)
    if kind in ("array", "map", "struct") and _accept(tokens, "<"):
        return _nested(kind, tokens)
    _accept(tokens, "precision")
    sizes = []
    if _accept(tokens, "("):
        while not _accept(tokens, ")"):
            sizes.append(int(tokens.pop()))
            _accept(tokens, ",")
    if kind == "decimal":
        precision, scale, *_ = [*(sizes or [10]), 0]
        return Type(kind, precision=precision, scale=scale)
    if kind not in _SCALARS:
        raise ValueError(kind)
    return Type(kind)


def _nested(kind: str, tokens: list[str]) -> Type:
    names, children = [], []
    while not _accept(tokens, ">"):
        if kind == "struct":
            name = tokens.pop().lower()
            quote = name[0]
            names.append(name[1:-1].replace(quote * 2, quote) if quote in '`"' else name)
            _accept(tokens, ":")
        children.append(_type(tokens))
        if _accept(tokens, "comment"):
            tokens.pop()
        _accept(tokens, ",")
    if len(children) != {"array": 1, "map": 2}.get(kind, len(children) or 1):
        raise ValueError(kind)
    return Type(kind, tuple(children), tuple(names))
