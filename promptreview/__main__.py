import sys

from promptreview.cli import main

sys.exit(main())
