# Prints how long each key was down, by the X server's clock.
bind . <KeyPress> {set down(%K) %t}
bind . <KeyRelease> {puts "%K [expr {%t - $down(%K)}]"; flush stdout}
