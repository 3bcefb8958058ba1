from fixtures_app.content import store
from fixtures_app.demo.commits import load_commits, read_history
from fixtures_app.models import Change, Project
from promptreview.hashing import sha256
from tests.support.builders import SECRET, asking, chat


def test_the_demo_withholds_a_file_with_a_secret_in_a_commit_and_in_its_parent(db, repository):
    clean, first, second = (asking(chat(text)) for text in ("Hi", SECRET, f"Use {SECRET}"))
    repository.commit({"cassettes/a.yaml": first, "cassettes/b.yaml": clean})
    repository.commit({"cassettes/a.yaml": second})
    load_commits(read_history(repository.root), print)
    names = [sha256(text.encode()) for text in (clean, first, second)]
    for project in Project.objects.all():
        assert set(store.present(project, set(names))) == {names[0]}
    withheld = Change.objects.filter(unavailable=True)
    assert {change.new_content for change in withheld} == set(names[1:])
    newest = Project.objects.get(name__startswith="1.").runs.latest("pk")
    assert [change.path for change in newest.own.changes.all()] == ["cassettes/a.yaml"]
