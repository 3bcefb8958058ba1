"""The OpenAPI description as a page. Swagger UI would fail the accessibility checks."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

_BOUNDS = ("pattern", "minimum", "maxLength", "maxItems", "default")


class Reference(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **_: Any) -> HttpResponse:
        description = api.get_openapi_schema()
        operations = [
            operation
            | {
                "route": f"{method.upper()} {path}",
                "body": _body(operation.get("requestBody", {})),
                "answers": _answers(operation),
            }
            for path, methods in description["paths"].items()
            for method, operation in methods.items()
        ]
        schemas = {
            name: _fields(schema) for name, schema in description["components"]["schemas"].items()
        }
        return render(
            request,
            "api_reference.html",
            {"info": description["info"], "operations": operations, "schemas": schemas},
        )


def _type(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if options := schema.get("anyOf") or schema.get("allOf"):
        return " | ".join(map(_type, options))
    if "enum" in schema:
        return " | ".join(f'"{value}"' for value in schema["enum"])
    return f"{_type(schema['items'])}[]" if "items" in schema else str(schema.get("type", "any"))


def _body(message: dict[str, Any]) -> str:
    return ", ".join(
        _type(each["schema"]) if each else "bytes" for each in message.get("content", {}).values()
    )


def _answers(operation: dict[str, Any]) -> dict[str, list[int]]:
    statuses: dict[str, list[int]] = {}
    for status, answer in sorted(operation["responses"].items()):
        statuses.setdefault(_body(answer), []).append(status)
    return statuses


def _fields(schema: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "type": _type(field),
            "required": name in schema.get("required", ()),
            "description": field.get("description", ""),
            "bounds": {key: field[key] for key in _BOUNDS if field.get(key)},
        }
        for name, field in schema["properties"].items()
    ]
