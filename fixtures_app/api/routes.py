from typing import Annotated, Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import NinjaAPI, Path
from ninja.errors import HttpError

from fixtures_app.api import answers
from fixtures_app.api.auth import TokenAuth
from fixtures_app.api.reference import Reference
from fixtures_app.api.transport import CompressedJson, add_error_handlers, with_version
from fixtures_app.content import store
from fixtures_app.ingest import sources
from fixtures_app.ingest.schema import Blobs, Sources, Upload
from fixtures_app.ingest.uploads import receive
from fixtures_app.integrations import health
from fixtures_app.models import Event, Project, Run
from fixtures_app.summaries import candidates
from fixtures_app.summaries.drift import CurrentDrift
from fixtures_app.summaries.run_json import run_as_json
from promptreview.errors import FormatError

api = NinjaAPI(
    title="promptreview",
    version="1",
    description=(
        "Uploads and results. Request bodies may be packed with gzip or zstd. No token can decide."
    ),
    urls_namespace="api",
    auth=TokenAuth(uploads=False),
    parser=CompressedJson(),
    docs=Reference(),
    docs_decorator=login_required,
)
add_error_handlers(api)
api.add_decorator(with_version, mode="view")
uploader = TokenAuth(uploads=True)
PROBLEMS = {frozenset({400, 401, 403, 404, 413, 429, 503}): answers.Problem, 422: answers.Invalid}


def site_url(request: HttpRequest) -> str:
    return str(settings.PUBLIC_URL) or request.build_absolute_uri("/").rstrip("/")


def _project(request: HttpRequest) -> Project:
    project: Project = request.auth.project  # type: ignore[attr-defined]
    return project


def _get_run(request: HttpRequest, run_id: int) -> Run:
    return get_object_or_404(_project(request).runs.with_gate().select_related("base"), pk=run_id)


def _run_answer(request: HttpRequest, run: Run, **more: object) -> JsonResponse:
    # Not through pydantic, which refuses the lone surrogates that a finding may quote.
    return JsonResponse(run_as_json(run, site_url(request)) | vars(health.of_run(run)) | more)


@api.post("runs", auth=uploader, response={200: answers.Uploaded, 409: answers.Missing, **PROBLEMS})
def upload_run(request: HttpRequest, upload: Upload) -> JsonResponse:
    """Say what one commit holds. Posting the same upload twice is one run."""
    run = _get_run(request, receive(_project(request), upload).pk)
    return _run_answer(request, run, questions=list(map(vars, sources.questions_about(run))))


@api.post("runs/{run_id}/sources", auth=uploader, response={200: answers.RunOut, **PROBLEMS})
def upload_sources(request: HttpRequest, run_id: int, found: Sources) -> JsonResponse:
    """Answer an upload's questions with paths and line numbers. It never changes the gate."""
    run = _get_run(request, run_id)
    sources.save_sources(run.project, run.pk, {each.id: each.source() for each in found.sources})
    return _run_answer(request, run)


@api.get("runs", response={200: answers.Runs, **PROBLEMS})
def find_runs(request: HttpRequest, commit: str) -> dict[str, Any]:
    """The runs of a commit: those from CI first, then the newest."""
    runs = Run.objects.with_gate().filter(
        Q(commit=commit) | Q(head_commit=commit), project=_project(request)
    )
    ranked = sorted(
        runs.order_by("-pk")[:100],
        key=lambda run: (run.event == Event.SCHEDULE, run.event == Event.LOCAL),
    )
    facts = ("id", "gate", "commit", "branch", "event")
    return {
        "runs": [
            {name: getattr(run, name) for name in facts}
            | {"url": site_url(request) + run.get_absolute_url()}
            for run in ranked
        ]
    }


@api.get("runs/{run_id}", response={200: answers.RunOut, **PROBLEMS})
def get_run(request: HttpRequest, run_id: int) -> JsonResponse:
    """The run as it stands now, with every decision made since."""
    return _run_answer(request, _get_run(request, run_id))


@api.post("blobs", auth=uploader, response={200: answers.Stored, **PROBLEMS})
def upload_blobs(request: HttpRequest, batch: Blobs) -> dict[str, int]:
    """Send content that an upload was told is missing."""
    store.put(_project(request), (blob.data() or b"" for blob in batch.blobs))
    return {"stored": len(batch.blobs)}


@api.post(
    "frames",
    auth=uploader,
    response={200: answers.Stored, **PROBLEMS},
    openapi_extra={"requestBody": {"content": {"application/zstd": {}}}},
)
def upload_frames(request: HttpRequest) -> dict[str, int]:
    """The same as `blobs`, and faster: the body is one zstd frame for each content."""
    try:
        return {"stored": store.put_frames(_project(request), request.body)}
    except FormatError as error:
        raise HttpError(400, str(error)) from error


_BYTES = {
    "responses": {200: {"description": "The bytes.", "content": {"application/octet-stream": {}}}}
}


@api.get("blobs/{sha256}", response=PROBLEMS, openapi_extra=_BYTES)
def get_blob(
    request: HttpRequest, sha256: Annotated[str, Path(pattern="^[0-9a-f]{64}$")]
) -> HttpResponse:
    """The bytes that have this hash."""
    data = store.get(_project(request), sha256)
    if data is None:
        raise Http404
    return HttpResponse(data, content_type="application/octet-stream")


@api.get("candidates", response={200: answers.Candidates, **PROBLEMS})
def approved_candidates(request: HttpRequest, branch: str = "", commit: str = "") -> dict[str, Any]:
    """Approved candidates, the newest approval first. Those that add, delete or rename a file
    are listed only for the branch or commit that proposed them, and drift only while it lasts."""
    project = _project(request)
    return {
        "candidates": candidates.approved(project, branch, commit, site_url(request)),
        "not_checked": CurrentDrift(project).not_checked,
    }
