from typing import Any, Self

from django.db import models

from fixtures_app.models.fields import hash_field
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import Subject


class SubjectRow(models.Model):
    """A row about a subject. It holds the key, and everything that the key was made from."""

    subject = hash_field(db_index=True)
    path = models.TextField()
    path_hash = hash_field(db_index=True)
    content = hash_field()
    deleted = models.BooleanField()
    times_replaced = models.PositiveIntegerField()
    renamed_to = models.TextField(blank=True)

    class Meta:
        abstract = True

    @classmethod
    def about(cls, subject: Subject, **fields: Any) -> Self:
        return cls(**cls.columns(subject), **fields)

    @staticmethod
    def columns(subject: Subject) -> dict[str, Any]:
        return {
            "subject": subject.key,
            "path": subject.path,
            "path_hash": keys.path(subject.path),
            "content": subject.content,
            "deleted": subject.deleted,
            "times_replaced": subject.times_replaced,
            "renamed_to": subject.renamed_to,
        }

    def as_subject(self) -> Subject:
        return Subject(self.path, self.content, self.deleted, self.times_replaced, self.renamed_to)
