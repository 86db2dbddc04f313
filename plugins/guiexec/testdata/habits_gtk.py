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


def entered(entry, _):
    entry.found = entry.get_text()


def left(entry, _):
    if entry.get_text() != entry.found:
        say("date", entry.get_text())
    if entry.get_text() == "never":
        entry.set_text("today")


window, box = Gtk.ApplicationWindow(title="Habits", default_width=400), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
add(Gtk.Entry(), "Payee")
date = add(Gtk.Entry(max_length=20), "Date")
date.connect("focus-in-event", entered)
date.connect("focus-out-event", left)
add(Gtk.Button(label="Add"))

grid = add(Gtk.Grid())
for row, name in enumerate(["Town", "Code"]):
    entry = Gtk.Entry()
    entry.connect("changed", lambda entry, name=name: say(name, entry.get_text()))
    grid.attach(entry, 1, row, 1, 1)
    grid.attach(Gtk.Label(label=name, mnemonic_widget=grid.get_child_at(1, 0) if row else None), 0, row, 1, 1)

first, title = add(Gtk.Entry(), "First name"), add(Gtk.ComboBoxText(), "Title")
for option in ("None", "Dr"):
    title.append_text(option)
first.connect("focus-out-event", lambda *_: title.set_active(0))
add(Gtk.Button(label="Greet")).connect("clicked", lambda _: say("title", title.get_active_text()))

totals = Gtk.ListStore(str, str)
totals.append(["Balance", "Net assets"])
summary = add(Gtk.ComboBox(model=totals, active=0), "Summary")
for column in (0, 1):
    text = Gtk.CellRendererText()
    summary.pack_start(text, True)
    summary.add_attribute(text, "text", column)

register, amount = add(Gtk.EventBox(can_focus=True)), Gtk.Entry(can_focus=False)
amount.get_accessible().set_name("Amount")
register.add(amount)
add(Gtk.Button(label="Open register")).connect("clicked", lambda _: register.grab_focus())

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
strip = add(Gtk.Fixed(height_request=24))
strip.connect("draw", lambda _, to: Gtk.render_layout(strip.get_style_context(), to, 4, 4, strip.create_pango_layout("Nothing remains")))
window.add(box)
window.show_all()
Gtk.main()
