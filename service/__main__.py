"""`python -m service` is the `parzen` command."""

from service.cli import main

main(prog_name="parzen")
