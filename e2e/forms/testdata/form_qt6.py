"""A Qt 6 dialog. Each change is a line of the file argv[1]."""

import sys

from PyQt6 import QtWidgets as Q
from PyQt6.QtCore import QDate, QDateTime, QTime


def log(line: str) -> None:
    with open(sys.argv[1], "a", encoding="utf-8") as file:
        print(line, file=file)


class Stuck(Q.QComboBox):
    """A drop-down whose list never opens, so that Return would confirm the dialog."""

    def showPopup(self) -> None:
        pass


def combo(name: str, box: Q.QComboBox, options: list[str]) -> Q.QComboBox:
    box.addItems(options)
    box.currentTextChanged.connect(lambda text: log(f"{name}={text}"))
    form.addRow(name, box)
    return box


def date(name: str, edit: Q.QDateTimeEdit, shown: str, logged: str) -> Q.QDateTimeEdit:
    if shown:
        edit.setDisplayFormat(shown)
    edit.dateTimeChanged.connect(lambda value: log(f"{name}={value.toString(logged)}"))
    form.addRow(name, edit)
    return edit


app = Q.QApplication([])
dialog = Q.QDialog(windowTitle="Member")
form = Q.QFormLayout(dialog)

name = Q.QLineEdit()
name.textEdited.connect(lambda text: log("Name=" + text))
name.selectionChanged.connect(lambda: log("selected=" + name.selectedText()))
form.addRow("Name", name)
combo("Colour", Q.QComboBox(), ["Red", "Green", "Blue"])
gaps = combo("Plan", Q.QComboBox(), ["Free", "Retired", "Team", "Company"])
gaps.model().item(1).setEnabled(False)
gaps.insertSeparator(2)
combo("Town", Q.QComboBox(), [f"Town {i}" for i in range(90)])
combo("Stuck", Stuck(), ["One", "Two"])

date("Born", Q.QDateEdit(QDate(2020, 1, 1)), "", "yyyy-MM-dd").setCalendarPopup(True)
date("Joined", Q.QDateEdit(QDate(2020, 2, 2)), "dd.MM.yyyy", "yyyy-MM-dd")
date("Paid", Q.QDateEdit(QDate(2020, 1, 31)), "MM/dd/yyyy", "yyyy-MM-dd")
date("Short", Q.QDateEdit(QDate(2001, 1, 1)), "M/d/yy", "yyyy-MM-dd")
date("Due", Q.QDateEdit(QDate(2020, 3, 3)), "d MMMM yyyy", "yyyy-MM-dd").setMaximumDate(QDate(2030, 1, 1))
date("Alarm", Q.QTimeEdit(QTime(1, 1)), "h:mm AP", "HH:mm")
date("Meeting", Q.QDateTimeEdit(QDateTime(2020, 1, 1, 0, 0)), "yyyy-MM-dd HH:mm", "yyyy-MM-ddTHH:mm")

age = Q.QSpinBox(suffix=" years")
age.valueChanged.connect(lambda value: log(f"Age={value}"))
form.addRow("Age", age)
agree = Q.QCheckBox("Agree")
agree.toggled.connect(lambda on: log(f"Agree={on}"))
form.addRow(agree)
notes = Q.QTextEdit()
notes.setPlainText("one 🙂 two\nthree two")
notes.textChanged.connect(lambda: log(f"Notes={notes.toPlainText()!r}"))
form.addRow("Notes", notes)
table = Q.QTableWidget(2, 2)
table.setHorizontalHeaderLabels(["Item", "Price"])
table.setItem(0, 0, Q.QTableWidgetItem("Tea"))
form.addRow("Prices", table)

buttons = Q.QDialogButtonBox(Q.QDialogButtonBox.StandardButton.Ok)
buttons.accepted.connect(lambda: log("confirmed"))
form.addRow(buttons)
dialog.show()
app.exec()
