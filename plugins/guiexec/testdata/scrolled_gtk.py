"""A long pane in GTK 3 that ends in a container with a window of its own. It prints what it takes."""
import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

window, scroller = Gtk.Window(title="Scrolled", default_width=400, default_height=300), Gtk.ScrolledWindow()
column, form, holder = Gtk.Box(orientation=Gtk.Orientation.VERTICAL), Gtk.Box(), Gtk.EventBox()
down, pay, payee = Gtk.Button(label="Down"), Gtk.Button(label="Pay"), Gtk.Entry(placeholder_text="Payee")
down.connect("clicked", lambda _: scroller.get_vadjustment().set_value(1000))
pay.connect("clicked", lambda _: print("pay", payee.get_text(), flush=True))
form.add(payee)
form.add(pay)
holder.add(form)

people = Gtk.TreeStore(str)
people.append(people.append(None, ["Smith"]), ["Anna"])
tree = Gtk.TreeView(model=people)
tree.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))

tabs, page = Gtk.Notebook(), Gtk.Box(margin_top=300)
page.add(Gtk.Label(label="Below the fold"))
tabs.append_page(page, Gtk.Label(label="First"))

for widget in (Gtk.Button(label="Top"), down, tree, tabs, Gtk.Label(height_request=300), holder):
    column.add(widget)
scroller.add(column)
window.add(scroller)
window.show_all()
Gtk.main()
