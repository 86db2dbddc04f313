"""The campaign's form in Qt."""

from PyQt6 import QtCore, QtWidgets
from witness import ITEMS, SIZES, Witness


def button(name):
    made = QtWidgets.QPushButton(name, enabled=name != "Locked")
    made.clicked.connect(lambda: witness.clicked(name))
    return made


def state():
    return {
        **{name: field.text() for name, field in entries.items()},
        **{name: box.isChecked() for name, box in boxes.items()},
        "Notes": notes.toPlainText(),
        "Size": size.currentText(),
        "Count": count.value(),
    }


app = QtWidgets.QApplication(["order"])
window, items = QtWidgets.QWidget(windowTitle="Order"), QtWidgets.QWidget()
notice = QtWidgets.QDialog(window, windowTitle="Notice", modal=True)
QtWidgets.QVBoxLayout(notice).addWidget(QtWidgets.QPushButton("Dismiss"))
witness = Witness(state, notice.setVisible)
entries = {name: QtWidgets.QLineEdit() for name in ("Name", "City")}
boxes = {name: QtWidgets.QCheckBox(name) for name in ("Gift", "Express")}
notes, size, count = QtWidgets.QPlainTextEdit(), QtWidgets.QComboBox(), QtWidgets.QSpinBox(maximum=100)
size.addItems(SIZES)

form, column, scroller = QtWidgets.QFormLayout(), QtWidgets.QVBoxLayout(items), QtWidgets.QScrollArea()
for name, field in {**entries, "Notes": notes, "Size": size, "Count": count}.items():
    form.addRow(name, field)
for widget in [*boxes.values(), *map(button, ("Add", "Remove", "Locked"))]:
    form.addRow(widget)
for name in ITEMS:
    column.addWidget(button(name))
scroller.setWidget(items)
sides = QtWidgets.QHBoxLayout(window)
sides.addLayout(form)
sides.addWidget(scroller)
window.show()
timer = QtCore.QTimer(interval=20, timeout=witness.poll)
timer.start()
app.exec()
