import uuid

import pytest

from tests.support.server import review_link


@pytest.fixture
def session(server):
    return server.admin()


@pytest.fixture
def connected(repository, server):
    """A repository whose CI uploads to a project of its own."""
    repository.variables = server.create_project(uuid.uuid4().hex) | {"CI": "true"}
    return repository


@pytest.fixture
def accept(connected, session):
    def commit_as_baseline(files=None):
        connected.commit(files)
        session.accept_baseline(review_link(connected.promptreview("upload")))
        connected.git("switch", "--quiet", "--create", "topic")
        return connected

    return commit_as_baseline
