from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest

from fixtures_app.people import invitations


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """allauth asks this for sign-ups through a provider too."""
        return bool(settings.OPEN_SIGNUP) or invitations.pending(request) is not None

    def send_mail(self, *_: object, **__: object) -> None:
        """The server sends no mail, so it needs no mail server."""
