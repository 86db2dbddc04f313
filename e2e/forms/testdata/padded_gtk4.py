"""A GTK 4 window whose containers have wide, uneven padding. Each event is a line of the file argv[1]."""

import sys

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib, Gtk

STYLE = """
.page { padding: 37px 3px 5px 61px; }
.keys { padding: 45px 0 0 50px; }
.keys button { padding: 2px; min-width: 30px; }
.tools { padding: 9px 40px; border: 1px solid gray; border-radius: 9px; }
.blank { padding: 30px 0 0 90px; }
.blank button { background: none; border: none; box-shadow: none; }
"""


def log(line: str) -> None:
    with open(sys.argv[1], "a", encoding="utf-8") as file:
        print(line, file=file)


def button(name: str, drawn: bool = True) -> Gtk.Button:
    made = Gtk.Button(label=name) if drawn else Gtk.Button(tooltip_text=name)
    made.connect("clicked", lambda _: log(name))
    right = Gtk.GestureClick(button=3)
    right.connect("pressed", lambda *_: log("right " + name))
    made.add_controller(right)
    return made


def box(orientation: Gtk.Orientation, style: str, children: list[Gtk.Widget]) -> Gtk.Box:
    made = Gtk.Box(orientation=orientation, css_classes=[style])
    for child in children:
        made.append(child)
    return made


def entry(name: str) -> Gtk.Widget:
    field = Gtk.Entry()
    field.connect("activate", lambda _: log(f"{name}={field.get_text()}"))
    label = Gtk.Label(label="_" + name, use_underline=True, mnemonic_widget=field)
    return box(Gtk.Orientation.HORIZONTAL, "field", [label, field])


def keys() -> Gtk.Widget:
    grid = Gtk.Grid(css_classes=["keys"])
    for i in range(9):
        grid.attach(button(f"K{i + 1}"), i % 3, i // 3, 1, 1)
    return grid


def rows() -> Gtk.Widget:
    listed = Gtk.ListBox()
    for i in range(40):
        listed.append(Gtk.Label(label=f"Row {i}", xalign=0))
    listed.connect("row-activated", lambda _, row: log(row.get_child().get_label()))
    return Gtk.ScrolledWindow(child=listed, vexpand=True, min_content_height=120)


def size() -> Gtk.Widget:
    choice = Gtk.DropDown.new_from_strings(["Small", "Medium", "Large"])
    choice.connect("notify::selected", lambda *_: log("Size=" + choice.get_selected_item().get_string()))
    return box(Gtk.Orientation.HORIZONTAL, "field", [Gtk.Label(label="Size"), choice])


def menu(window: Gtk.ApplicationWindow) -> Gtk.Widget:
    model = Gio.Menu()
    for name in ["Cut", "Copy", "Paste"]:
        action = Gio.SimpleAction(name=name)
        action.connect("activate", lambda chosen, _: log(chosen.get_name()))
        window.add_action(action)
        model.append(name, "win." + name)
    return Gtk.MenuButton(label="Edit", menu_model=model)


Gtk.init()
window = Gtk.ApplicationWindow(title="Padded", default_width=640, default_height=640)
style = Gtk.CssProvider()
if Gtk.get_minor_version() >= 12:
    style.load_from_string(STYLE)
else:
    style.load_from_data(STYLE.encode())
Gtk.StyleContext.add_provider_for_display(window.get_display(), style, Gtk.STYLE_PROVIDER_PRIORITY_APPLICATION)
agree = Gtk.CheckButton(label="Agree")
agree.connect("toggled", lambda _: log(f"Agree={agree.get_active()}"))
across = Gtk.Orientation.HORIZONTAL
tools = box(across, "tools", [button("Keep"), button("Drop"), agree, size(), menu(window)])
blank = box(across, "blank", [button("Unseen 1", False), button("Unseen 2", False)])
window.set_child(box(Gtk.Orientation.VERTICAL, "page", [tools, entry("Name"), entry("City"), keys(), blank, rows()]))
window.present()
GLib.MainLoop().run()
