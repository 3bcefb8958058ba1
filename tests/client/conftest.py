import uuid

import pytest
import requests

from tests.support.server import review_link


def uploaded_run(repository, done):
    """The run whose link a command printed, as the API gives it."""
    variables = repository.variables
    return requests.get(
        f"{variables['PROMPTREVIEW_URL']}/api/v1/runs/{review_link(done).split('/')[-2]}",
        headers={"Authorization": f"Bearer {variables['PROMPTREVIEW_TOKEN']}"},
    ).json()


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
