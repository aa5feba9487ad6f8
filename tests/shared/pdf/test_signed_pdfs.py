import io

import pikepdf
import pytest
from pikepdf import Dictionary, Name

from accessio.services.linkrobust.exports.embedding import embed
from accessio.services.renderer.merging import merge
from tests.support.documents import make_pdf


@pytest.mark.parametrize("way", ["merged", "with links"])
def test_a_changed_copy_carries_no_signature(way, tmp_path):
    signed, copy = tmp_path / "signed.pdf", tmp_path / "copy.pdf"
    with pikepdf.open(io.BytesIO(make_pdf())) as pdf:
        value = pdf.make_indirect(Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents="x"))
        box, note = (
            pdf.make_indirect(Dictionary(Subtype=Name.Widget, Rect=[0, 0, 9, 9], **entries))
            for entries in ({}, {"FT": Name.Tx, "T": "Note", "V": "Kept"})
        )
        box.Parent = pdf.make_indirect(Dictionary(FT=Name.Sig, T="Clerk", V=value, Kids=[box]))
        pdf.pages[0].Annots = [box, note]
        pdf.Root.AcroForm = Dictionary(Fields=[box.Parent, note], SigFlags=3)
        pdf.Root.Perms = Dictionary(DocMDP=value)
        pdf.save(signed)
    if way == "merged":
        merge([("One", signed), ("Two", signed)], "Issue", copy)
    else:
        embed(signed, copy, "Issue", [], [])
    with pikepdf.open(copy) as pdf:
        assert not [o for o in pdf.objects if isinstance(o, Dictionary) and "/ByteRange" in o]
        assert "/SigFlags" not in pdf.Root.AcroForm
        assert [str(field.V) for field in pdf.pages[0].Annots] == ["Kept"]
