# The campaign's form in Tk, which has no accessibility tree. It answers as witness.py does.
wm title . Order
set folder [lindex $argv 0]
array set state {pending false Gift false Express false}
foreach name {Name City} {
    grid [ttk::label .l$name -text $name] [ttk::entry .e$name -width 50 -textvariable state($name)] -padx 8 -pady 6 -sticky w
}
foreach name {Gift Express} {
    grid x [ttk::checkbutton .c$name -text $name -variable state($name) -onvalue true -offvalue false] -pady 6 -sticky w
}
foreach name {Add Remove} {
    grid x [ttk::button .b$name -text $name -command [list incr state($name)]] -pady 6 -sticky w
}

proc disturb {op length} {
    if {$op eq "freeze"} {
        after $length
    } else {
        wm title [toplevel .notice] Notice
        wm transient .notice .
        pack [ttk::button .notice.dismiss -text Dismiss]
        tkwait visibility .notice
        grab .notice
        focus .notice.dismiss
    }
    set ::state(pending) false
}

set answered ""
proc poll {} {
    after 20 poll
    set in [open $::folder/request]
    lassign [read $in] number op delay length
    close $in
    if {$number eq $::answered} return
    set ::answered $number
    if {$op eq "dismiss"} {
        destroy .notice
        focus -force .
    } elseif {$op ne "state"} {
        set ::state(pending) true
        after $delay [list disturb $op $length]
    }
    set out [open $::folder/reply.new w]
    fconfigure $out -encoding utf-8
    puts -nonewline $out $number
    foreach {name value} [array get ::state] {puts -nonewline $out "\n$name=$value"}
    close $out
    file rename -force $::folder/reply.new $::folder/reply
}
poll
