"""Expressions and histories that both programs run, and the rows that they run on."""
# ruff: noqa: E501

from tests.services.transformer.refine.histories import (
    addition,
    choices,
    join_cells,
    search,
    sort,
    split_cells,
    split_column,
    step,
    transform,
)

TEXTS = [
    *("Annual report", "  two  spaces\xa0", "", "Example, A.; Sample, B.;; Office;", ";lead"),
    *(
        "ÉCOLE d'été Straße Ærø",
        "o'neil mc.donald-SMITH",
        "12",
        "-3.50",
        "007",
        " 8 ",
        "1e3",
        "12d",
    ),
    *("true", "line one\nline two\n", 'say "so", twice', "a&b <i>c</i> &amp;&eacute;&#233;&x;"),
    *("http://x.example/a b?c=d%20e+f~*", "$aTitle$b sub.", "aaa", "1234567890.5", "0.00012"),
]
OF_TEXT = r"""
value
value + "x" + 1 + 2.0 + true
1 + 2 * 3 - 4 / 3 + -7 / 2 + -7 % 3 + "" + 7.0 / 2 + " " + 7.5 % 2 + (0 / 0)
[value == "12", value != "12", value < "b", value == null, 1 == 1.0, 2 >= 2, 1 > 2, 1 <= 0, true == 1]
value = "12"
value.trim())
unknown + value.nothing
[cell.recon.match.id, cells.id.recon.judgment]
[value.trim(), value.strip()]
[value.toUppercase(), value.toLowercase(), value.toTitlecase(), value.toTitlecase("-'")]
[value.length(), value.split(" ").length()]
[value.startsWith("A"), value.endsWith(";"), value.indexOf("a"), value.lastIndexOf("a")]
[value.contains("a"), value.contains(/\d\d/), value.chomp(";")]
[value.slice(1), value.slice(-2), value.substring(2, -1), value.slice(5, 2), value[0, 3]]
value[3]
value[-1] + value.get(0)
value.split(";")
value.split(";", true)
value.split("; ")
value.split("")
value.split(/[;,] ?/)
value.split(/(?=[A-Z])/)
value.split(//)
value.split(";")[1]
value.split(";")[-1]
value.split(" ")[1, 3]
value.split(" ").slice(1, -1)
value.split(";", true).join("|")
[null, "", 1, value, null, "z"].join("-")
["", null, coalesce(value, ""), ""].join("-")
[value.split(" ").reverse(), value.split(" ").sort(), value.split(/./).uniques()]
[[3, 1, null, 2].sort(), [1, "1", 1.0, true, 1].uniques(), value.split(" ").inArray("report")]
value.replace(";", "").smartSplit(" ").length() > 0
'a,"b,c",d'.smartSplit()
[value.splitByLengths(1, 2, 30), value.splitByCharType()]
[value.partition(" "), value.partition(/\W+/, true), value.rpartition("a"), value.rpartition(/[aeiou]/)]
value.replace("a", "$1").replace("", "_")
value.replace(/(\w)(\w)/, "$2$1\\$$10")
value.replace(/(?<first>a)|(z)/, "[${first}$2]")
value.replace(/a/, "$")
value.replace(/\s+/, "_").replace(/\W/, "?")
value.replace(/\p{Punct}/, "P").replace(/\p{Lu}/, "U").replace(/\p{IsAlphabetic}/, "a")
value.replace(/[\p{Alpha}&&[^aeiou]]/, "c").replace(/[^\d\s|~]/, "-")
value.replace(/[a-c[x-z]]|[\w-.]{3}|[\S]$/, "#")
value.replace(/.$/, "!").replace(/^/, ">").replace(/\z/, "<")
value.replace(/(?m)^|$/, "|").replace(/(?s)e.l/, "~")
value.replace(/école|annual/i, "x").replace(/(?iu)ÉTÉ/, "y").replace(/(?i:SS)|(?U)\w$/, "z")
value.replace(/\Q$a\E|\x41|\u00c9|\h|\R|\011|\//, "*").replace(/\b/, "/").replace(/(a)\1++/, "2")
value.replace(/x*/, "-").replace(/[]a]|[:;]|\p{InLatin-1Supplement}/, ".")
value.replace(value.slice(1, 2), cells.id.value).replace(1, "x")
value.replaceChars("aea;", "AE") + (12).replace("1", "x")
value.replaceEach("a e".split(" "), "1 2".split(" "))
value.match(/(\w+) (\w+)?(x)?.*/)
value.match("\\d+")
[value.find(/\d+|[A-Z]/), value.find("aa")]
[value.fingerprint(), value.ngramFingerprint(2), value.ngram(2), value.diff("Annual plan")]
value.slice(0, 3).unicode()
[value.escape("html"), value.escape("xml"), value.escape("csv"), value.escape("url")]
[value.escape("javascript"), value.escape("javascript").unescape("javascript")]
[value.unescape("html"), value.unescape("xml"), value.escape("csv").unescape("csv")]
value.unescape("url")
[value.encode("base64"), value.encode("base32"), value.encode("base16").decode("base16")]
[value.md5(), value.sha1(), value.reinterpret("iso-8859-1"), value.reinterpret("utf-8")]
"Ã©".reinterpret("utf-8", "iso-8859-1")
value.toNumber()
with(value.toNumber(), n, [n.round(), n.floor(), n.ceil(), n.abs(), n.even(), n.odd(), n * 1.5])
with(value.toNumber(), n, [min(n, 3), max(n, 3), mod(n, 5), quotient(n, 2), pow(n / n, 2), [n, "x", 1].sum()])
[exp(0), ln(1), log(1000), PI.round(), range(3), range(1, 8, 3), range("2,4")]
value.toNumber().toString("%05d")
value.toNumber().toString("%,.1f%%")
[value.toString(), value.type(), 1.5.type(), [].type(), true.type(), coalesce(value, "none")]
[isBlank(value), isNonBlank(value), isNull(value), isNotNull(value), isEmptyString(value)]
[isError(value.toNumber()), isBlank(value.toNumber()), isNumeric(value.toString())]
if(value, "yes", "no") + if(value.toNumber() > 10, "big", "small")
[and(true, value == "12"), or(false, false, value), xor(true, value == "12"), not(value == "12")]
and(value, true)
forEach(value.split(" "), value, value.length() + rowIndex)
forEach(value.split(" "), v, isError(v.toNumber()))
forEach(value, v, v)
filter(value.split(" "), v, v.length() > 3)
forEachIndex(value.split(" "), i, v, i + v)
forRange(0, value.length(), 4, i, value[i])
forNonBlank(value, v, with(v + "!", v, v) + v, "blank")
[cells.id.value, cells["text"].value, cells["no"].value, cells[columnName].value, cell.value]
[row.index, row.starred, row.flagged, row.cells.id.value, row.record.index, row.columnNames[0]]
[cells.hasField("text"), value.facetCount("value", "text"), facetCount(2, "value.length()", "text")]
cross(cells.id.value, "", "id")[0].cells.text.value
cross(cell, "", "text").cells["id"].value
""".strip().splitlines()

DATES = [
    *("2023-04-05", "03/04/2023", "13/04/2023", "4/5/23", "April 5, 2023", "5 Apr 2023", "2023"),
    *("November 2025", "2023-04", "Sept. 3rd, 2024", "Monday, 1 January 1900", "2023-02-30"),
    *("2023-04-05T10:20:30Z", "2023-04-05T23:20:30+02:00", "2023-04-05T10:20:30.250"),
    *("2023-04-05 10:20", "4/5/2023 3:04 pm", "05.04.2023", "soon", "", "2024-12-30", "31/1/99"),
    *("5. März 2023", "Wed, 05 Apr 2023 10:20:30 GMT"),
]
OF_DATES = r"""
value.toDate()
value.toDate(false)
"04052023".toDate()
value.toDate("dd.MM.yyyy", "MMM d, yyyy", "MMMM yyyy", "yyyy-MM-dd HH:mm")
"04052023".toDate("MMddyyyy")
value.toDate("M/d/yy")
value.toDate("de", "d. MMMM yyyy")
value.toDate("EEE, dd MMM yyyy HH:mm:ss z")
value.toDate().toString("yyyy-MM-dd'T'HH:mm:ss.SSS Z XXX")
value.toDate().toString("EEEE EEE d MMMM MMM ''yy YYYY D h a")
value.toDate() + ""
forNonBlank(value.toDate(), d, forEach("year day weekday w time".split(" "), p, d.datePart(p)), 0)
value.toDate().datePart("month") + value.toDate().datePart("h")
value.toDate().inc(1, "month").inc(-3, "years").inc(2, "w").inc(90, "min")
forNonBlank(value.toDate(), d, forEach(["days", "months"], u, diff("2023-01-31".toDate(), d, u)), 0)
[timeSinceUnixEpochToDate(86400).toString(), now().type(), now().datePart("year") > 2000]
""".strip().splitlines()

DOCUMENTS = [
    '{"a": {"b": [1, "two", 3.5, true]}, "c": null, "d": "é"}',
    '{"a": {"b": []}, "d": "x"}',
    "<div class=a><p>One <b>two</b>\n three<br>four</p><p><a HREF='/x?a&amp;b'>five</a></p></div>",
    " lead<!-- note --><ul> <li id=k>A &lt; b&nbsp;<li class='x Y'><p>c</p><i>d</i> <img src=e alt=''></ul><pre> f  g</pre>",
    "<!DOCTYPE html><title>a  b</title><script>a<b</script><table><tr><td>1<td><input checked><td>Two</table>",
    '<?xml version="1.0"?><Set><dc:title xml:lang="de">Ein  Titel</dc:title><File href="?a&amp;b&copy=1"/><p><![CDATA[ <x>  y]]></p>z</none></Set>',
    "",
]
OF_DOCUMENTS = r"""
value.parseJson().a.b.toString()
value.parseJson()["a"]["b"][1]
[value.parseJson().d, value.parseJson().c, value.parseJson().hasField("c"), value.parseJson().a.b.length()]
forEach(value.parseJson().a.b, v, v.type()).join(",") + value.parseJson().a.b.join("|")
value.parseHtml().htmlText()
forEach(value.parseHtml().select("div.a > p"), p, [p.xmlText(), p.ownText()].join("|"))
with(value.parseHtml().select("a")[0], a, [a.htmlAttr("href"), a.xmlAttr("no"), a.parent().wholeText()])
value.parseHtml().select("div, ul, pre, table").toString()
forEach(value.parseHtml().select("p, li, td"), e, [e.innerHtml(), e.innerXml(), e.wholeText()].join("|"))
forEach(["i, p", "li > *", "b ~ *", "td + td", ".y", "#k", "[href^=/X]", "[class~=^x]", "li[id!=k]", "[^sr]"], s, coalesce(value, "").parseHtml().select(s).toString())
forEach(["td:eq(1)", "td:gt(0)", "li:lt(1)", "td:nth-child(odd)", "p:last-of-type", "li:has(> p)", "li:not(.x)", "td:contains(two)", "p:matchesOwn(^One)"], s, coalesce(value, "").parseHtml().select(s).toString())
forEach(value.parseHtml().select("p"), p, [p.select("p").length(), p.select("div b").length(), p.select("> b").length()].join("|"))
forEach(value.parseXml().select("set > *"), e, [e.xmlText(), e.xmlAttr("xml:lang"), e.xmlAttr("href"), e.toString()].join("|"))
[value.parseXml().xmlText(), value.parseXml().select("dc|title, *|file").toString()]
""".strip().splitlines()

CATALOGUE = [
    ["id", "title", "subject", "year", "note"],
    ["", "Before any key", "", "", ""],
    ["1", "Zebra crossings", "roads;safety; signs", "1999", "a  b   c"],
    ["", "zebra-crossings", "", "2001", "x"],
    ["", "", "maps", "", "x"],
    ["2", "Éclair", "food", "2001", ""],
    ["2", "eclair", "food;", "n.d.", "y"],
    ["3", "Apple pie", " ", "10", "y"],
    ["", "apple Pie", "food", "9", ""],
    ["4", "Applecart", "", "", "true"],
    ["5", "(Æther) 2", "a;b;c;d", "2010.5", "z"],
    ["", "_index", "", "", ""],
    ["6", "Ångström & co", "Ω", "-1", "z"],
]
NUMBERS = transform("year", "value.toNumber()")
DATED = transform("year", r'value.match(/(\d{4}).*/)[0].toDate("yyyy")')
MARK = "grel:'*' + value"
BLANK_TITLE = choices("title", True, expression="isBlank(value)")
YEARS = {"type": "range", "columnName": "year", "expression": "value", "from": 10, "to": 2001}
TIMES = {"type": "timerange", "columnName": "year", "expression": "value", "from": 0, "to": 10**12}
NO_TIMES = {"selectNonTime": False, "selectBlank": False, "selectError": False}
PAIRS = step("column-reorder", columnNames=["note", "title"])


def by(column, kind, **fields):
    return {"column": column, "valueType": kind, "blankPosition": 2, "errorPosition": 1} | fields


def turn(**fields):
    return step("transpose-columns-into-rows", startColumnName="subject", **fields)


def columnize(note=""):
    names = {"keyColumnName": "note", "valueColumnName": "title", "noteColumnName": note}
    return step("key-value-columnize", **names)


def edit(expression, *edits):
    return step("mass-edit", columnName="year", expression=expression, edits=list(edits))


def recon(op, column, *facets, **fields):
    return step(f"recon-{op}", *facets, columnName=column, **fields)


def judge(column, value, judgment, **fields):
    return recon("judge-similar-cells", column, similarValue=value, judgment=judgment, **fields)


def judgments(column):
    read = "[r.judgment, r.matched, r.new, r.match.id, r.match.score, r.best.name]"
    return addition(f"{column} recon", column, f"with(cell.recon, r, {read}.toString())")


def copy_judgments(*columns, **fields):
    fields |= {"fromColumnName": "note", "toColumnNames": list(columns)}
    return step("recon-copy-across-columns", **fields)


ITEM = {"id": "Q7", "name": "Item", "types": ["Q1"]}
SPACES = {"identifierSpace": "foo", "schemaSpace": "http://schema.example/"}
IDENTIFIED = recon("use-values-as-identifiers", "subject", service="http://127.0.0.1:1/", **SPACES)
MATCHED = recon("match-specific-topic-to-cells", "note", search("title", "e"), match=ITEM, **SPACES)

HISTORIES = {
    "nothing is reconciled": [
        judge("note", "x", "matched", match=ITEM),
        judge("note", "y", "new"),
        recon("match-best-candidates", "note"),
        recon("discard-judgments", "note"),
        recon("clear-similar-cells", "note", similarValue="x"),
        judgments("note"),
    ],
    "new items": [
        recon("mark-new-topics", "title", search("title", "apple"), shareNewTopics=True),
        judge("title", "eclair", "new", shareNewTopics=True),
        recon("discard-judgments", "title", choices("id", "4")),
        judgments("title"),
        step("row-removal", choices("title", "new", expression="cell.recon.judgment")),
    ],
    "identifiers": [
        IDENTIFIED,
        recon("mark-new-topics", "subject", search("title", "clair")),
        recon("match-best-candidates", "subject", search("title", "Éclair")),
        recon("clear-similar-cells", "subject", similarValue="maps"),
        recon("discard-judgments", "subject", choices("id", "5"), clearData=True),
        judge("subject", " ", "matched", match=ITEM | {"score": 71.5}),
        judgments("subject"),
        addition("all", "id", "forEach(row.record.cells.subject, c, c.recon.match.id).join('|')"),
    ],
    "judging stops at a cell that is not reconciled": [
        recon("mark-new-topics", "note", choices("id", "3", "6")),
        judge("note", "y", "matched", match=ITEM),
        judge("note", "z", "none"),
        judgments("note"),
    ],
    "matches follow their cells": [
        MATCHED,
        addition("copy", "id", "cells.note"),
        addition("value", "note", "value"),
        transform("note", "if(value == 'y', null, value + '!')"),
        transform("year", "cells.copy", search("title", "apple")),
        step("fill-down", columnName="note"),
        step("blank-down", columnName="copy"),
        transform("copy", "coalesce(value, '-')"),
        step("column-rename", oldColumnName="note", newColumnName="renamed"),
        step("column-removal", columnName="year"),
        addition("year", "id", "'new'"),
        sort(by("title", "string")),
    ],
    "matches are lost in splitting and joining": [
        IDENTIFIED,
        MATCHED,
        split_cells("subject", "id", ";"),
        judgments("subject"),
        join_cells("note", "id", "+"),
    ],
    "judgments are copied": [
        *(addition(name, "note", "value") for name in ("one", "other")),
        *(recon("mark-new-topics", name, choices("note", "x")) for name in ("one", "other")),
        MATCHED,
        copy_judgments("one", judgments=["matched"]),
        copy_judgments("other", judgments=["matched", "new"], applyToJudgedCells=True),
    ],
    "a Wikibase schema": [
        {"op": "wikidata/save-wikibase-schema", "schema": {"itemDocuments": []}},
        NUMBERS,
        transform("title", MARK),
    ],
    "errors keep": [transform("year", "value.toNumber() + 1")],
    "errors blank": [transform("year", "value.toNumber()", onError="set-to-blank")],
    "errors stored": [
        transform("year", "value.toNumber()", onError="store-error"),
        addition("failed", "year", "isError(value) + ' ' + isNull(cell.errorMessage)"),
        edit("value", {"from": [], "fromError": True, "to": "?"}),
    ],
    "lists are errors": [transform("subject", "value.split(';')", onError="set-to-blank")],
    "cells are copied": [transform("note", "cells.title"), addition("copy", "year", "cell")],
    "repeat": [transform("note", "value.replace('  ', ' ')", repeat=True, repeatCount=3)],
    "repeat stops": [transform("note", "value + '.'", repeat=True, repeatCount=2)],
    "old cells are read": [transform("note", "row.record.cells.note.value.join('+')")],
    "addition": [addition("n", "year", "value.toNumber()", onError="keep-original")],
    "dates": [DATED],
    "mass edit": [
        NUMBERS,
        edit("value", {"from": ["2001", "n.d."], "to": "new"}, {"from": [""], "to": 0}),
        edit("cells.id.value", {"from": ["3"], "to": "2020-01-02T03:04:05Z", "type": "date"}),
    ],
    "fill down": [step("fill-down", columnName="note"), step("fill-down", columnName="id")],
    "fill down records": [step("fill-down", columnName="year", records=True)],
    "fill down facet": [step("fill-down", search("title", "e"), columnName="subject")],
    "blank down": [step("blank-down", columnName="year"), step("blank-down", columnName="id")],
    "blank down records": [step("blank-down", columnName="note", records=True)],
    "columns": [
        step("column-rename", oldColumnName="year", newColumnName="date"),
        step("column-move", columnName="date", index=0),
        step("column-move", columnName="id", index=4),
        step("column-removal", columnName="subject"),
        addition("record", "title", "row.record.index + ':' + row.record.rowCount"),
        step("column-reorder", columnNames=["note", "absent", "record", "date"]),
    ],
    "split column": [split_column("subject", ";")],
    "split twice": [split_column("note", " ", removeOriginalColumn=False, maxColumns=2)] * 2,
    "split by regex": [
        split_column("title", r"[\s-]|$", search("id", "1"), regex=True, records=True)
    ],
    "split numbers": [
        split_column("year", None, mode="lengths", fieldLengths=[2, 1, 3], guessCellType=True),
        transform("year 1", "value + 1"),
    ],
    "split cells": [split_cells("subject", "id", ";")],
    "split cells by regex": [split_cells("title", "id", r"\W", regex=True)],
    "split cells by lengths": [
        split_cells("year", "id", None, mode="lengths", fieldLengths=[2, 2])
    ],
    "join cells": [join_cells("title", "id", " / "), join_cells("subject", "id", "")],
    "records": [
        transform("title", "null", choices("year", "9")),
        transform("year", "null", choices("year", "9")),
        step("row-removal", choices("id", "4")),
        addition("from", "id", "row.record.fromRowIndex + '-' + row.record.toRowIndex"),
        addition("all", "id", "forEach(row.record.cells['note'], c, c.value).join('|')"),
    ],
    "an empty row in a record": [
        split_cells("subject", "id", ""),
        transform("subject", "value + ';;end'"),
        split_cells("subject", "id", ";"),
        addition("record", "id", "row.record.index", search("subject", "end"), records=True),
    ],
    "remove rows": [step("row-removal", BLANK_TITLE)],
    "remove records": [step("row-removal", BLANK_TITLE, records=True)],
    "stars and flags": [
        step("row-star", search("title", "ZEBRA"), starred=True),
        step("row-flag", choices("note", "x", "y"), flagged=True),
        step("row-flag", choices("id", "3"), flagged=False),
        sort(by("title", "string")),
        transform("title", MARK, choices("", True, expression="row.starred")),
        step("row-removal", choices("", True, expression="row.flagged")),
    ],
    "list facets": [
        transform("title", MARK, choices("subject", "food", selectBlank=True, invert=True)),
        transform("title", MARK, choices("subject", "b", expression="value.split(';')")),
        transform("title", MARK, choices("year", 2001.0, expression="value.toNumber()")),
        transform("title", MARK, choices("year", expression="value.toNumber()", selectError=True)),
        transform("note", MARK, choices("note", True), choices("id")),
        transform("note", MARK, choices("note", "x", invert=True), records=True),
    ],
    "text facets": [
        transform("title", MARK, search("title", "apple", caseSensitive=True)),
        transform("title", MARK, search("title", "^[z_]|éclair", mode="regex")),
        transform("note", MARK, search("subject", "food", invert=True), search("year", "")),
        transform("note", MARK, search("subject", "food", invert=True), records=True),
    ],
    "range facets": [
        NUMBERS,
        transform("title", MARK, YEARS),
        transform("note", MARK, YEARS | {"selectBlank": False, "selectNonNumeric": False}),
        transform("subject", MARK, YEARS | {"selectNumeric": False}, records=True),
    ],
    "time facets": [DATED, transform("title", MARK, TIMES | {"selectTime": True} | NO_TIMES)],
    "a facet without its column": [transform("title", MARK, search("absent", "x"))],
    "sort text": [sort(by("title", "string"))],
    "sort numbers": [sort(by("year", "number", reverse=True, blankPosition=-1))],
    "sort dates": [DATED, sort(by("year", "date"))],
    "sort truth": [sort(by("note", "boolean"), by("subject", "string", reverse=True))],
    "sort records": [sort(by("year", "number", reverse=True), mode="record-based")],
    "turn to pairs": [turn(columnCount=2, keyColumnName="k", valueColumnName="v")],
    "turn blanks": [
        turn(keyColumnName="k", valueColumnName="v", ignoreBlankCells=False, fillDown=True)
    ],
    "turn to one": [turn(columnCount=2, combinedColumnName="both", fillDown=True)],
    "turn with names": [
        turn(columnCount=-1, combinedColumnName="all", prependColumnName=True, separator=": ")
    ],
    "turn rows": [step("transpose-rows-into-columns", columnName="title", rowCount=3)],
    "columnize": [PAIRS, columnize()],
    "columnize records": [
        PAIRS,
        transform("note", "['a', 'b', 'b', 'title'][rowIndex % 4]"),
        columnize(),
    ],
    "columnize beside others": [
        step("column-reorder", columnNames=["id", "note", "title"]),
        columnize(),
    ],
    "columnize with notes": [step("column-removal", columnName="subject"), columnize("year")],
}
