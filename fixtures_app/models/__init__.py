from fixtures_app.models.comments import Comment, CommentedEdit
from fixtures_app.models.content import Blob, CassetteCheck, Reading
from fixtures_app.models.decisions import Decision, Review
from fixtures_app.models.deliveries import Delivery, Integration
from fixtures_app.models.jobs import JobFailure
from fixtures_app.models.owners import OwnerRule
from fixtures_app.models.people import AuditEvent, Invitation, Membership, Role, Token, User
from fixtures_app.models.projects import Project
from fixtures_app.models.prompts import Placement, PromptIndex, Sentence, Wording
from fixtures_app.models.review import Card, CardRow, Change, ChangeSet, Entry
from fixtures_app.models.runs import Event, Landing, Part, Run, SourceLines

__all__ = [
    "AuditEvent",
    "Blob",
    "Card",
    "CardRow",
    "CassetteCheck",
    "Change",
    "ChangeSet",
    "Comment",
    "CommentedEdit",
    "Decision",
    "Delivery",
    "Entry",
    "Event",
    "Integration",
    "Invitation",
    "JobFailure",
    "Landing",
    "Membership",
    "OwnerRule",
    "Part",
    "Placement",
    "Project",
    "PromptIndex",
    "Reading",
    "Review",
    "Role",
    "Run",
    "Sentence",
    "SourceLines",
    "Token",
    "User",
    "Wording",
]
