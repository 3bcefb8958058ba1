#!/usr/bin/env python
"""Django's command line, keeping its data in this checkout's `.data/`."""

import os
import sys
from pathlib import Path

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "promptreview.site.settings")
    os.environ.setdefault("PROMPTREVIEW_DATA", str(Path(__file__).resolve().parent / ".data"))
    execute_from_command_line(sys.argv)
