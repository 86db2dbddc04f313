"""Writer's tracked changes. Deleted text stays in a paragraph until the change is accepted."""

import contextlib
from collections.abc import Iterator

from com.sun.star.lang import IllegalArgumentException

from base import Uno, elements

_MARKS = {"Delete": ("[-", "-]"), "Insert": ("{+", "+}")}
LEGEND = "Tracked changes are shown as [-deleted-] and {+inserted+}."


def paragraph_at(place: Uno) -> Uno:
    cursor = place.Text.createTextCursorByRange(place.Start)
    cursor.gotoStartOfParagraph(False)
    cursor.gotoEndOfParagraph(True)
    return next(elements(cursor))


class Changes:
    """The tracked changes of a document at one moment. It is false if there are none."""

    def __init__(self, model: Uno) -> None:
        self._all = [change for change in elements(model.Redlines) if change.RedlineType in _MARKS]
        # A paragraph has marks only where a change starts or ends, and none for one that runs through it.
        self._long = [(change.RedlineType, *ends) for change in self._all if (ends := _ends_of_long(change))]

    def __bool__(self) -> bool:
        return bool(self._all)

    def _at_start(self, paragraph: Uno) -> str:
        for kind, start, end in self._long:
            with contextlib.suppress(IllegalArgumentException):  # it is in another text, such as a footnote
                compare = paragraph.Text.compareRegionStarts
                if compare(start, paragraph.Start) > 0 > compare(end, paragraph.Start):
                    return str(kind)
        return ""

    def _runs(self, paragraph: Uno) -> Iterator[tuple[Uno, str]]:
        kind = self._at_start(paragraph)
        for run in elements(paragraph):
            if run.TextPortionType != "Redline":
                yield run, kind
            elif run.IsStart and run.RedlineType in _MARKS:
                kind = run.RedlineType
            elif run.RedlineType == kind:
                kind = ""

    def marked(self, paragraph: Uno) -> str:
        if not self:
            return str(paragraph.String)
        runs = ((run.String, _MARKS.get(kind, ("", ""))) for run, kind in self._runs(paragraph))
        return "".join(text.join(marks) for text, marks in runs if text)

    def is_deleted(self, place: Uno) -> bool:
        """Reports whether any of a range's text in its first paragraph is deleted."""
        if not self:
            return False
        compare = place.Text.compareRegionStarts
        return any(
            kind == "Delete" and compare(run.Start, place.End) > 0 > compare(run.End, place.Start)
            for run, kind in self._runs(paragraph_at(place))
        )


def _ends_of_long(change: Uno) -> tuple[Uno, Uno] | None:
    """Returns the start and the end of a change that leaves its first paragraph."""
    start, end = change.RedlineStart, change.RedlineEnd
    if not hasattr(start, "Text") or not hasattr(end, "Text"):  # a table or a section stands for a place in it
        return None
    with contextlib.suppress(IllegalArgumentException):
        if start.Text.compareRegionStarts(start, end) < 0:  # they are in the order in which the text was selected
            start, end = end, start
        if start.Text.compareRegionStarts(paragraph_at(start).End, end) > 0:
            return start, end
    return None
