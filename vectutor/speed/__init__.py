"""How fast a program is: an estimate of its cycles, and its time on this CPU."""
