from django.conf import settings
from django.db.models import Case, F, When
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import HttpError
from ninja.security import HttpBearer

from fixtures_app.models import Token
from fixtures_app.models.people import digest_of


class TokenAuth(HttpBearer):
    def __init__(self, *, uploads: bool) -> None:
        super().__init__()
        self._uploads = uploads

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = (
            Token.objects.select_related("project", "owner").filter(digest=digest_of(token)).first()
        )
        if found is None:
            return None
        if found.revoked_at or found.expired:
            raise HttpError(
                401, f"this token {'was revoked' if found.revoked_at else 'has expired'}"
            )
        if found.owner and found.owner.role_in(found.project) is None:
            raise HttpError(401, "this token's owner is no longer a member of the project")
        if found.owner and self._uploads:
            raise HttpError(
                403, "a personal token can only read; uploads need the project's upload token"
            )
        _count_request(found)
        return found


def _count_request(token: Token) -> None:
    """In the database, so that the limit holds across processes."""
    now = timezone.now()
    minute = now.replace(second=0, microsecond=0)
    this_minute = token.last_used_at is not None and token.last_used_at >= minute
    if this_minute and token.recent_requests >= settings.API_REQUESTS_PER_MINUTE:
        raise HttpError(429, f"more than {settings.API_REQUESTS_PER_MINUTE:,} requests in a minute")
    requests = Case(When(last_used_at__gte=minute, then=F("recent_requests") + 1), default=1)
    Token.objects.filter(pk=token.pk).update(last_used_at=now, recent_requests=requests)
