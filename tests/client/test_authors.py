from promptreview.client.authors import authors
from promptreview.client.ci import Context
from promptreview.client.git import Git


def test_the_authors_are_the_pull_requests_and_those_of_the_branchs_commits(repository):
    repository.commit()
    repository.git("switch", "--quiet", "--create", "topic")
    for author in ("Bea <bea@example.com>", "O <7+octo@users.noreply.github.com>"):
        repository.git("commit", "--allow-empty", "--message=x", f"--author={author}")
    opener = {"names": ["opener"], "id": "github:1"}
    context = Context("c", event="pull_request", target_branch="main", authors=(opener,))
    assert authors(Git(repository.root), context, "main") == [
        opener,
        {"names": ["octo", "7+octo@users.noreply.github.com", "O"], "id": "github:7"},
        {"names": ["bea@example.com", "Bea"]},
    ]
