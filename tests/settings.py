"""The real settings, with a throw-away data folder and a fast password hash."""

import atexit
import os
import shutil
import tempfile

_folder = os.environ["PROMPTREVIEW_DATA"] = tempfile.mkdtemp(prefix="promptreview-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from promptreview.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
# The server keeps no statements, to save memory. With small data that only costs time.
if "cached_statements" in (_options := DATABASES["default"].get("OPTIONS", {})):  # noqa: F405
    _options["cached_statements"] = 2000
