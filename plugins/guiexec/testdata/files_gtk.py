"""A long table in GTK 3 whose first column has an icon and a name, as in a file manager. It prints the rows that are selected."""
import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

store = Gtk.ListStore(str, str)
for n in range(80):
    store.append([f"file {n}", "text"])
table, column = Gtk.TreeView(model=store), Gtk.TreeViewColumn("Name")
column.set_min_width(300)
name = Gtk.CellRendererText()
column.set_sort_column_id(0)
column.pack_start(Gtk.CellRendererPixbuf(icon_name="folder"), False)
column.pack_start(name, True)
column.add_attribute(name, "text", 0)
table.append_column(column)
table.append_column(Gtk.TreeViewColumn("Type", Gtk.CellRendererText(), text=1))
table.connect("cursor-changed", lambda _: print(store[table.get_cursor()[0]][0], flush=True))
table.connect("button-press-event", lambda _, e: print("on blank" if table.is_blank_at_pos(e.x, e.y)[0] else "on the name", flush=True))

window, scroller = Gtk.Window(title="Files", default_width=400, default_height=300), Gtk.ScrolledWindow()
scroller.add(table)
window.add(scroller)
window.show_all()
Gtk.main()
