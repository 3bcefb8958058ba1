from django import template
from django.http import HttpRequest

from fixtures_app.models import Invitation
from fixtures_app.people import invitations

register = template.Library()


@register.simple_tag
def pending_invitation(request: HttpRequest) -> Invitation | None:
    """For the sign-up page, whose view is allauth's."""
    return invitations.pending(request)
