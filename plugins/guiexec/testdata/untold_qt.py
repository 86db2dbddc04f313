"""A window with widgets of which Qt tells little. It prints what it takes."""
from PyQt6 import QtCore, QtWidgets


def say(*words):
    print(*words, flush=True)


app = QtWidgets.QApplication(["untold"])
window = QtWidgets.QWidget(windowTitle="Untold", minimumWidth=300)
form = QtWidgets.QFormLayout(window)

add, menu = QtWidgets.QPushButton("Add"), QtWidgets.QMenu()
for name in ("New Entry", "Import"):
    menu.addAction(name)
menu.triggered.connect(lambda action: say(action.text()))
add.clicked.connect(lambda: menu.popup(add.mapToGlobal(add.rect().bottomLeft())))
form.addRow(add)

group = QtWidgets.QGroupBox("Subfolder", checkable=True)
QtWidgets.QVBoxLayout(group).addWidget(QtWidgets.QLineEdit(minimumHeight=60))
group.toggled.connect(lambda on: say("subfolder", on))
form.addRow(group)

display = QtWidgets.QFrame(accessibleName="4.5", focusPolicy=QtCore.Qt.FocusPolicy.StrongFocus, minimumHeight=30)
clear = QtWidgets.QPushButton("Clear", shortcut="F5")
clear.clicked.connect(lambda: display.setAccessibleName("zero"))
form.addRow(clear, display)
form.addRow("&Binding", QtWidgets.QComboBox())
baskets, notes = QtWidgets.QListWidget(maximumHeight=40), QtWidgets.QGraphicsView(maximumHeight=40)
baskets.addItem("Shopping")
baskets.itemClicked.connect(lambda _: notes.setFocus())
form.addRow(baskets, notes)

albums = QtWidgets.QTreeWidget(maximumHeight=60)
albums.setHeaderLabels(["Album", "Hidden year"])
albums.addTopLevelItem(QtWidgets.QTreeWidgetItem(["Blue Train", "1958"]))
albums.hideColumn(1)
editor, mode = QtWidgets.QLineEdit(accessibleName="Editor"), QtWidgets.QPushButton("Mode")
mode.setFocusProxy(editor)
form.addRow(albums)
form.addRow(mode, editor)

export = QtWidgets.QPushButton("Export")
own = QtWidgets.QFileDialog.Option.DontUseNativeDialog
export.clicked.connect(lambda: say("export", QtWidgets.QFileDialog.getSaveFileName(window, directory="/usr", options=own)[0]))
form.addRow(export)
window.show()
app.exec()
