"""A form that fills the screen, and appends a line to the file in its argument for all that happens to it."""

import sys
from typing import Any

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402

STYLE = b"#pad { background: #3070c0; } #pad.saved { background: #c07030; }"


def note(line: str) -> None:
    with open(sys.argv[1], "a", encoding="utf-8") as log:
        print(line, file=log)


def on_pad(_widget: Any, event: Any) -> bool:
    kind = event.type.value_nick
    detail = event.direction.value_nick if kind == "scroll" else event.button
    held = " ctrl" if event.state & Gdk.ModifierType.CONTROL_MASK else ""
    note(f"{kind} {detail} at {int(event.x)},{int(event.y)}{held}")
    return True


def on_key(_widget: Any, event: Any) -> bool:
    if event.state & Gdk.ModifierType.CONTROL_MASK and Gdk.keyval_to_unicode(event.keyval):
        note(f"key ctrl+{Gdk.keyval_name(event.keyval)}")
    return False


def on_save(_widget: Any) -> None:
    pad.get_style_context().add_class("saved")
    status.set_text("Order accepted")
    note("saved")


layout = Gtk.Fixed()
pad = Gtk.EventBox(name="pad", width_request=400, height_request=200)
pad.add_events(Gdk.EventMask.SCROLL_MASK)
for signal in ("button-press-event", "button-release-event", "scroll-event"):
    pad.connect(signal, on_pad)
layout.put(pad, 0, 0)

for top, name in ((240, "Customer"), (300, "Street")):
    entry = Gtk.Entry(width_request=500)
    entry.connect("changed", lambda e, name=name: note(f"{name}={e.get_text()}"))
    entry.connect("button-release-event", lambda _e, _event, name=name: note(f"clicked {name}"))
    layout.put(Gtk.Label(label=name), 20, top + 8)
    layout.put(entry, 120, top)

save, status = Gtk.Button(label="Save order"), Gtk.Label(label="Waiting")
save.connect("clicked", on_save)
layout.put(save, 120, 360)
layout.put(status, 300, 368)

bar, menu, actions = Gtk.MenuBar(), Gtk.Menu(), Gtk.MenuItem(label="Actions")
for label in ("Print invoice", "Waiting"):
    item = Gtk.MenuItem(label=label)
    item.connect("activate", lambda i: note(f"menu {i.get_label()}"))
    menu.append(item)
actions.set_submenu(menu)
bar.append(actions)
layout.put(bar, 460, 20)

style = Gtk.CssProvider()
style.load_from_data(STYLE)
window = Gtk.Window(decorated=False)
Gtk.StyleContext.add_provider_for_screen(window.get_screen(), style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
window.connect("key-press-event", on_key)
window.add(layout)
window.maximize()
window.show_all()
print("ready", flush=True)
Gtk.main()
