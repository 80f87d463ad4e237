"""`python app.py ARGS` is `aizu serve ARGS`."""

import sys

from ui.cli import app

if __name__ == "__main__":
    app(["serve", *sys.argv[1:]], prog_name="aizu")
