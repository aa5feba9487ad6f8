"""Word files and workbooks made to order."""

import io
import zipfile

_W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_S = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def packed(members, saved="2026"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (members | {"docProps/core.xml": f"<saved>{saved}</saved>"}).items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def _relationship(kind, target):
    return (
        f'<Relationships xmlns="{_PACKAGE}/relationships">'
        f'<Relationship Id="r1" Type="{_R}/{kind}" Target="{target}"/></Relationships>'
    )


def _types(part, kind):
    kind = f"application/vnd.openxmlformats-officedocument.{kind}.main+xml"
    override = f'<Override PartName="/{part}" ContentType="{kind}"/>'
    return {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">{override}</Types>',
        "_rels/.rels": _relationship("officeDocument", part),
    }


def make_docx(*paragraphs, footnote="", picture=b"", saved="2026"):
    """A `|` ends a run, and a run that starts with `~` is struck out."""

    def run(text):
        style = "<w:rPr><w:strike/></w:rPr>" * text.startswith("~")
        return f"<w:r>{style}<w:t>{text.lstrip('~')}</w:t></w:r>"

    def body(texts):
        return "".join(f"<w:p>{''.join(map(run, text.split('|')))}</w:p>" for text in texts)

    members = _types("word/document.xml", "wordprocessingml.document") | {
        "word/document.xml": f"<w:document {_W}><w:body>{body(paragraphs)}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {_W}>{body([footnote])}</w:footnotes>",
        "word/media/image1.png": picture,
    }
    return packed(members, saved)


def make_xlsx(rows, saved="2026"):
    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    data = ""
    for number, row in enumerate(rows, 1):
        cells = "".join(cell(f"{'ABCDEF'[at]}{number}", value) for at, value in enumerate(row))
        data += f'<row r="{number}">{cells}</row>'
    sheets = '<sheets><sheet name="Output" sheetId="1" r:id="r1"/></sheets>'
    members = _types("xl/workbook.xml", "spreadsheetml.sheet") | {
        "xl/workbook.xml": f'<workbook {_S} xmlns:r="{_R}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": _relationship("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet {_S}><sheetData>{data}</sheetData></worksheet>",
    }
    return packed(members, saved)
