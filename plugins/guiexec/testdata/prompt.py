"""Takes every key without having the focus, as a keyring's prompt does, and prints them to standard error."""
import sys

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402


def grab(*_):
    seat = window.get_display().get_default_seat()
    print(seat.grab(window.get_window(), Gdk.SeatCapabilities.KEYBOARD, False, None, None, None, None), flush=True)


window = Gtk.Window(type=Gtk.WindowType.POPUP, title="Unlock")
window.move(900, 500)
window.connect("map-event", grab)
window.connect("key-press-event", lambda _, event: print("key", Gdk.keyval_name(event.keyval), file=sys.stderr, flush=True))
window.show_all()
Gtk.main()
