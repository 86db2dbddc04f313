"""A window whose buttons take effect 200 ms late, and whose status bar holds a label of its own."""
import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def ask():
    dialog, answer = Gtk.Dialog(title="Question", transient_for=window, modal=True), Gtk.Entry()
    answer.connect("activate", lambda _: print("answer", answer.get_text(), flush=True))
    dialog.get_content_area().add(answer)
    keep = Gtk.Button(label="Keep", relief=Gtk.ReliefStyle.NONE, halign=Gtk.Align.START)
    keep.connect("clicked", lambda _: (answer.set_text("Keeping"), GLib.timeout_add(200, dialog.destroy)))
    dialog.get_content_area().add(keep)
    dialog.show_all()


def add_button(name, later, says=None):
    def clicked(_):
        if says:
            state.set_text(says)
        print(name, flush=True)
        GLib.timeout_add(200, later)

    button = Gtk.Button(label=name)
    button.connect("clicked", clicked)
    box.add(button)
    return button


window, box = Gtk.Window(title="Late", default_width=400), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
state, bar = Gtk.Label(label="Ready"), Gtk.Statusbar()
box.add(state)
add_button("Ask", ask)
add_button("Work", ask, "Working")
add_button("Unlock", lambda: locked.set_sensitive(True), "Unlocking")
locked = add_button("Locked", lambda: None)
locked.set_sensitive(False)
total = Gtk.Entry(placeholder_text="Sum")
total.connect("activate", lambda _: GLib.timeout_add(120, state.set_text, "Worked out"))
box.add(total)
bar.pack_end(Gtk.Label(label="Comparing folders"), False, False, 0)
box.add(bar)
window.add(box)
window.show_all()
Gtk.main()
