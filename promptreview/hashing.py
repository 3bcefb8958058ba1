"""Hashes of contents and of JSON values."""

import hashlib
import json


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def git_oid(data: bytes) -> str:
    """The id that git gives a file with these bytes."""
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def fingerprint(*values: object) -> str:
    """A hash of JSON values that does not depend on key order."""
    return sha256(json.dumps(values, sort_keys=True, default=repr).encode())
