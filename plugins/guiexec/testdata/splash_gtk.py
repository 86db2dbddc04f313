"""A program whose first window answers nothing, and then gives way to its real one."""
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def load():
    time.sleep(1)
    splash.destroy()
    GLib.timeout_add(300, Gtk.Window(title="Ledger").show)


splash = Gtk.Window(title="Loading")
splash.show()
splash.get_display().sync()
GLib.idle_add(load, priority=GLib.PRIORITY_HIGH)
Gtk.main()
