"""Digital signatures, which vouch only for the very bytes that were signed."""

import pikepdf
from pikepdf import Array, Dictionary, Name

_DEEPEST_FIELD = 50


def remove_signatures(pdf: pikepdf.Pdf) -> None:
    """For a copy that will be changed, in which a reader would report them as broken.

    Their boxes go too: one that says "Digitally signed" would no longer be true.
    """
    for key in (Name.Perms, Name.DSS):
        if key in pdf.Root:
            del pdf.Root[key]
    for page in pdf.pages:
        if isinstance(annotations := page.obj.get(Name.Annots), Array):
            _remove_from(annotations)
    form = pdf.Root.get(Name.AcroForm)
    if isinstance(form, Dictionary):
        if Name.SigFlags in form:
            del form[Name.SigFlags]
        if isinstance(fields := form.get(Name.Fields), Array):
            _remove_from(fields)
    # Tags may still lead to a field, which would keep its signature in the file.
    for item in pdf.objects:
        if isinstance(item, Dictionary) and _is_signature(item.get(Name.V)):
            del item[Name.V]


def _remove_from(fields: Array, seen: set[tuple[int, int]] | None = None) -> None:
    seen = set() if seen is None else seen
    for index in reversed(range(len(fields))):
        field = fields[index]
        if _is_signed(field):
            del fields[index]
        elif isinstance(field, Dictionary) and field.objgen not in seen:
            seen.add(field.objgen)
            if isinstance(kids := field.get(Name.Kids), Array):
                _remove_from(kids, seen)


def _is_signed(field: pikepdf.Object | None) -> bool:
    """A box inherits its value from the fields above it."""
    for _ in range(_DEEPEST_FIELD):
        if not isinstance(field, Dictionary):
            break
        if _is_signature(field.get(Name.V)):
            return True
        field = field.get(Name.Parent)
    return False


def _is_signature(value: pikepdf.Object | None) -> bool:
    return isinstance(value, Dictionary) and Name.ByteRange in value
