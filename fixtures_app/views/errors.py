"""Saying what went wrong without losing what the person typed."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

_TYPED_FIELDS = ("reason", "text")


def problem(
    request: HttpRequest, message: str, status: int, *, sign_in: bool = False
) -> HttpResponse:
    context = {"message": message, "sign_in": sign_in}
    if request.headers.get("HX-Request"):
        # The page stays as it is, with what was typed.
        response = render(request, "partials/problem.html", context, status=status)
        response["HX-Retarget"], response["HX-Reswap"] = "#problem", "innerHTML"
        response["HX-Reselect"], response["HX-Push-Url"] = ".notice", "false"
        return response
    typed = next(filter(None, map(request.POST.get, _TYPED_FIELDS)), "")
    return render(request, "problem.html", context | {"typed": typed}, status=status)


def signed_out(request: HttpRequest) -> HttpResponse:
    return problem(request, "Your sign-in has expired, so nothing was saved.", 401, sign_in=True)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "This form has expired, so nothing was saved. Reload the page, or sign in again."
    return problem(request, message, 403, sign_in=True)
