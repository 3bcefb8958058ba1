from fixtures_app.models.content import Blob, CassetteCheck, Reading
from fixtures_app.models.decisions import Comment, Decision
from fixtures_app.models.deliveries import Delivery, Integration
from fixtures_app.models.jobs import JobFailure
from fixtures_app.models.people import AuditEvent, Invitation, Membership, Role, Token, User
from fixtures_app.models.projects import Project
from fixtures_app.models.review import Card, Change, ChangeSet, Entry
from fixtures_app.models.runs import Event, Landing, Part, Run, SourceLines

__all__ = [
    "AuditEvent",
    "Blob",
    "Card",
    "CassetteCheck",
    "Change",
    "ChangeSet",
    "Comment",
    "Decision",
    "Delivery",
    "Entry",
    "Event",
    "Integration",
    "Invitation",
    "JobFailure",
    "Landing",
    "Membership",
    "Part",
    "Project",
    "Reading",
    "Role",
    "Run",
    "SourceLines",
    "Token",
    "User",
]
