"""The `promptreview` command as the tests' servers run it: the same work, in less time."""

import gc
import sys
import threading

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from promptreview.cli import main
from tests.support.warm_python import with_a_large_stack

if __name__ == "__main__":
    gc.set_threshold(50_000)
    PBKDF2PasswordHasher.iterations = 1000
    run = threading.Thread.run
    threading.Thread.run = lambda thread: with_a_large_stack(run, thread)
    sys.exit(main())
