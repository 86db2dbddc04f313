"""A window with habits of real GTK 3 programs. It prints what it takes."""
import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GdkPixbuf, Gio, GLib, Gtk  # noqa: E402


def add(widget, name=None):
    if name:
        widget.get_accessible().set_name(name)
    box.add(widget)
    return widget


def say(*words):
    print(*words, flush=True)


def left(entry, _):
    say("date", entry.get_text())
    if entry.get_text() == "never":
        entry.set_text("today")


window, box = Gtk.ApplicationWindow(title="Habits", default_width=400), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
add(Gtk.Entry(), "Payee")
add(Gtk.Entry(), "Date").connect("focus-out-event", left)
add(Gtk.Button(label="Add"))

notes = add(Gtk.TextView(), "Notes").get_buffer()
for words in ("first task ", "then more"):
    notes.insert_pixbuf(notes.get_end_iter(), GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 8, 8))
    notes.insert(notes.get_end_iter(), words)
notes.connect("changed", lambda _: say("notes", notes.get_slice(*notes.get_bounds(), True).replace("\ufffc", "#")))

model, wrap = Gio.Menu(), Gio.SimpleAction.new_stateful("wrap", None, GLib.Variant("b", True))
model.append("Wrap", "win.wrap")
window.add_action(wrap)
wrap.connect("notify::state", lambda *_: say("wrap", wrap.get_state()))
add(Gtk.MenuButton(menu_model=model), "Popover")
add(Gtk.MenuButton(use_popover=False, menu_model=model), "Menu")

add(Gtk.Image.new_from_pixbuf(GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 400, 200)))
window.add(box)
window.show_all()
Gtk.main()
