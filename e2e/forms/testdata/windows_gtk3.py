"""GTK 3 windows: argv[2] names which. Each event is a line of the file argv[1]."""

import sys
import time

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
gi.require_version("Vte", "2.91")
from gi.repository import Gdk, GLib, Gtk, Vte


def log(line: str) -> None:
    with open(sys.argv[1], "a", encoding="utf-8") as file:
        print(line, file=file)


def show(title: str, *children: Gtk.Widget) -> Gtk.Window:
    window = Gtk.Window(title=title, default_width=500, default_height=400)
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for child in children:
        box.pack_start(child, isinstance(child, Gtk.ScrolledWindow), True, 0)
    window.add(box)
    window.show_all()
    return window


def named(widget: Gtk.Widget, name: str) -> Gtk.Widget:
    widget.get_accessible().set_name(name)
    return widget


def button(name: str, event: str, sensitive: bool = True) -> Gtk.Button:
    made = Gtk.Button(label=name, sensitive=sensitive)
    made.connect("clicked", lambda _: log(event))
    return made


def long_list() -> None:
    rows = Gtk.ListStore(str)
    for i in range(300):
        rows.append([f"parcel {i}."])
    view = Gtk.TreeView(model=rows)
    view.append_column(Gtk.TreeViewColumn("Parcel", Gtk.CellRendererText(), text=0))
    remove = Gtk.Button(label="Remove 250")
    remove.connect("clicked", lambda _: rows.remove(rows.get_iter(250)))
    show("Parcels", Gtk.ScrolledWindow(child=view), remove)


def slow() -> None:
    def work(event: str) -> None:
        log(event)
        time.sleep(4)

    amount = named(Gtk.Entry(), "Amount")
    amount.connect("changed", lambda _: work("Amount=" + amount.get_text()))
    express = Gtk.CheckButton(label="Express")
    express.connect("toggled", lambda _: work(f"Express={express.get_active()}"))
    show("Slow", amount, express)


def terminal() -> None:
    vte = Vte.Terminal(scrollback_lines=5000)
    vte.spawn_async(Vte.PtyFlags.DEFAULT, None, ["/bin/bash", "--norc"], ["PS1=$ "], GLib.SpawnFlags.DEFAULT, None, None, -1, None, None)
    show("Terminal", Gtk.ScrolledWindow(child=vte))


def namesakes() -> None:
    """Several elements of one name, of which one fits each request."""
    search = named(Gtk.Entry(), "Search")
    search.connect("changed", lambda _: log("Search=" + search.get_text()))
    letter = Gtk.TextView()
    text = letter.get_buffer()
    text.set_text("Dear Zoë 🙂,\n" + "filler\n" * 700 + "the cat and the dog")
    text.connect("changed", lambda _: log("end=" + text.props.text.splitlines()[-1]))
    warn = Gtk.Button(label="Warn")
    status = [Gtk.Label(label=f"Reading {i}: none") for i in range(40)]
    readings = Gtk.FlowBox(min_children_per_line=4)
    for label in status:
        readings.add(label)

    def on_warn(_: Gtk.Button) -> None:
        for i, label in enumerate(status):
            label.set_text(f"Reading {i}: out of range")
        Gtk.MessageDialog(transient_for=window, modal=True, title="Warning", text="The boiler is hot", buttons=Gtk.ButtonsType.OK).show()

    warn.connect("clicked", on_warn)
    window = show(
        "Namesakes", search, button("Search", "searched"), button("Send", "wrong", False), button("Send", "sent"),
        button("Copy", "first"), button("Copy", "second"), warn, readings, Gtk.ScrolledWindow(child=named(letter, "Letter")),
    )


def many() -> None:
    """Forty windows, which log each time that one is asked for its name."""

    class Accessible(Gtk.WindowAccessible):
        def do_get_name(self) -> str:
            log("asked")
            self.title = self.get_widget().get_title()  # the caller does not copy it
            return self.title

    class Window(Gtk.Window):
        pass

    Window.set_accessible_type(Accessible)
    for i in range(40):
        Window(title=f"Note {i}", child=Gtk.Label(label=f"note {i}.")).show_all()


def own_widgets() -> None:
    def draw(widget: Gtk.Widget, context: object) -> None:
        Gtk.render_layout(widget.get_style_context(), context, 20, 20, widget.create_pango_layout("Quarterly report"))

    icons = Gtk.Layout(can_focus=True, height_request=150)
    icons.connect_after("draw", draw)
    icons.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
    icons.connect("button-press-event", lambda *_: icons.grab_focus())
    toolbar, item = Gtk.Toolbar(), Gtk.ToolItem()
    item.add(named(Gtk.Entry(), "Formula"))
    toolbar.add(item)
    more = Gtk.Expander(label="More")
    more.add(button("Reset", "reset"))
    more.connect("notify::expanded", lambda *_: log(f"expanded={more.get_expanded()}"))
    header = Gtk.HeaderBar()
    header.add(named(Gtk.Entry(), "Page"))
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for child in (toolbar, named(Gtk.Entry(), "Plain"), icons, more):
        box.add(child)
    window = Gtk.Window(title="Own", default_width=500, child=box)
    window.set_titlebar(header)
    window.show_all()


globals()[sys.argv[2]]()
Gtk.main()
