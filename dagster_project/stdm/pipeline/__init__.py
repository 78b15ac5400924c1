"""The stages of a run, and the commands that report on a home or erase from it."""
