"""Writes the browser's wire types from Python's. `scripts/wire-types` runs it."""

import json
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from types import UnionType
from typing import get_args

import msgspec
from msgspec import inspect

import impatience_protocol
from impatience_protocol import messages
from impatience_server.web.openapi.shapes import DESCRIBED_AS
from impatience_server.web.routes import api_operations

WIRE_TYPES = Path(__file__).parents[2] / "client/web/static/js/net/wire.d.ts"
HEADER = "// Generated from impatience_protocol. Run scripts/wire-types to refresh it, or to settle a conflict.\n"


def generate():
    """Covers every struct and named union in the protocol, every route's body and answer, and all that they hold."""
    modules = [import_module(f"impatience_protocol.{each.name}") for each in iter_modules(impatience_protocol.__path__)]
    members = [(name, member) for module in modules for name, member in vars(module).items()]
    bodies = [each.takes["body"] for each in api_operations() if "body" in each.takes]
    answers = [each.answer for each in api_operations()]

    writer = Writer(from_clients=[*bodies, *get_args(messages.FromRacer), *get_args(messages.FromSeeker)])
    for shape in (*(member for _, member in members), *bodies, *answers):
        if is_struct(shape) and shape not in (msgspec.Struct, messages.Message):
            writer.spell(inspect.type_info(shape))
    for name, member in members:
        if isinstance(member, UnionType):
            choices = "".join(f"\n  | {writer.spell(inspect.type_info(each))}" for each in get_args(member))
            writer.declare(name, member, lambda name=name, choices=choices: f"export type {name} ={choices};\n")
    return "\n".join([HEADER, *(text for _, text in sorted(writer.declarations.items()))])


def is_struct(thing):
    return isinstance(thing, type) and issubclass(thing, msgspec.Struct)


class Writer:
    def __init__(self, from_clients):
        self._from_clients = from_clients
        self._sources = {}
        self.declarations = {}

    def declare(self, name, source, write):
        if name not in self._sources:
            self._sources[name] = source
            self.declarations[name] = write()
        elif self._sources[name] != source:
            raise TypeError(f"{source} and {self._sources[name]} would both be {name} in the browser: rename one")
        return name

    def spell(self, shape):
        """Returns the type in TypeScript, and declares each struct and enum that it names."""
        match shape:
            case inspect.Metadata():
                return self.spell(shape.type)
            case inspect.NoneType():
                return "null"
            case inspect.BoolType():
                return "boolean"
            case inspect.IntType() | inspect.FloatType():
                return "number"
            case inspect.StrType() | inspect.DateTimeType() | inspect.DateType():
                return "string"
            case inspect.RawType() | inspect.AnyType():
                return "unknown"
            case inspect.LiteralType():
                return " | ".join(map(json.dumps, shape.values))
            case inspect.UnionType():
                return " | ".join(map(self.spell, shape.types))
            case inspect.CollectionType():
                item = self.spell(shape.item_type)
                return f"({item})[]" if " | " in item else f"{item}[]"
            case inspect.TupleType():
                return f"[{', '.join(map(self.spell, shape.item_types))}]"
            case inspect.DictType():
                return f"{{ [key: string]: {self.spell(shape.value_type)} }}"
            case inspect.EnumType():
                name, values = shape.cls.__name__, " | ".join(json.dumps(each.value) for each in shape.cls)
                return self.declare(name, shape.cls, lambda: f"export type {name} = {values};\n")
            case inspect.StructType(array_like=False) | inspect.DataclassType():
                return self.declare(shape.cls.__name__, shape.cls, lambda: self._interface(shape.cls))
        raise TypeError(f"{shape} has no spelling in TypeScript yet: add one to {__name__}")

    def _interface(self, cls):
        shape = inspect.type_info(DESCRIBED_AS.get(cls, cls))
        omits_defaults = is_struct(cls) and cls.__struct_config__.omit_defaults
        lines = [f"{shape.tag_field}: {json.dumps(shape.tag)}"] if getattr(shape, "tag", None) else []
        for field in shape.fields:
            is_optional = not field.required and (omits_defaults or cls in self._from_clients)
            spelling = self.spell(field.type)
            if omits_defaults and field.default is None:
                spelling = spelling.removesuffix(" | null")
            lines.append(f"{field.encode_name}{'?' if is_optional else ''}: {spelling}")
        fields = "".join(f"  {line};\n" for line in lines)
        return f"export interface {cls.__name__} {{\n{fields}}}\n"


if __name__ == "__main__":
    WIRE_TYPES.write_text(generate())
