"""A window with habits of real Qt programs. It prints what it takes."""
from PyQt6 import QtCore, QtWidgets


def say(*words):
    print(*words, flush=True)


app = QtWidgets.QApplication(["habits"])
window, centre = QtWidgets.QMainWindow(windowTitle="Habits"), QtWidgets.QWidget()
files, places = QtWidgets.QListWidget(), QtWidgets.QTreeWidget(columnCount=2)
files.addItems(f"file {n}" for n in range(300))
files.itemClicked.connect(lambda item: say(item.text()))
places.addTopLevelItems(QtWidgets.QTreeWidgetItem([f"place {n}", "folder"]) for n in range(60))
places.itemClicked.connect(lambda item: say(item.text(0)))
icons = QtWidgets.QListWidget(minimumHeight=240, maximumHeight=240, verticalScrollMode=QtWidgets.QListView.ScrollMode.ScrollPerPixel)
icons.setStyleSheet("QListWidget::item { height: 100px }")
icons.addItems(f"icon {n}" for n in range(9))
icons.setAutoScroll(False)
icons.verticalScrollBar().setSingleStep(10)
icons.itemClicked.connect(lambda item: say(item.text(), "whole" if icons.visualItemRect(item).bottom() < 240 else "cut"))
payee = QtWidgets.QLineEdit(accessibleName="Payee")
payee.editingFinished.connect(lambda: say("payee", payee.text()))
column = QtWidgets.QVBoxLayout(centre)
for widget in (payee, QtWidgets.QPushButton("Add"), files, places, icons):
    column.addWidget(widget)
window.setCentralWidget(centre)
bar = window.addToolBar("Pages")
bar.addWidget(QtWidgets.QSpinBox(accessibleName="Page", suffix=" / 9"))
lock = QtWidgets.QToolButton(text="Read-write", checkable=True)
lock.toggled.connect(lambda locked: lock.setText("Read-only" if locked else "Read-write"))
bar.addWidget(lock)

docks = [QtWidgets.QDockWidget(title) for title in ("Behind", "In front")]
for dock in docks:
    dock.setWidget(QtWidgets.QLabel("Text " + dock.windowTitle().lower()))
    window.addDockWidget(QtCore.Qt.DockWidgetArea.RightDockWidgetArea, dock)
window.tabifyDockWidget(*docks)
window.show()
app.exec()
