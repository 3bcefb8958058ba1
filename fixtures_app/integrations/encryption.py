"""Credentials at rest, encrypted with a key made from the server's secret key."""

import base64
import json
from typing import NamedTuple

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from fixtures_app.integrations.outbound import DeliveryError


class Credentials(NamedTuple):
    url: str
    secret: str


def _cipher() -> Fernet:
    # Both strings are part of the stored format.
    key = salted_hmac("promptreview.integrations", "vault", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def encrypt(url: str, secret: str) -> str:
    return _cipher().encrypt(json.dumps([url, secret]).encode()).decode()


def decrypt(encrypted: str) -> Credentials:
    try:
        return Credentials(*json.loads(_cipher().decrypt(encrypted)))
    except InvalidToken:
        raise DeliveryError(
            "its credentials were stored under another secret key; add the integration again"
        ) from None
