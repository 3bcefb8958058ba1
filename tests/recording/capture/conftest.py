import pytest


@pytest.fixture
def capturing(repository, model):
    repository.write({"promptreview.toml": "capture = true\n", ".gitignore": "__pycache__\n"})
    repository.variables |= {"MODEL_URL": model.url}
    return repository
