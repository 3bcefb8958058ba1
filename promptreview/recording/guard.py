"""Replay never asks a model: it would cost money twice a fixture, and pin the answer."""

from contextlib import AbstractContextManager
from urllib.parse import urlsplit

from promptreview.recording.capture.clients import Sent, listening
from promptreview.recording.capture.model_requests import model_request
from promptreview.recording.stopping import Stopper


def without_models(stopper: Stopper) -> AbstractContextManager[None]:
    def check(sent: Sent) -> None:
        if model_request(sent):
            # Only the host, since the rest of an address may hold a key.
            host = urlsplit(sent.url).hostname
            stopper.stop(
                f"stopped: the builder sends a request to a model at {host}, "
                "which replay never does. Put that call inside promptreview.given(name, function) "
                "and record again, or pin the request with `capture = true` in place of @record"
            )

    return listening(check)
