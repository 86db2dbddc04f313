"""Cuts what is read into pages that a client accepts."""

from collections.abc import Iterable

from base import OfficeError

PAGE_CHARACTERS = 40_000


def page(items: Iterable[str], offset: int, limit: int, noun: str) -> str:
    """Joins items, which come after the offset ones that were skipped. If more follow, a last line says so."""
    kept: list[str] = []
    size = 0
    for item in items:
        if kept and (len(kept) == limit or size + len(item) > PAGE_CHARACTERS):
            return "\n".join([*kept, f"[more {noun} follow; pass offset {offset + len(kept)}]"])
        kept.append(item)
        size += len(item) + 1
    if offset and not kept:
        raise OfficeError(f"offset {offset} is past the last of the {noun}")
    return "\n".join(kept)


def one_line(text: str) -> str:
    """Keeps a document's text from passing for a line of the listing."""
    return "\\n".join(text.splitlines()).replace("\t", "\\t")
