"""A dialog opens between the press and the release of a click in a drop-down's list. It prints what is clicked."""
import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk  # noqa: E402


def interrupt(*_):
    dismiss = Gtk.Button(label="Dismiss")
    notice = Gtk.Window(title="Notice", modal=True, transient_for=window, child=dismiss)
    dismiss.connect("clicked", lambda _: notice.destroy())
    notice.present()


Gtk.init()
size, add = Gtk.DropDown.new_from_strings(["Small", "Large"]), Gtk.Button(label="Add")
add.connect("clicked", lambda _: print("Add", flush=True))
press = Gtk.GestureClick(propagation_phase=Gtk.PropagationPhase.BUBBLE)
press.connect("pressed", interrupt)
size.get_last_child().add_controller(press)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for widget in (Gtk.Label(label="Size", mnemonic_widget=size), size, Gtk.Label(height_request=300), add):
    column.append(widget)
window = Gtk.Window(title="Order", child=column, default_width=400)
window.present()
GLib.MainLoop().run()
