"""Several PDFs as one, each under a bookmark. Runs in a child process."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import pikepdf
from pikepdf import Array, Dictionary, Name, NumberTree

from accessio.shared.pdf.signature import BadPdf
from accessio.shared.pdf.signatures import remove_signatures


def merge(parts: Sequence[tuple[str, Path]], title: str, target: Path) -> None:
    """Links, fields and outlines are kept, and tags if all parts have them."""
    with ExitStack() as files:
        whole = files.enter_context(pikepdf.new())
        bookmarks, sources = [], []
        for name, path in parts:
            try:
                source = files.enter_context(pikepdf.open(path))
                remove_signatures(source)
                bookmark = pikepdf.OutlineItem(name, len(whole.pages))
                whole.add_pages_from(source)
                with whole.open_outline() as outline:
                    bookmark.children.extend(outline.root)
                    outline.root.clear()
            except pikepdf.PasswordError:
                raise BadPdf(f"has a part that needs a password to be merged: “{name}”") from None
            except pikepdf.PdfError:
                raise BadPdf(f"has a part that is too damaged to merge: “{name}”") from None
            bookmark.is_closed = True
            bookmarks.append(bookmark)
            sources.append(source)
        with whole.open_outline() as outline:
            outline.root.extend(bookmarks)
        if all(Name.ParentTree in source.Root.get(Name.StructTreeRoot, {}) for source in sources):
            _merge_tags(whole, sources)
        whole.docinfo.Title = title
        whole.Root.PageMode = Name.UseOutlines
        version = max(source.pdf_version for source in sources)
        whole.save(target, min_version=version, deterministic_id=True)


def _merge_tags(whole: pikepdf.Pdf, sources: Sequence[pikepdf.Pdf]) -> None:
    """Pages and links find their tags by number, so each part's numbers move past the last's."""
    root = whole.make_indirect(
        Dictionary(Type=Name.StructTreeRoot, K=Array(), RoleMap=Dictionary())
    )
    parents = NumberTree.new(whole)
    pages = iter(whole.pages)
    offset = 0
    for source in sources:
        tags = whole.copy_foreign(source.make_indirect(source.Root.StructTreeRoot))
        tops = tags.get(Name.K, Array())
        for top in tops if isinstance(tops, Array) else [tops]:
            top.P = root
            root.K.append(top)
        for role, meaning in tags.get(Name.RoleMap, Dictionary()).items():
            root.RoleMap[role] = meaning
        numbered = NumberTree(whole.make_indirect(tags.ParentTree))
        for number, parent in numbered.items():
            parents[offset + number] = parent
        holders = {}
        for _ in source.pages:
            page = next(pages).obj
            drawn = page.get(Name.Resources, Dictionary()).get(Name.XObject, Dictionary())
            for holder in (page, *page.get(Name.Annots, Array()), *drawn.values()):
                if isinstance(holder, Dictionary | pikepdf.Stream):
                    holders[holder.objgen if holder.is_indirect else (id(holder), -1)] = holder
        for holder in holders.values():
            for key in (Name.StructParents, Name.StructParent):
                if key in holder:
                    holder[key] = int(holder[key]) + offset
        offset += max(numbered, default=-1) + 1
    root.ParentTree, root.ParentTreeNextKey = parents.obj, offset
    whole.Root.StructTreeRoot = root
    whole.Root.MarkInfo = Dictionary(Marked=True)
    if Name.Lang in sources[0].Root:
        whole.Root.Lang = str(sources[0].Root.Lang)
