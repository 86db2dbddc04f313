"""A window whose tabs and drop-downs GTK 3 tells wrongly or in part. Its argument chooses the tabs."""
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

window, box = Gtk.Window(title="Tabs", default_width=400), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for label, own_name in (("Genre", None), ("Kind", "Kind of record")):
    row, combo = Gtk.Box(), Gtk.ComboBoxText.new_with_entry()
    for option in ("Rock", "Jazz"):
        combo.append_text(option)
    combo.set_active(0)
    if own_name:
        combo.get_accessible().set_name(own_name)
    row.add(Gtk.Label(label=label, mnemonic_widget=combo))
    row.add(combo)
    box.add(row)

book = Gtk.Notebook(scrollable=True, show_tabs=sys.argv[1] != "hidden")
for title in ["Letters", "Invoices"] + [f"Chapter {n}" for n in range(20)] * (sys.argv[1] == "many"):
    tab = Gtk.Box()
    if sys.argv[1] == "marked":
        tab.add(Gtk.Label())  # which would show a star for unsaved changes
    tab.add(Gtk.Label(label=title))
    tab.show_all()
    book.append_page(Gtk.Label(label=f"Page {book.get_n_pages()}"), tab)
box.add(book)
window.add(box)
window.show_all()
Gtk.main()
