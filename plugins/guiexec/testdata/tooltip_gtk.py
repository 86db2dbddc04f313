"""A button whose tooltip covers the one below it. It prints what is clicked."""
import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

window, column = Gtk.Window(title="Tips"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for name in ("Upper", "Lower"):
    button = Gtk.Button(label=name)
    button.connect("clicked", lambda button: print(button.get_label(), flush=True))
    column.add(button)
column.get_children()[0].set_tooltip_text("A long explanation\nof several\nlines")
window.add(column)
window.show_all()
Gtk.main()
