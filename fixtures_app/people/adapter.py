from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest

from fixtures_app.models import User
from fixtures_app.people import invitations


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": (
            f"Too many failed login attempts. Try again in {settings.LOCKOUT_MINUTES} minutes."
        )
    }

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: str) -> str:
        """Attempts count against one password, so a new one ends a lockout."""
        users = User.objects.filter(username__iexact=credentials.get("username", ""))
        key = super()._get_login_attempts_cache_key(request, **credentials)
        return " ".join([key, *(user.get_session_auth_hash() for user in users)])

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """allauth asks this for sign-ups through a provider too."""
        return bool(settings.OPEN_SIGNUP) or invitations.pending(request) is not None

    def send_mail(self, *_: object, **__: object) -> None:
        """The server sends no mail, so it needs no mail server."""
