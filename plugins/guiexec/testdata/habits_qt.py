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
payee = QtWidgets.QLineEdit(accessibleName="Payee")
payee.editingFinished.connect(lambda: say("payee", payee.text()))
column = QtWidgets.QVBoxLayout(centre)
for widget in (payee, QtWidgets.QPushButton("Add"), files, places):
    column.addWidget(widget)
window.setCentralWidget(centre)
window.addToolBar("Pages").addWidget(QtWidgets.QSpinBox(accessibleName="Page", suffix=" / 9"))

docks = [QtWidgets.QDockWidget(title) for title in ("Behind", "In front")]
for dock in docks:
    dock.setWidget(QtWidgets.QLabel("Text " + dock.windowTitle().lower()))
    window.addDockWidget(QtCore.Qt.DockWidgetArea.RightDockWidgetArea, dock)
window.tabifyDockWidget(*docks)
window.show()
app.exec()
