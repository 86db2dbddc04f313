"""The campaign's form in GTK. The second argument is its version: 3.0 or 4.0."""

import sys

import gi
from witness import ITEMS, SIZES, Witness

gi.require_version("Gtk", sys.argv[2])
from gi.repository import GLib, Gtk  # noqa: E402

GTK4 = sys.argv[2] == "4.0"


def put(parent, child):
    parent.set_child(child) if GTK4 else parent.add(child)
    return parent


def show(shown):
    shown.present() if GTK4 else shown.show_all()


def button(name):
    made = Gtk.Button(label=name, sensitive=name != "Locked")
    made.connect("clicked", lambda _: witness.clicked(name))
    return made


def state():
    text = notes.get_buffer()
    return {
        **{name: field.get_text() for name, field in entries.items()},
        **{name: box.get_active() for name, box in boxes.items()},
        "Notes": text.get_text(text.get_start_iter(), text.get_end_iter(), True),
        "Size": SIZES[size.get_selected() if GTK4 else size.get_active()],
        "Count": int(count.get_value()),
    }


def dialog(shown):
    while notices:
        notices.pop().destroy()
    if shown:
        notices.append(put(Gtk.Window(title="Notice", modal=True, transient_for=window), Gtk.Button(label="Dismiss")))
        show(notices[0])


Gtk.init() if GTK4 else Gtk.init([])
witness, notices = Witness(state, dialog), []
entries = {name: Gtk.Entry() for name in ("Name", "City")}
boxes = {name: Gtk.CheckButton(label=name) for name in ("Gift", "Express")}
notes, count = Gtk.TextView(height_request=80), Gtk.SpinButton.new_with_range(0, 100, 1)
size = Gtk.DropDown.new_from_strings(SIZES) if GTK4 else Gtk.ComboBoxText()
if not GTK4:
    for option in SIZES:
        size.append_text(option)
    size.set_active(0)

grid, items = Gtk.Grid(row_spacing=6, column_spacing=6), Gtk.Grid()
for row, (name, field) in enumerate({**entries, "Notes": notes, "Size": size, "Count": count}.items()):
    grid.attach(Gtk.Label(label=name, mnemonic_widget=field), 0, row, 1, 1)
    grid.attach(field, 1, row, 1, 1)
for row, widget in enumerate([*boxes.values(), *map(button, ("Add", "Remove", "Locked"))], 5):
    grid.attach(widget, 1, row, 1, 1)
for row, name in enumerate(ITEMS):
    items.attach(button(name), 0, row, 1, 1)
grid.attach(put(Gtk.ScrolledWindow(width_request=160), items), 2, 0, 1, 10)
window = put(Gtk.Window(title="Order"), grid)
show(window)
GLib.timeout_add(20, witness.poll)
GLib.MainLoop().run()
