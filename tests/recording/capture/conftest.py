import pytest

from tests.support.model import Model


@pytest.fixture
def model():
    with Model() as running:
        yield running


@pytest.fixture
def capturing(repository, model):
    repository.write({"promptreview.toml": "capture = true\n", ".gitignore": "__pycache__\n"})
    repository.variables |= {"MODEL_URL": model.url}
    return repository
