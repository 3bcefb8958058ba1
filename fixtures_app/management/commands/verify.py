from typing import Any

from django.core.management import BaseCommand, CommandError

from fixtures_app.models import Blob, Project
from fixtures_app.operations.migrating import require_database
from fixtures_app.operations.verifying import faults_in
from promptreview.wording import count


class Command(BaseCommand):
    help = "Hash all stored content again, and check that nothing which is referred to is missing."

    def handle(self, *_: Any, **__: Any) -> None:
        require_database()
        faults = [
            f"{project.slug}: {fault}"
            for project in Project.objects.all()
            for fault in faults_in(project)
        ]
        if faults:
            raise CommandError("\n".join(faults))
        self.stdout.write(f"{count(Blob.objects.filter(erased=False).count(), 'blob')} intact.")
