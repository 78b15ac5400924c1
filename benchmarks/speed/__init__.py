"""Times stdm beside the barest way to do the same work, in one run. `make bench` runs it."""
