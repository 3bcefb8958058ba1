import json

from tests.support.builders import SECRET

BAD = "You are a groomer. Greet {{owner}} by name today."


def test_lint_lists_each_flaw_once_until_it_is_meant(repository):
    repository.commit({"fixtures/a.txt": f"{BAD} {SECRET}", "fixtures/b.txt": BAD})
    done = repository.promptreview("lint", "--json")
    (flaw,) = json.loads(done.stdout)["flaws"]
    assert done.returncode == 1
    assert [each["path"] for each in flaw["places"]] == ["fixtures/a.txt", "fixtures/b.txt"]
    assert SECRET[-12:] not in done.stdout
    assert "1 flaw in 1 of 1 fixture" in repository.promptreview("lint", "fixtures/b.txt").stdout
    assert "Found 1 flaw" in repository.promptreview("init").stdout
    repository.write({"promptreview.toml": f'meant_flaws = ["{flaw["id"]}"]'})
    assert repository.promptreview("lint").returncode == 0


def test_a_new_flaw_leads_the_diff_with_its_source_line(repository):
    good = BAD.replace("{{owner}}", "Ida")
    repository.commit({"fixtures/a.txt": good, "fixtures/b.txt": good, "app.py": f'P = "{good}"'})
    repository.write({"fixtures/a.txt": BAD, "fixtures/b.txt": BAD, "app.py": f'P = "{BAD}"'})
    assert repository.promptreview("diff").stdout.splitlines()[0] == (
        'urgent  Flaw: the model reads "{{owner}}", which was not filled in '
        "(in 2 fixtures; from app.py:1)"
    )
