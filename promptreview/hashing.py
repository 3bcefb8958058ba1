"""Hashes of contents and of JSON values."""

import hashlib
import json

SHA1_LENGTH = 40


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def git_oid(data: bytes, algorithm: str = "sha1") -> str:
    """The id that git gives a file with these bytes."""
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def has_git_oid(data: bytes, oid: str) -> bool:
    """A repository uses SHA-1 or SHA-256, which the length of its ids gives away."""
    return git_oid(data, "sha1" if len(oid) == SHA1_LENGTH else "sha256") == oid


def fingerprint(*values: object) -> str:
    """A hash of JSON values that does not depend on key order."""
    return sha256(json.dumps(values, sort_keys=True, default=repr).encode())
