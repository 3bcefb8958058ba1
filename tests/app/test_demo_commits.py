from fixtures_app.content import store
from fixtures_app.demo.commits import load_commits, read_history
from fixtures_app.models import Change, Project, User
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


def test_the_demos_history_lays_each_sentence_at_the_commit_that_git_does(repository, client, db):
    said = ["Be brief.", "Never refund.", "Say sorry."]
    for size in (1, 2, 3):
        repository.commit({"cassettes/a.yaml": asking(chat("Hi", system=" ".join(said[:size])))})
        repository.commit({"README.md": str(size)})
    load_commits(read_history(repository.root), print)
    client.force_login(User.objects.create(username="visitor", is_superuser=True))
    page = f"/p/{Project.objects.get(name='History of main').slug}/prompts/"
    for sentence in said:
        ((hit, _),) = client.get(page, {"q": sentence}).context["hits"]
        commit = repository.git("log", "--format=%H", "-S", sentence).strip()
        assert hit.blame.came.run.commits == commit[:8]
