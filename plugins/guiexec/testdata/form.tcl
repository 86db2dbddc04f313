# A Tk form, which has no accessibility tree. It prints what is done to it.
wm title . "Order"
wm geometry . 460x380+100+100
menu .bar
.bar add cascade -label File -menu [menu .bar.file -tearoff 0]
.bar add cascade -label Help -menu [menu .bar.help -tearoff 0]
.bar.file add command -label "Save As..." -command {puts "save as"}
.bar.file add cascade -label Export -menu [menu .bar.file.export -tearoff 0]
.bar.file.export add command -label "Plain text" -command {puts "export"}
. configure -menu .bar

grid [ttk::label .l1 -text "Customer:"] [ttk::entry .customer] -padx 6 -pady 4 -sticky w
grid [label .l2 -text "Town"] [entry .town] -padx 6 -pady 4 -sticky w
grid [ttk::label .l3 -text "Size"] [ttk::combobox .size -values {Small Large} -state readonly] -padx 6 -pady 4 -sticky w
grid [ttk::label .l4 -text "Remarks"] [text .remarks -width 30 -height 4] -padx 6 -pady 4 -sticky nw
grid x [checkbutton .gift -text "Gift wrap" -variable gift] -sticky w
grid [ttk::label .row -text "Order 17"] [ttk::button .delete -text Delete -command {puts "delete [.row cget -text]"}] -pady 4 -sticky w
grid [ttk::button .next -text Next -command {.row configure -text "Order 42"}] [ttk::button .send -text Send -command send_order] -pady 4 -sticky w
grid [ttk::label .status -text "Nothing sent yet"] - -sticky w
.customer insert 0 old
.town insert 0 old

proc send_order {} {
    puts "[.customer get]/[.town get]/[.remarks get 1.0 end-1c]/$::gift"
    after 300 {.status configure -text "Thank you"}
}
fconfigure stdout -encoding utf-8 -buffering line
