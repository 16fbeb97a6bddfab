"""The operations as OpenAPI 3.1. Each schema is generated from the struct that the route reads or writes."""

import re
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, Final, TypeAlias

import msgspec

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Problem

from ..errors import Code
from ..limits import MAX_RACES_A_PAGE
from ..players.identity import COOKIE
from ..tournaments.exports import COLUMNS
from .operations import OPERATIONS, Operation, Token

_Json: TypeAlias = dict[str, Any]

_TEXT: Final = {"type": "string", "minLength": 1}
_PARAMETERS: Final[dict[str, tuple[str, _Json]]] = {
    "player": ("A player's id", _TEXT),
    "race": ("A race's id", _TEXT),
    "tournament": ("A tournament's id", _TEXT),
    "match": ("A match's id", _TEXT),
    "case": ("A case's id", _TEXT),
    "token": ("A token's id, from GET /api/me", _TEXT),
    "variant": ("The rules", {"type": "string", "enum": list(VARIANTS)}),
    "table": ("Which rows", {"type": "string", "enum": list(COLUMNS)}),
    "kind": ("The file's format", {"type": "string", "enum": ["json", "csv"]}),
    "separator": ("For CSV. The default goes by language.", {"type": "string", "enum": ["comma", "semicolon"]}),
    "limit": ("The most races in the page", {"type": "integer", "minimum": 1, "maximum": MAX_RACES_A_PAGE}),
    "before": ("The last page's `next`", {"type": "string", "pattern": "^[1-9][0-9]{0,18}$"}),
    "day": ("In UTC. The default is today.", {"type": "string", "format": "date"}),
}
_SCHEMES: Final = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "POST /api/guests gives a token."},
    "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE, "description": "Only with this site's Origin."},
}


def describe_api() -> _Json:
    operations = [(tag, route, each) for tag, routes in OPERATIONS.items() for route, each in routes.items()]
    named = (shape for *_, each in operations for shape in (each.answer, each.body) if shape)
    shapes = list(dict.fromkeys((Problem, *named)))
    references, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(shapes, references, strict=True))

    paths: dict[str, _Json] = {}
    for tag, route, operation in operations:
        method, path = route.split()
        paths.setdefault(path, {})[method.lower()] = {"tags": [tag], **_describe(path, operation, schemas)}
    statuses = sorted({status for _, route, each in operations for status in _refusals(route, each)})
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Impatience",
            "version": version("impatience"),
            "description": "Later releases add routes and fields, and remove none. Moves are made over websockets.",
        },
        "paths": paths,
        "components": {
            "schemas": components,
            "responses": {str(status): _describe_refusal(status, schemas[Problem]) for status in statuses},
            "securitySchemes": _SCHEMES,
        },
    }


def _describe(path: str, operation: Operation, schemas: dict[Any, _Json]) -> _Json:
    content = _as_json(schemas[operation.answer])
    if operation.has_csv:
        content["text/csv"] = {"schema": {"type": "string"}}
    ways_in: list[_Json] = [{scheme: []} for scheme in _SCHEMES]
    described = {
        "operationId": operation.name,
        "summary": operation.summary,
        "security": {Token.UNUSED: [], Token.OPTIONAL: [{}, *ways_in], Token.NEEDED: ways_in}[operation.token],
        "parameters": [
            {"name": name, "in": place, "required": place == "path"}
            | dict(zip(("description", "schema"), _PARAMETERS[name], strict=True))
            for place, names in (("path", re.findall(r"{(\w+)}", path)), ("query", operation.query))
            for name in names
        ],
        "responses": {
            **{str(each): {"description": HTTPStatus(each).phrase, "content": content} for each in operation.statuses},
            **{str(each): {"$ref": f"#/components/responses/{each}"} for each in _refusals(path, operation)},
        },
    }
    if operation.body:
        is_needed = any(field.required for field in msgspec.structs.fields(operation.body))
        described["requestBody"] = {"required": is_needed, "content": _as_json(schemas[operation.body])}
    return described


def _refusals(path: str, operation: Operation) -> list[int]:
    statuses = {429, 500, 503, *operation.refusals}
    if operation.body:
        statuses |= {400, 413}
    if operation.query or "{variant}" in path:
        statuses.add(400)
    if "{" in path:
        statuses.add(404)
    if operation.token is Token.NEEDED:
        statuses |= {401, 403}
    return sorted(statuses)


def _describe_refusal(status: int, problem: _Json) -> _Json:
    errors = ", ".join(f"`{code.text}`" for code in Code if code.status == status)
    return {"description": f"Refused. In this release, `error` is one of: {errors}.", "content": _as_json(problem)}


def _as_json(schema: _Json) -> _Json:
    return {"application/json": {"schema": schema}}
