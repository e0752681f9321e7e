"""Random well-typed expressions over a table's keys, from templates that use every function.

In a template, {kind} is a smaller expression of that kind, and <a|b> is one of its choices.
Those three signs are otherwise written as HTML writes them.
"""

import html
import random
import re

from tables import AWKWARD_TEXTS, AWKWARD_TIMES, Table, quote

UNIT = "'<year|quarter|month|week|day>'"
FINE_UNIT = "'<year|quarter|MONTH|week|day|hour|minute|second|millisecond>'"
ZONE = (
    "'<UTC|+05:30|-08:00|America/New_York|Europe/London|Australia/Lord_Howe|America/Sao_Paulo"
    "|Asia/Kolkata|Pacific/Apia>'"
)
MYSQL = (
    "'<%Y-%m-%d|%Y%m%d|%Y%m%d%H|%Y|%y|%Y-%m|%Y-%j|%x-%v|%d %b %Y|%d %M %Y|%Y-%m-%d %H:%i|%m%d"
    "|%Y-%m-%d %T|%Y-%m-%d %H:%i:%s.%f|%Y-%m-%dT%H|%h:%i %p|%y-%c-%e|%Y-%d|%H"
    "|%a %W %r %k %l %% %q>'"
)
JODA = (
    "'<yyyy-MM-dd|yyyyMMdd|y-M-d|YYYY-MM|yyyy-DDD|xxxx-ww|dd MMM yyyy|d MMMM y|yyyy-MM-dd HH:mm"
    "|yyyy-MM-dd''T''HH|h:mm a|yyyy-MM-dd HH:mm:ss.SSS|xxxx-''W''ww-e|yyyyMMddHH|yyMMdd"
    "|yy EEE EEEE S xx kk K|yyyy-MM-dd''T''HH:mm:ss<|.SSS><Z|ZZ>>'"
)
TERADATA = "'<yyyy-mm-dd|yyyy/mm/dd|yyyymmdd|yy-mm-dd|yyyy-mm-dd hh24:mi>'"
REGEXP = (
    r"'<^2|\d+|(\d)(\d)?|[a-c]+$|^\w+-(\d\d)|(?i)^a.?b|[^0-9]|\s|x*|(?:0&#124;1){2}|^(\d{4}).0[1-3]"
    r"|-&#124;/|(a&#124;b)+?|^.*1$|\.|[\d-]+?0|^20(2&#124;19)|$|(0)&#124;(1)>'"
)
SMALL = "<0|1|1|2|2|3|4|5|6|7|10|-1|-2|-3>"
NEEDLE = "'<-|-|/|0|a|| |2|é|--|Feb>'"
COMPARISON = "<=|=|!=|&lt;|&lt;=|&gt;|&gt;=|IS DISTINCT FROM>"
FIELD = (
    "<year|quarter|month|week|week_of_year|day|day_of_month|day_of_week|dow|day_of_year|doy"
    "|year_of_week|yow>"
)


def conditional(kind: str) -> list[str]:
    e = "{" + kind + "}"
    return [
        f"<coalesce|greatest|least|nullif>({e}, {e})",
        f"<if({{boolean}}, {e}, {e})|CASE WHEN {{boolean}} THEN {e} END|coalesce(try({e}), {e})>",
    ]


TEMPLATES = {
    "text": [
        "({text} || {text})",
        "concat({text}, '-', {text})",
        "concat_ws('<-|>', {text}, <NULL|{text}>, {text})",
        f"substr({{text}}, {SMALL})",
        f"<substr|substring>({{text}}, {SMALL}, {SMALL})",
        f"<lpad|rpad>({{text}}, <{SMALL}|12>, '<0|0|ab|é|>')",
        "<lower|upper|trim|ltrim|rtrim|reverse>({text})",
        f"<trim|ltrim|rtrim>({{text}}, {NEEDLE})",
        f"replace({{text}}, {NEEDLE}<|, '_'|, '-'|, '0'>)",
        f"split_part({{text}}, {NEEDLE}, {SMALL})",
        f"element_at(split({{text}}, {NEEDLE}), {SMALL})",
        "split({text}, '-')[1]",
        "translate({text}, '<-/|aé0a|2>', '<|x|éyz>')",
        "url_decode(<{text}|concat({text}, '<%20|%2b+|%C3%A9|%c3|%4>', {text})>)",
        "chr(<65|233|8364|128512> + {integer} % 5)",
        f"regexp_extract({{text}}, {REGEXP}<|, 0|, 1|, 2>)",
        f"regexp_replace({{text}}, {REGEXP}<|, 'x'|, '$0$0'|, '[$1]'|, '\\$$10'>)",
        "CAST(<{integer}|{decimal}|{double}|{date}|{timestamp}|{zoned}|{boolean}> AS varchar)",
        "CAST(<{integer}|{text}|{decimal}|{date}> AS varchar(<2|4|10>))",
        f"date_format(<{{date}}|{{timestamp}}|{{zoned}}>, {MYSQL})",
        f"format_datetime(<{{date}}|{{timestamp}}|{{zoned}}>, {JODA})",
        "to_iso8601(<{date}|{timestamp}|{zoned}>)",
        "format('<%04d-%s|%d%%%5s|%2$s/%1$-3d|%02d%s>', "
        "{integer}, <{text}|{date}|{boolean}|{integer}>)",
        "format('<%1$tY/%1$tm/%1$td|%1$tF %1$ta %1$tB %1$te>', <{date}|{timestamp}|{zoned}>)",
        "format('%1$tT %1$tl %1$ty', <{timestamp}|{zoned}>)",
        f"to_char(<{{timestamp}}|{{zoned}}>, {TERADATA})",
        "array_join(ARRAY[{text}, {text}], '-')",
        "to_base({integer}, <2|16|36|1>)",
        *conditional("text"),
    ],
    "integer": [
        "({integer} <+|-|*|/|%> {integer})",
        f"({{integer}} <+|-|*|/|%> {SMALL})",
        "<abs|-|sign|ceil|floor|round|bitwise_not>({integer})",
        "<mod|bitwise_and|bitwise_or|bitwise_xor>({integer}, {integer})",
        f"round({{integer}}, {SMALL})",
        "<CAST|TRY_CAST>(<{text}|{text}|{integer}|{decimal}|{double}|{boolean}> AS "
        "<tinyint|smallint|integer|bigint>)",
        "<length({text})|codepoint(CAST({text} AS varchar(1)))|from_base({text}, 16)>",
        f"strpos({{text}}, {NEEDLE}<|, 2|, -1|, -2|, 0>)",
        f"cardinality(split({{text}}, {NEEDLE}))",
        f"regexp_count({{text}}, {REGEXP})",
        f"regexp_position({{text}}, {REGEXP}<|, 2|, 1, 2|, 9>)",
        f"{FIELD}(<{{date}}|{{timestamp}}|{{zoned}}>)",
        "<hour|minute|second|millisecond>(<{timestamp}|{zoned}|{interval}>)",
        "<timezone_hour({zoned})|timezone_minute({zoned})|to_milliseconds({interval})>",
        "<day({interval})|year({months})|month({months})>",
        "extract(<YEAR|WEEK|DOW|HOUR> FROM <{timestamp}|{zoned}>)",
        f"date_diff({UNIT}, {{date}}, {{date}})",
        f"date_diff({FINE_UNIT}, <{{timestamp}}|{{zoned}}>, <{{date}}|{{timestamp}}|{{zoned}}>)",
        *conditional("integer"),
    ],
    "decimal": [
        "(<{decimal}|{integer}> <+|-|*|/|%> {decimal})",
        "({decimal} <+|-|*|/|%> {integer})",
        "<abs|-|sign|ceil|ceiling|floor|round|truncate>({decimal})",
        f"<round|truncate>({{decimal}}, {SMALL})",
        "CAST(<{text}|{integer}|{decimal}|{double}> AS decimal<|(5, 2)|(12, 1)|(30, 8)>)",
        "coalesce({decimal}, {integer})",
        *conditional("decimal"),
    ],
    "double": [
        "(<{double}|{integer}|{decimal}> <+|-|*|/|%> {double})",
        "<abs|-|sign|ceil|floor|round|truncate|sqrt>({double})",
        f"round({{double}}, {SMALL})",
        f"<pow|power>({{integer}}, {SMALL})",
        "CAST(<{text}|{integer}|{decimal}> AS double)",
        "to_unixtime(<{timestamp}|{zoned}>)",
        *conditional("double"),
    ],
    "date": [
        "<date({text})|CAST({text} AS date)|TRY_CAST({text} AS date)|from_iso8601_date({text})>",
        f"to_date({{text}}, {TERADATA})",
        "<date|last_day_of_month>(<{timestamp}|{zoned}>)",
        "({date} <+|-> <{months}|{interval}|INTERVAL '3' DAY>)",
        f"date_add({UNIT}, <{SMALL}|{{integer}} % 500>, {{date}})",
        f"date_trunc(<{UNIT}|{UNIT}|'hour'>, {{date}})",
        *conditional("date"),
    ],
    "timestamp": [
        f"date_parse({{text}}, {MYSQL})",
        "CAST(<{text}|{date}|{timestamp}|{zoned}> AS timestamp<||(0)|(6)>)",
        "({timestamp} <+|-> <{months}|{interval}>)",
        f"date_add({FINE_UNIT}, <{SMALL}|{{integer}} % 500>, {{timestamp}})",
        f"date_trunc({FINE_UNIT}, {{timestamp}})",
        f"to_timestamp({{text}}, {TERADATA})",
        "coalesce({date}, {timestamp})",
        *conditional("timestamp"),
    ],
    "zoned": [
        f"parse_datetime({{text}}, {JODA})",
        "from_iso8601_timestamp({text})",
        f"(<{{timestamp}}|{{zoned}}> AT TIME ZONE <{ZONE}|{ZONE}|INTERVAL '-2' HOUR>)",
        f"<with_timezone({{timestamp}}|at_timezone({{zoned}}>, {ZONE})",
        f"from_unixtime(<{{integer}}|{{double}}><|, {ZONE}|, 5, 30|, -3, 30>)",
        "CAST(<{text}|{date}|{timestamp}> AS timestamp with time zone)",
        "({zoned} <+|-> <{months}|{interval}>)",
        f"date_add({FINE_UNIT}, {SMALL}, {{zoned}})",
        f"date_trunc({FINE_UNIT}, {{zoned}})",
        *conditional("zoned"),
    ],
    "interval": [
        "<({date} - {date})|({timestamp} - {timestamp})|({zoned} - {zoned})>",
        "<({interval} + {interval})|({interval} - {interval})|(- {interval})>",
        "<({integer} % 50 * {interval})|({interval} * 1.5)|({interval} / 7)>",
    ],
    "months": [
        "({integer} % 50 * {months})",
        "({months} <+|-> {months})",
        "({months} <*|/> 2.5e0)",
    ],
    "boolean": [
        *(f"({{{kind}}} {COMPARISON} {{{kind}}})" for kind in ("text", "integer")),
        f"(<{{integer}}|{{decimal}}> {COMPARISON} <{{decimal}}|{{double}}>)",
        f"(<{{date}}|{{timestamp}}> {COMPARISON} <{{date}}|{{timestamp}}|{{zoned}}>)",
        "({text} <|NOT >LIKE '<2%|%1|%-0_-%|_|a\\_b|%\\%|2021-02-%|%a%b%|__|%é%|20__%02>'"
        "<| ESCAPE '\\'>)",
        "({integer} <|NOT >IN (1, 7, <NULL|2.0|2.5|{integer}>))",
        "({text} <|NOT >BETWEEN {text} AND {text})",
        "(({integer}, {text}) <=|!=|IS DISTINCT FROM> ({integer}, {text}))",
        f"regexp_like({{text}}, {REGEXP})",
        "starts_with({text}, <'2'|'2021-0'|''|{text}>)",
        "contains(<ARRAY['a', '07', NULL]|ARRAY['2021', 'ab']|split({text}, '-')>, {text})",
        "contains(sequence(<1|-5|100>, 20<|, 3>), {integer})",
        "CAST(<{text}|{integer}> AS boolean)",
        "(<{text}|{integer}|{date}> IS <|NOT >NULL)",
        "(<NOT|{boolean} AND|{boolean} OR> {boolean})",
    ],
}
CONSTANTS = {
    "text": [quote(text) for text in AWKWARD_TEXTS + AWKWARD_TIMES],
    "integer": ["0", "1", "2", "-3", "7", "100", "2147483647", "BIGINT '86400'", "TINYINT '100'"],
    "decimal": ["0.5", "2.50", "-1.25", "100.0", "0.001", "DECIMAL '7'", "12345678901234567890.5"],
    "double": ["0e0", "5e-1", "-2.5e0", "1e3", "1e-1", "1.6e9"],
    "date": [f"DATE '{d}'" for d in ("2020-02-29", "2021-01-31", "1969-12-31", "2021-03-14")],
    "timestamp": [
        f"TIMESTAMP '{t}'"
        for t in ("2020-02-29 12:00", "2021-01-30 23:00:00.5", "1969-12-31 23:59:59.999")
    ],
    "zoned": [
        f"TIMESTAMP '{t}'"
        for t in ("2021-03-13 02:30 America/New_York", "2020-12-31 23:00:00.123 -08:00")
    ],
    "interval": [
        *("INTERVAL '1' DAY", "INTERVAL '-90' MINUTE", "INTERVAL '1 2:03' DAY TO MINUTE"),
        *("INTERVAL '1.5' SECOND", "parse_duration('36h')", "parse_duration('1.5 d')"),
    ],
    "months": ["INTERVAL '1' MONTH", "INTERVAL '-1' YEAR", "INTERVAL '1-2' YEAR TO MONTH"],
    "boolean": ["true", "false"],
}
KINDS = {"varchar": "text", "date": "date", "timestamp": "timestamp"}
# How to reach a kind from a key of another.
BRIDGES = {
    "text": ["CAST({integer} AS varchar)", "CAST({timestamp} AS varchar)"],
    "integer": ["<day|hour>({timestamp})", "length({text})", "TRY_CAST({text} AS bigint)"],
    "decimal": ["({integer} * 0.25)"],
    "double": ["({integer} / 4e0)"],
    "date": ["date({timestamp})"],
    "timestamp": [
        "CAST({date} AS timestamp)",
        "TRY_CAST({text} AS timestamp)",
        "date_add('hour', {integer} % 9000, TIMESTAMP '2021-03-13 20:00:00')",
    ],
    "zoned": [f"({{timestamp}} AT TIME ZONE {ZONE})"],
}
CHOICE = re.compile("<([^<>]*)>")


def key_expressions(table: Table) -> dict[str, list[str]]:
    """The keys, and what people usually make of them, by kind."""
    found: dict[str, list[str]] = {kind: [] for kind in TEMPLATES}
    for key in table.keys:
        if key.type.startswith("char"):
            found["text"] += ["CAST(<c|lower(c)|substr(c, 2)|trim(c)|concat(c, 'x')> AS varchar)"]
            found["integer"] += ["length(<c|substr(c, 2)|upper(c)>)"]
            found["boolean"] += [
                f"(c {COMPARISON} '<a|a |ab  |b|07   x>')",
                "(c LIKE '<a|a%|a___>')",
            ]
            continue
        found[KINDS.get(key.type, "integer")].append(key.name)
        if key.type == "varchar" and key.spelling:
            found["timestamp"].append(f"date_parse({key.name}, '{key.spelling.mysql}')")
            found["zoned"].append(f"parse_datetime({key.name}, '{key.spelling.joda}')")
    if table.keys[0].name == "y":
        texts = table.keys[0].type == "varchar"
        joined = "concat_ws('-', y, m, d)" if texts else "format('%d-%02d-%02d', y, m, d)"
        packed = "concat(y, m, d)" if texts else "CAST(y * 10000 + m * 100 + d AS varchar)"
        found["text"] += [joined, packed]
        found["date"].append(f"date({joined})")
        found["timestamp"].append(f"date_parse({packed}, '%Y%m%d')")
    return found


class Generator:
    def __init__(self, rng: random.Random, table: Table) -> None:
        self.rng = rng
        self.keys = key_expressions(table)

    def choose(self, match: re.Match[str]) -> str:
        return self.rng.choice(match[1].split("|"))

    def expand(self, template: str, depth: int, bridges: int = 0) -> str:
        while CHOICE.search(template):
            template = CHOICE.sub(self.choose, template)
        template = html.unescape(template)
        return re.sub(r"\{([a-z]+)\}", lambda m: self.expression(m[1], depth, bridges), template)

    def expression(self, kind: str, depth: int, bridges: int = 0) -> str:
        if depth and self.rng.random() < 0.6:
            return self.expand(self.rng.choice(TEMPLATES[kind]), depth - 1)
        if bridges or self.rng.random() < 0.75:
            if self.keys[kind]:
                return self.expand(self.rng.choice(self.keys[kind]), 0)
            if kind in BRIDGES and bridges < 3:
                return self.expand(self.rng.choice(BRIDGES[kind]), 0, bridges + 1)
        return self.rng.choice(CONSTANTS[kind])

    def any_expression(self) -> str:
        templates = [template for group in TEMPLATES.values() for template in group]
        return self.expand(self.rng.choice(templates), self.rng.choice([0, 0, 1, 1, 2]))
