"""Describes what programs may rely on, as plain data. `surfaces/` holds that description for each release."""

import dis
import enum
import inspect
import re
from typing import get_args

import msgspec
import typer.main

import impatience_client
import impatience_engine
from impatience_cli.main import app
from impatience_protocol import messages

_PROSE = ("description", "title", "summary")


def describe_names():
    return {
        f"{package.__name__}.{name}": _describe_object(getattr(package, name))
        for package in (impatience_engine, impatience_client)
        for name in package.__all__
    }


def _describe_object(thing):
    if not inspect.isclass(thing):
        return _describe_member(thing)
    ours = [base for base in thing.__mro__ if base.__module__.startswith("impatience_")]
    members = {name: {"kind": "value"} for base in ours for name in _set_by_constructor(base)}
    members |= {name: _describe_member(getattr(thing, name, None)) for base in ours[::-1] for name in vars(base)}
    kept = ("__aenter__", "__aexit__", "__enter__", "__exit__", "__iter__", "__len__")
    described = {
        "kind": "class",
        "bases": [base.__name__ for base in thing.__mro__[1:] if issubclass(base, BaseException | str)],
        "members": {name: each for name, each in sorted(members.items()) if name[0] != "_" or name in kept},
    }
    if issubclass(thing, enum.Enum):
        described["members"] |= {each.name: {"kind": f"constant {each.value!r}"} for each in thing}
    elif issubclass(thing, msgspec.Struct) or inspect.isfunction(thing.__init__):
        described["parameters"] = _describe_parameters(thing)
    return described


def _set_by_constructor(cls):
    constructor = vars(cls).get("__init__")
    steps = dis.get_instructions(constructor) if inspect.isfunction(constructor) else []
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]


def _describe_member(member):
    if not (inspect.isfunction(member) or inspect.ismethod(member)):
        return {"kind": "value"}
    kind = "coroutine" if inspect.iscoroutinefunction(member) else "function"
    return {"kind": kind, "parameters": _describe_parameters(member)}


def _describe_parameters(function):
    return [
        {
            "name": each.name,
            "by_position": each.kind is not each.KEYWORD_ONLY,
            "required": each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD),
            "default": None if each.default is each.empty else repr(each.default),
        }
        for each in inspect.signature(function).parameters.values()
    ]


def describe_commands():
    return {
        name: {"kind": "command", "parameters": [each for flag in command.params for each in _describe_flag(flag)]}
        for name, command in typer.main.get_command(app).commands.items()
    }


def _describe_flag(flag):
    is_argument = flag.param_type_name == "argument"
    # The default data directory depends on the machine.
    default = None if flag.name == "data_dir" else str(flag.default)
    takes = flag.type_descriptor.annotation
    values = {"type": str(takes), "minimum": flag.min, "maximum": flag.max}
    if isinstance(takes, enum.EnumType):
        values = {"enum": [choice.value for choice in takes]}
    schema = {key: value for key, value in values.items() if value is not None}
    return [
        {"name": name, "by_position": is_argument, "required": flag.required, "default": default, "schema": schema}
        for name in (*flag.opts, *flag.secondary_opts)
    ]


def describe_settings(settings_class):
    prefix, fields = settings_class.model_config["env_prefix"], settings_class.model_json_schema()["properties"]
    named = {name if name.isupper() else prefix + name.upper(): schema for name, schema in fields.items()}
    return _without_prose({"type": "object", "properties": named})


def describe_messages():
    sent = {*get_args(messages.FromRacer), *get_args(messages.FromSeeker)}
    shapes = sorted(_descendants(messages.Message), key=lambda shape: shape.__name__)
    references, schemas = msgspec.json.schema_components(shapes)
    return {
        "from_clients": [each for shape, each in zip(shapes, references, strict=True) if shape in sent],
        "to_clients": [each for shape, each in zip(shapes, references, strict=True) if shape not in sent],
        "close_codes": sorted(messages.CloseCode),
        "schemas": _without_prose(schemas),
    }


def _descendants(cls):
    return {each for child in cls.__subclasses__() for each in (child, *_descendants(child))}


def describe_http(openapi):
    """`openapi` is a node's /api/openapi.json."""
    components = openapi["components"]
    return {
        "routes": {
            f"{method.upper()} {path}": _without_prose(_describe_operation(operation))
            for path, methods in openapi["paths"].items()
            for method, operation in methods.items()
        },
        "errors": {
            status: sorted(set(re.findall(r"`(\w+)`", response["description"])) - {"error"})
            for status, response in components["responses"].items()
        },
        "credentials": _without_prose(components["securitySchemes"]),
        "schemas": _without_prose(components["schemas"]),
    }


def _describe_operation(operation):
    parameters, body = operation.get("parameters", []), operation.get("requestBody")
    refusals = {"application/json": {"schema": {"$ref": "Problem"}}}
    return {
        "needs_token": bool(operation.get("security")) and {} not in operation["security"],
        "parameters": {
            "type": "object",
            "properties": {each["name"]: each["schema"] for each in parameters},
            "required": [each["name"] for each in parameters if each.get("required")],
        },
        "body": body["content"]["application/json"]["schema"] if body else {"type": "object"},
        "answers": {
            f"{status} {media_type}": content["schema"]
            for status, response in operation["responses"].items()
            if status < "400" or status == "500"
            for media_type, content in response.get("content", refusals).items()
        },
    }


def _without_prose(value):
    if isinstance(value, dict):
        return {key: _without_prose(each) for key, each in value.items() if not (key in _PROSE and type(each) is str)}
    return [_without_prose(each) for each in value] if isinstance(value, list) else value
