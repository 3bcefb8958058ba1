"""Making a token or an invitation once, however often its form is sent.

The answer shows a secret that is stored nowhere, so it cannot redirect, and a reload sends the form
again. After a double click, the browser shows only the second answer.
"""

from datetime import timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from fixtures_app.models import AuditEvent, Project, User
from promptreview.hashing import sha256

_SHOWN_FOR = timedelta(minutes=1)


class Made(NamedTuple):
    is_new: bool
    # The same for each copy of the form. Empty once it is no longer shown.
    secret: str


def log_once(project: Project, user: User, action: str, detail: str, form_key: UUID | None) -> Made:
    said = f"{form_key or uuid4()} {project.pk} {user.pk} {detail}"
    secret = urlsafe_base64_encode(salted_hmac(action, said, algorithm="sha256").digest())
    facts = {"project": project, "user": user, "action": action, "detail": detail}
    # The form's own key is not stored, because the secret can be worked out from it.
    event, is_new = AuditEvent.objects.get_or_create(
        form_key=UUID(sha256(secret.encode())[:32]), defaults=facts
    )
    return Made(is_new, secret if timezone.now() - event.created_at < _SHOWN_FOR else "")
