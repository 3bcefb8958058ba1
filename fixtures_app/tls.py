"""Which certificates the server trusts when it calls others, and why one was refused."""

import ssl

from django.conf import settings


def context() -> ssl.SSLContext:
    """The system's authorities, and the operator's own."""
    trusted = ssl.create_default_context()
    if settings.CA_FILE:
        try:
            trusted.load_verify_locations(settings.CA_FILE)
        except OSError as error:
            problem = f"cannot load PROMPTREVIEW_CA_FILE: {error.strerror}"
            raise ssl.SSLError(error.errno, problem) from None
    return trusted


# OpenSSL's codes for a chain that ends at no trusted authority.
_UNKNOWN_AUTHORITY = (2, 18, 19, 20, 21)


def failure_in(error: BaseException) -> str:
    """The TLS failure that an HTTP library has wrapped, or "" if it is something else."""
    found: BaseException | None = error
    while found is not None and not isinstance(found, ssl.SSLError):
        wrapped = (each for each in found.args if isinstance(each, BaseException))
        found = next(wrapped, found.__cause__ or found.__context__)
    if found is None:
        return ""
    if not isinstance(found, ssl.SSLCertVerificationError):
        return f"TLS failed: {found.strerror or found}"
    cause = f"its certificate was refused: {found.verify_message.rstrip('.')}"
    if found.verify_code in _UNKNOWN_AUTHORITY:
        return f"{cause}; the operator can trust a private CA with PROMPTREVIEW_CA_FILE"
    return cause
