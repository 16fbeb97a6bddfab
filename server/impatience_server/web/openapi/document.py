"""Describes the routes in OpenAPI 3.1. Each schema is generated from the struct that the route reads or writes."""

from http import HTTPStatus
from importlib.metadata import version
from typing import Any, Final, TypeAlias

import msgspec

from impatience_protocol.documents import Problem

from ...base.errors import Code
from ...players.identity import COOKIE
from ..routes import api_operations
from ..routing import Operation, Parameter
from .shapes import DESCRIBED_AS

_Json: TypeAlias = dict[str, Any]

_SCHEMES: Final = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "POST /api/guests gives a token."},
    "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE, "description": "Only with this site's Origin."},
}


def describe_api() -> _Json:
    operations = api_operations()
    used = (shape for each in operations for shape in (each.answer, each.takes.get("body")) if shape)
    shapes = list(dict.fromkeys((Problem, *used)))
    references, components = msgspec.json.schema_components(
        [DESCRIBED_AS.get(shape, shape) for shape in shapes], ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(shapes, references, strict=True))

    paths: dict[str, _Json] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _describe(operation, schemas)
    statuses = sorted({status for operation in operations for status in _refusals(operation)})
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


def _describe(operation: Operation, schemas: dict[Any, _Json]) -> _Json:
    content = _as_json(schemas[operation.answer])
    if media_type := operation.options.get("other_media_type"):
        content[media_type] = {"schema": {"type": "string"}}
    if media_type := operation.options.get("only_media_type"):
        content = {media_type: {"schema": {"type": "string"}}}
    described = {
        "tags": [operation.tag],
        "operationId": operation.id,
        "summary": operation.summary,
        "security": _security(operation),
        "parameters": _parameters(operation),
        "responses": {
            **{str(each): {"description": HTTPStatus(each).phrase, "content": content} for each in operation.statuses},
            **{str(each): {"$ref": f"#/components/responses/{each}"} for each in _refusals(operation)},
        },
    }
    if operation.description != operation.summary:
        described["description"] = operation.description
    if body := operation.takes.get("body"):
        is_needed = any(field.required for field in msgspec.structs.fields(body))
        described["requestBody"] = {"required": is_needed, "content": _as_json(schemas[body])}
    return described


def _security(operation: Operation) -> list[_Json]:
    logins: list[_Json] = [{scheme: []} for scheme in _SCHEMES]
    if operation.needs_caller:
        return logins
    return [{}, *logins] if "reader" in operation.takes or operation.options.get("finds_reader") else []


def _parameters(operation: Operation) -> list[_Json]:
    in_path = operation.path_names
    ids = {name: Parameter(f"A {name}'s id", {"type": "string", "minLength": 1}) for name in in_path}
    return [
        {"name": name, "in": "path" if name in in_path else "query", "required": name in in_path} | each._asdict()
        for name, each in {**ids, **operation.options.get("parameters", {})}.items()
    ]


def _refusals(operation: Operation) -> list[int]:
    statuses = {429, 500, 503, *operation.options.get("refusals", ())}
    if "body" in operation.takes:
        statuses |= {400, 413}
    if "variant" in operation.path_names or operation.options.get("parameters", {}).keys() - operation.path_names:
        statuses.add(400)
    if operation.method != "GET":
        statuses |= {400, 409}
    if operation.path_names:
        statuses.add(404)
    if operation.needs_caller:
        statuses |= {401, 403}
    return sorted(statuses)


def _describe_refusal(status: int, problem: _Json) -> _Json:
    errors = ", ".join(f"`{code.text}`" for code in Code if code.status == status)
    return {"description": f"Refused. In this release, `error` is one of: {errors}.", "content": _as_json(problem)}


def _as_json(schema: _Json) -> _Json:
    return {"application/json": {"schema": schema}}
