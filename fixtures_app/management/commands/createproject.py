from typing import Any

from django.core.management import BaseCommand, CommandParser
from django.db import connection

from fixtures_app.models import AuditEvent, Token
from fixtures_app.operations.errors import NotDoneError
from fixtures_app.operations.migrating import migrate
from fixtures_app.views.forms import NewProjectForm


class Command(BaseCommand):
    help = "Create a project, and print an upload token as the last line."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--default-branch", default="", help="default: what the first upload from CI says"
        )

    def handle(self, *_: Any, name: str, default_branch: str, **__: Any) -> None:
        migrate()
        form = NewProjectForm({"name": name})
        if not form.is_valid():
            raise NotDoneError(" ".join(map(str, form.errors["name"])))
        form.instance.default_branch = default_branch
        project = form.save()
        AuditEvent.log(project, None, "token", "created the upload token CI")
        self.stdout.write(f"Created {project.slug} in {connection.settings_dict['NAME']}.")
        self.stdout.write("Its upload token is shown only once:")
        self.stdout.write(Token.issue(project, "CI"))
