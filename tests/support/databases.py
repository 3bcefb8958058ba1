"""Databases for the tests: SQLite files, or databases on the PostgreSQL that DATABASE_URL names."""

import os
import shutil
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connections
from django.db.utils import load_backend

POSTGRES = os.environ.get("DATABASE_URL")


class Database:
    """It starts empty, or as a copy of another, which takes a hundredth of the time to migrate."""

    def __init__(self, folder, copy_of=None):
        folder.mkdir(exist_ok=True)
        if POSTGRES:
            self.name = f"test_{uuid.uuid4().hex}"
            self.url = urlsplit(POSTGRES)._replace(path=f"/{self.name}").geturl()
            _sql(f"CREATE DATABASE {self.name} TEMPLATE {copy_of.name if copy_of else 'template1'}")
        else:
            self.name = folder / "db.sqlite3"
            self.url = f"sqlite:///{self.name}"
            if copy_of:
                shutil.copy(copy_of.name, self.name)

    def drop(self):
        if POSTGRES:
            _sql(f"DROP DATABASE {self.name} WITH (FORCE)")

    @contextmanager
    def as_default(self):
        """For this thread, the ORM uses this database."""
        usual = connections["default"]
        config = settings.DATABASES["default"] | {"NAME": str(self.name)}
        own = connections["default"] = load_backend(config["ENGINE"]).DatabaseWrapper(config)
        try:
            yield own
        finally:
            own.close()
            connections["default"] = usual


def _sql(statement):
    import psycopg

    with psycopg.connect(POSTGRES, autocommit=True) as connection:
        connection.execute(statement)
