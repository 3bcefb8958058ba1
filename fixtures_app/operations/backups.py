"""One file that holds the whole database, whichever kind it is.

The file is gzipped JSON Lines: a header that names the migrations, each table's rows, and a
last line that proves that nothing was cut off. It is restored into the schema that it was made
from and then migrated, so every later version can read it.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Min

from fixtures_app.models import Project, User
from fixtures_app.operations.errors import NotDoneError
from fixtures_app.operations.migrating import holds_data, require_database
from promptreview.user_files import RefusedError, change_file

_FORMAT = 1
_APPS = ("fixtures_app", "account", "socialaccount")
_ROWS_AT_ONCE = 500
_BYTES_AT_ONCE = 8 * 1024 * 1024


def back_up(file: Path) -> tuple[int, Path | None]:
    """The number of rows, and the folder to which another database's backup was moved."""
    require_database(migrated=False)
    if file.is_dir() or not file.parent.is_dir():
        raise NotDoneError(f"cannot write {file}: name a file in a folder that exists")
    # It tells one database from another, and is the same after a restore.
    since = str(Project.objects.aggregate(first=Min("created_at"))["first"])
    rows = 0

    def write(draft: Path) -> None:
        nonlocal rows
        draft.touch(mode=0o600)
        with gzip.open(draft, "wt", compresslevel=1) as out, _snapshot():
            rows = _write_rows(out, since)

    # If a server loses its data and starts afresh, its nightly backup must spare the last good one.
    earlier = _header_of(file)
    keep_in = file.parent / "replaced" if earlier and earlier.get("since") != since else None
    try:
        change_file(
            file, write, expected=lambda old: bool(_header_of(old)), root=None, keep_in=keep_in
        )
    except RefusedError as refusal:
        raise NotDoneError(refusal) from None
    return rows, keep_in


def _write_rows(out: TextIO, since: str) -> int:
    applied, rows = sorted(MigrationRecorder(connection).applied_migrations()), 0
    header = {"promptreview_backup": _FORMAT, "since": since, "migrations": applied}
    print(json.dumps(header), file=out)
    for model in _stored_models():
        columns = [field.attname for field in model._meta.concrete_fields]
        print(json.dumps({"table": model._meta.label, "columns": columns}), file=out)
        chunk = 4 if "packed" in columns else _ROWS_AT_ONCE
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(chunk):
            print(json.dumps(row, default=_as_text), file=out)
            rows += 1
    print(json.dumps({"rows": rows}), file=out)
    return rows


def _header_of(file: Path) -> dict[str, Any] | None:
    """None unless it is a backup."""
    with suppress(NotDoneError):
        header = next(_lines(file), None) if file.is_file() else None
        if isinstance(header, dict) and "promptreview_backup" in header:
            return header
    return None


def restore(file: Path) -> int:
    rows = load(file)
    call_command("migrate", verbosity=0)
    return rows


def load(file: Path) -> int:
    """Leaves the database in the schema that the backup was made from."""
    if holds_data():
        raise NotDoneError("this database is in use. Restore into an empty database or data folder")
    lines = _lines(file)
    header = next(lines, None)
    if not isinstance(header, dict) or header.get("promptreview_backup") != _FORMAT:
        raise NotDoneError(f"{file} is not a backup that this version can read")
    executor = MigrationExecutor(connection)
    applied = [(app, name) for app, name in header["migrations"] if app in _APPS]
    if unknown := set(applied) - executor.loader.graph.nodes.keys():
        raise NotDoneError(
            f"the backup is from a newer version (it has {min(unknown)}); upgrade first"
        )
    targets = list(dict(applied).items())
    if set(applied) != {key for key in executor.loader.applied_migrations if key[0] in _APPS}:
        _drop_unused_tables()
        executor = MigrationExecutor(connection)
        executor.migrate(targets)
    schema = executor.loader.project_state(targets).apps
    with transaction.atomic():
        rows = _insert_rows(lines, schema)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(
                no_style(), schema.get_models(include_auto_created=True)
            ):
                cursor.execute(statement)
    return rows


def _stored_models() -> list[type[models.Model]]:
    """As the database has them, which is not as the code does until an upgrade has migrated."""
    loader = MigrationExecutor(connection).loader
    applied = sorted(key for key in loader.applied_migrations if key[0] in _APPS)
    if unknown := set(applied) - loader.graph.nodes.keys():
        raise NotDoneError(f"the database is from a newer version (it has {min(unknown)})")
    schema = loader.project_state(applied).apps
    # Links to Django's own groups and permissions are not used, and their ids differ between
    # databases.
    unused = {each.through._meta.label for each in (User.groups, User.user_permissions)}
    every = schema.get_models(include_auto_created=True)
    ours = (
        model
        for model in every
        if model._meta.app_label in _APPS and model._meta.label not in unused
    )
    return sorted(ours, key=lambda model: model._meta.label)


def _drop_unused_tables() -> None:
    """A server that was only started may have left a newer schema."""
    stored = _stored_models()
    if stored:
        with connection.schema_editor() as editor:
            for model in stored:
                # A table that only links two others goes with its owner.
                if not model._meta.auto_created:
                    editor.delete_model(model)
            MigrationRecorder(connection).migration_qs.filter(app__in=_APPS).delete()


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's view of the database that blocks no writer."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _lines(file: Path) -> Iterator[Any]:
    try:
        with gzip.open(file, "rt") as lines:
            yield from map(json.loads, lines)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise NotDoneError(f"cannot read {file}, so nothing was restored: {error}") from None


def _insert_rows(lines: Iterator[Any], schema: Any) -> int:
    model: Any = None
    fields: list[Any] = []
    pending: list[models.Model] = []
    rows = weight = 0
    for line in lines:
        if pending and (
            isinstance(line, dict) or len(pending) >= _ROWS_AT_ONCE or weight > _BYTES_AT_ONCE
        ):
            model._base_manager.bulk_create(pending)
            pending, weight = [], 0
        if isinstance(line, list):
            pending.append(
                model(
                    **{
                        field.attname: field.to_python(value)
                        for field, value in zip(fields, line, strict=True)
                    }
                )
            )
            rows, weight = (
                rows + 1,
                weight + sum(len(value) for value in line if isinstance(value, str)),
            )
        elif "table" in line:
            model = schema.get_model(line["table"])
            model._base_manager.all().delete()  # Such as the invitation of a server's first start.
            fields = [model._meta.get_field(column) for column in line["columns"]]
            for field in fields:
                field.auto_now = field.auto_now_add = False
        elif line.get("rows") == rows and next(lines, None) is None:
            return rows
    raise NotDoneError("the backup is cut off, so nothing was restored")
