"""The rows of 0.1 get the facts that later versions store."""

from django.test import Client

from fixtures_app.content import store
from fixtures_app.models import ChangeSet, Delivery, Part, Project, Run, User
from fixtures_app.summaries.drift import checked_by
from tests.upgrade.write_release_data import RELEASES


def test_jobs_causes_and_checked_cassettes_are_filled_in_and_pages_open_at_once(new_server):
    server, client = new_server(copy_of=None), Client(SERVER_NAME="localhost")
    server.manage("restore", RELEASES / "a56d2b7/backup.jsonl.gz")
    with server.orm():
        project, night = Project.objects.get(), Run.objects.nights().get()
        assert {tuple(job) for part in Part.objects.all() for job in part.jobs} == {
            ("", 1, 1, 0, 1)
        }
        assert [each.cause for each in Delivery.objects.exclude(error="")] == [
            "the last attempt failed"
        ] * 2
        assert checked_by(project, night) == {*store.get_json(project, night.report)["rerecorded"]}
        assert len(checked_by(project, night)) == 13

        # No background loop has run, so these show what 0.1 stored.
        client.force_login(User.objects.get())
        pages = [f"/p/shop/{each}" for each in ("", "runs/", "drift/", "drift/?by=finding")]
        for run in Run.objects.exclude(own=None):
            url = run.get_absolute_url()
            pages += [f"{url}?tab={tab}" for tab in ("edits", "fixtures", "lanes")]
            pages.append(f"{url}edits/{run.own.cards.first().pk}/")
            pages.append(f"{url}changes/{run.own.changes.first().pk}/")
        assert {client.get(page).status_code for page in pages} == {200}
        assert all(each.is_outdated for each in ChangeSet.objects.all())
