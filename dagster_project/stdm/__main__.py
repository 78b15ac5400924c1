"""`python -m stdm` is the `stdm` command."""

from stdm.cli import main

main()
