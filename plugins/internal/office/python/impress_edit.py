"""The edits of an Impress document. Slides are added and moved by commands, which Impress can undo."""

import re
from collections.abc import Iterator

import impress
import picture
import shape_text
from base import OfficeError, Uno, confirm, count, elements, enum, lines_of, numbered, quote, struct, utf16_length
from batch import Operation, record
from document import Document
from look import Look, assign, rgb

_LAYOUTS = {"title": 0, "content": 1, "two_content": 3, "title_only": 19, "blank": 20}


def prepare(document: Document) -> None:
    """Ends typing in a shape, which keeps what was typed. The editor would write over the edits."""
    if document.model.Presentation.isRunning():
        raise OfficeError("nothing was done: a slide show is running; press Escape to end it")
    view = document.controller
    if not hasattr(view, "IsMasterPageMode") or view.IsMasterPageMode or view.DrawViewMode.value != "DRAW":
        raise OfficeError("nothing was done: Impress is not in its normal view; choose View > Normal")
    if document.enabled("InsertSymbol"):
        document.command("SelectObject")


def _slides(document: Document) -> list[Uno]:
    return list(document.model.DrawPages)


def _chosen(document: Document, slide: int | None, to: int | None) -> list[Uno]:
    """Returns the slides from slide to to, or all."""
    every = _slides(document)
    if slide is None and to is None:
        return every
    first = numbered(every, 1 if slide is None else slide, "slide").Number
    last = first if to is None else numbered(every, to, "slide").Number
    if last < first:
        raise OfficeError(f"to ({to}) is before slide ({slide})")
    return every[first - 1 : last]


def _go_to(document: Document, slide: int | None) -> Uno:
    if slide is not None:
        document.controller.CurrentPage = numbered(_slides(document), slide, "slide")
    return document.controller.CurrentPage


def _shape(document: Document, slide: int | None, to: int | None, shape: int) -> Uno:
    if to is not None:
        raise OfficeError("give only one of to and shape: a shape is on one slide")
    return numbered(impress.shapes(_go_to(document, slide)), shape, "shape")


def _texts(slide: Uno) -> Iterator[Uno]:
    """Yields all that holds text on a slide and in its notes."""
    for shape in [*impress.shapes(slide), impress.notes_of(slide)]:
        if shape and impress.role(shape) == "table":
            yield from (cell for row in impress.cells_of(shape) for cell in row)
        elif shape and hasattr(shape, "String") and not impress.is_unfilled(shape):
            yield shape


def _matches(text: Uno, find: str) -> list[Uno]:
    """Returns a cursor over each match, last first, so that changing one does not move those still to come."""
    found = []
    for paragraph in impress.paragraphs(text):
        # A field shows many characters and is one to a cursor.
        content = (
            "".join("\0" if run.TextField else run.String for run in elements(paragraph)) if find in paragraph.String else ""
        )
        for match in re.finditer(re.escape(find), content):
            cursor = text.createTextCursorByRange(paragraph.Start)
            cursor.goRight(utf16_length(content[: match.start()]), False)
            cursor.goRight(utf16_length(find), True)
            confirm("the match", cursor.String, find)
            found.append(cursor)
    return found[::-1]


def _holders(document: Document, find: str, slide: int | None, to: int | None) -> list[Uno]:
    if not find:
        raise OfficeError("find is empty")
    holders = [
        text for page in _chosen(document, slide, to) for text in _texts(page) if find in text.String and _matches(text, find)
    ]
    if not holders:
        raise OfficeError(f"{quote(find)} is not on the slides; case matters, and a match lies within one paragraph")
    return holders


def replace(document: Document, *, find: str, text: str, slide: int | None = None, to: int | None = None) -> str:
    total = 0
    for holder in _holders(document, find, slide, to):
        document.call.check()
        with shape_text.changing(document, holder):
            for cursor in _matches(holder, find):
                cursor.String = text
                confirm("the text", lines_of(cursor.String), lines_of(text))
                total += 1
    return f"replaced {count(total, 'time')}"


def _set_text(document: Document, shape: Uno, text: str) -> None:
    """In a body, each line is a bullet, and each tab before it indents it."""
    if not hasattr(shape, "String"):
        raise OfficeError(f"that shape ({impress.role(shape)}) holds no text of its own")
    lines = lines_of(text)
    is_body = impress.role(shape) == "body"
    plain = [line.lstrip("\t") for line in lines] if is_body else lines
    with shape_text.changing(document, shape):
        shape.String = "\n".join(plain)
        if is_body and text:
            for line, paragraph in zip(lines, impress.paragraphs(shape), strict=True):
                level = min(9, len(line) - len(line.lstrip("\t")))
                if paragraph.NumberingLevel != level:
                    assign(paragraph, {"NumberingLevel": level})
    confirm("the text", [""] if impress.is_unfilled(shape) else lines_of(shape.String), plain)


def _placeholder(slide: Uno, field: str, *roles: str) -> Uno:
    for shape in impress.shapes(slide):
        if impress.role(shape) in roles:
            return shape
    raise OfficeError(f"slide {slide.Number} has no place for {field}; give a layout that has one, or shape with text")


def set_slide(
    document: Document,
    *,
    slide: int | None = None,
    title: str | None = None,
    text: str | None = None,
    shape: int | None = None,
    notes: str | None = None,
    layout: str | None = None,
    background: str | None = None,
    after: int | None = None,
) -> str:
    if (title, text, notes, layout, background, after) == (None,) * 6:
        raise OfficeError("give what to set: title, text, notes, layout, background, or after to move it")
    if shape is not None and text is None:
        raise OfficeError("shape goes with text")
    page = _go_to(document, slide)
    if layout is not None and page.Layout != _LAYOUTS[layout]:
        document.command("AssignLayout", WhatLayout=_LAYOUTS[layout])
        confirm("the layout", page.Layout, _LAYOUTS[layout])
    if title is not None:
        _set_text(document, _placeholder(page, "a title", "title"), title)
    if text is not None:
        target = (
            _placeholder(page, "text", "body", "subtitle") if shape is None else numbered(impress.shapes(page), shape, "shape")
        )
        _set_text(document, target, text)
    if notes is not None:
        if not (box := impress.notes_of(page)):
            raise OfficeError(f"the notes page of slide {page.Number} has no text box")
        _set_text(document, box, notes)
    if background is not None:
        _set_background(document, page, rgb(background))
    if after is not None:
        _move(document, page, after)
    heading = next((impress.outline(each) for each in impress.shapes(page) if impress.role(each) == "title"), [])
    return f"slide {page.Number} of {len(_slides(document))} has the title {quote(' '.join(heading))}"


def _move(document: Document, page: Uno, after: int) -> None:
    if after != 0:
        after = numbered(_slides(document), after, "slide").Number
    place = after if after >= page.Number else after + 1
    wanted = [each for each in _slides(document) if each != page]
    wanted.insert(place - 1, page)
    # The commands move what the slide pane has selected, which only a change of slide narrows to one.
    document.controller.CurrentPage = wanted[-1 if place == 1 else 0]
    for _ in range(abs(place - page.Number)):
        document.call.check()
        document.controller.CurrentPage = page
        document.command("MovePageDown" if place > page.Number else "MovePageUp")
    document.controller.CurrentPage = page
    if _slides(document) != wanted:
        raise OfficeError("Impress did not move the slide; it needs its slide pane for that (View > Slide Pane)")


def add_slide(
    document: Document,
    *,
    title: str | None = None,
    text: str | None = None,
    notes: str | None = None,
    layout: str = "content",
    background: str | None = None,
    after: int | None = None,
) -> str:
    before = len(_slides(document))
    previous = _go_to(document, -1 if after is None else after or 1).Number
    document.command("InsertPage")
    confirm("the number of slides", len(_slides(document)), before + 1)
    moved = 0 if after == 0 else None
    return "added: " + set_slide(
        document, slide=previous + 1, title=title, text=text, notes=notes, layout=layout, background=background, after=moved
    )


def _set_background(document: Document, page: Uno, color: int) -> None:
    def fill(values: dict[str, object] | None) -> None:
        background = document.model.createInstance("com.sun.star.drawing.Background")
        for name, value in (values or {"FillStyle": enum("drawing.FillStyle", "NONE")}).items():
            background.setPropertyValue(name, value)
        page.Background = background

    old = None
    if present := page.Background:
        names = [p.Name for p in present.PropertySetInfo.Properties if present.getPropertyState(p.Name).value == "DIRECT_VALUE"]
        old = {
            name: value
            for name in names
            if not name.endswith("URL") and (value := present.getPropertyValue(name)) not in (None, "")
        }
    new = {"FillStyle": enum("drawing.FillStyle", "SOLID"), "FillColor": color}
    record(document, lambda: fill(old), lambda: fill(new))
    fill(new)
    confirm("the background", page.Background.FillColor, color)


def background(document: Document, *, color: str, slide: int | None = None, to: int | None = None) -> str:
    pages = _chosen(document, slide, to)
    for page in pages:
        _set_background(document, page, rgb(color))
    return f"the background of {count(len(pages), 'slide')} is #{rgb(color):06X}"


def delete(document: Document, *, slide: int, to: int | None = None, shape: int | None = None) -> str:
    if shape is not None:
        doomed, page = _shape(document, slide, to, shape), document.controller.CurrentPage
        document.controller.select(doomed)
        document.command("Delete")
        confirm("whether the shape is there", doomed in impress.shapes(page), False)
        return f"slide {slide} has {count(len(impress.shapes(page)), 'shape')}"
    pages, left = _chosen(document, slide, to), len(_slides(document))
    if len(pages) == left:
        raise OfficeError("a presentation must keep one slide")
    for page in pages:
        document.model.DrawPages.remove(page)
    confirm("the number of slides", len(_slides(document)), left - len(pages))
    return f"deleted {count(len(pages), 'slide')}; {left - len(pages)} left"


def format(
    document: Document,
    *,
    slide: int | None = None,
    to: int | None = None,
    shape: int | None = None,
    find: str | None = None,
    look: Look,
) -> str:
    if look == Look():
        raise OfficeError("give what to set, such as font, size or bold")
    if find is not None and shape is not None:
        raise OfficeError("give only one of find and shape")
    if find is not None:
        holders = _holders(document, find, slide, to)
    elif shape is not None:
        holders = [_shape(document, slide, to, shape)]
    elif (slide, to) != (None, None):
        holders = [text for page in _chosen(document, slide, to) for text in _texts(page) if text != impress.notes_of(page)]
    else:
        holders = list(document.controller.Selection or ())
    holders = [holder for holder in holders if getattr(holder, "String", "") and not impress.is_unfilled(holder)]
    if not holders:
        raise OfficeError("there is no text to format; give find, or slide and perhaps shape")
    for holder in holders:
        with shape_text.changing(document, holder):
            for place in (
                _matches(holder, find)
                if find
                else [holder.createTextCursorByRange(p) for p in impress.paragraphs(holder) if p.String]
            ):
                assign(place, look.properties())
    return f"formatted text in {count(len(holders), 'shape')}"


def image(document: Document, *, path: str, slide: int | None = None, width: float | None = None) -> str:
    page = _go_to(document, slide)
    graphic, size = picture.load(document, path, width, (page.Width * 3 // 4, page.Height * 2 // 3))
    document.controller.select(document.office.service("drawing.ShapeCollection"))
    shape = picture.insert_shape(document, page, graphic, size)
    shape.Position = struct("awt.Point", X=(page.Width - size.Width) // 2, Y=(page.Height - size.Height) * 2 // 3)
    return f"inserted the image as shape {impress.shapes(page).index(shape) + 1} of slide {page.Number}"


def select(document: Document, *, slide: int, shape: int | None = None) -> str:
    page = _go_to(document, slide)
    confirm("the current slide", page.Number, numbered(_slides(document), slide, "slide").Number)
    if shape is None:
        return f"slide {page.Number} is shown"
    target = numbered(impress.shapes(page), shape, "shape")
    document.controller.select(target)
    confirm("whether the shape is selected", target in list(document.controller.Selection or ()), True)
    return f"selected shape {shape} of slide {page.Number}"


OPERATIONS: dict[str, Operation] = {
    "replace": replace,
    "add_slide": add_slide,
    "set_slide": set_slide,
    "background": background,
    "format": format,
    "image": image,
    "delete": delete,
    "select": select,
}
