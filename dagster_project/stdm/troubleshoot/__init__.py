"""From a number to its cause. Everything here only reads."""
