import logging
import re

_INVITATION = re.compile(r"/join/[^/\s]+")


class WithoutSecrets(logging.Filter):
    """An invitation link is a credential, and the only one that travels in a path."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _INVITATION.sub("/join/…", record.getMessage()), ()
        return True
