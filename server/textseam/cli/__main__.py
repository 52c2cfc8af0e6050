import sys

from textseam.cli import main

sys.exit(main())
