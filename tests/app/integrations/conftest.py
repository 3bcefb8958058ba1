import pytest

from tests.support.forges import GitHub, GitLab
from tests.support.outbox import connect


@pytest.fixture(autouse=True)
def allow_loopback(settings):
    settings.OUTBOUND_ALLOW = ["127.0.0.1"]


@pytest.fixture(params=[GitHub, GitLab])
def forge(request, ci):
    with request.param() as running:
        running.connect = lambda: connect(ci.project, running.kind, running.url + running.api)
        yield running
