"""A copy of a project's history. Putting it back takes a twentieth of the time to make it."""

from django.apps import apps
from django.db import connection

from fixtures_app.models import Project
from fixtures_app.models.fields import insert


def _rows_of(model):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {model._meta.db_table}")
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


class CopiedRows:
    """What `work` adds to tables that were empty. It is all about one project and one user."""

    def __init__(self, project, work):
        models = apps.get_app_config("fixtures_app").get_models(include_auto_created=True)
        empty = [model for model in models if not _rows_of(model)]
        work()
        self._tables = {model: rows for model in empty if (rows := _rows_of(model))}
        self._project = Project.objects.values("head", "baseline", "has_baseline").get(
            pk=project.pk
        )

    def put_back(self, project, user):
        owners = {"project_id": project.pk, "user_id": user.pk}
        for model, rows in self._tables.items():
            values = ([owners.get(name, value) for name, value in row.items()] for row in rows)
            insert(model, list(rows[0]), values)
        Project.objects.filter(pk=project.pk).update(**self._project)
        project.refresh_from_db()
