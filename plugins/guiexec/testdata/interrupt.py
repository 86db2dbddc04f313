"""An editor that is interrupted at its tenth character, by a dialog or by a popup of another program."""
import subprocess
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402


def ask():
    dialog = Gtk.Dialog(title="Update", transient_for=window, modal=True)
    dialog.add_button("Install", 1).grab_default()
    dialog.connect("response", lambda *_: print("answered", flush=True))
    dialog.show_all()


def grab():
    prompt = subprocess.Popen([sys.executable, sys.argv[1]], stdout=subprocess.PIPE)
    prompt.stdout.readline()


def changed(buffer):
    if buffer.get_char_count() == 10:
        (grab if len(sys.argv) > 1 else ask)()


window, notes = Gtk.Window(title="Editor", default_width=400, default_height=200), Gtk.TextView()
notes.get_accessible().set_name("Notes")
notes.get_buffer().connect("changed", changed)
window.add(notes)
window.show_all()
Gtk.main()
