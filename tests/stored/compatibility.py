"""Compares two descriptions from `surface.py`. Each function yields what a program written for the old one loses."""

import math

_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


def breaks_in_names(old, new, within=""):
    """For Python's names and members, and for commands."""
    for name, was in old.items():
        where, now = within + name, new.get(name)
        if now is None:
            yield f"{where} is gone"
        elif now["kind"] != was["kind"]:
            yield f"{where} was a {was['kind']}, and is a {now['kind']}"
        else:
            yield from _missing(f"{where}: the base", was.get("bases", []), now.get("bases", []))
            yield from breaks_in_names(was.get("members", {}), now.get("members", {}), f"{where}.")
            if "parameters" in was:
                yield from _breaks_in_parameters(where, was["parameters"], now.get("parameters", []))


def _breaks_in_parameters(where, old, new):
    old_order, new_order = ([each["name"] for each in side if each["by_position"]] for side in (old, new))
    if new_order[: len(old_order)] != old_order:
        yield f"{where} took {old_order} by position, and takes {new_order}"
    old, new = ({each["name"]: each for each in side} for side in (old, new))
    yield from _missing(f"{where}: the parameter", old, new)
    for name, now in new.items():
        was = old.get(name)
        if now["required"] and not (was and was["required"]):
            yield f"{where}: {name} has become required"
        elif was and not was["required"] and was["default"] != now["default"]:
            yield f"{where}: {name} has another default"
        if was and "schema" in was:
            yield from Schemas().breaks(f"{where} {name}", was["schema"], now["schema"], is_input=True)


def breaks_in_settings(old, new):
    return Schemas().breaks("settings", old, new, is_input=True)


def breaks_in_http(old, new):
    schemas = Schemas(old["schemas"], new["schemas"])
    yield from _missing("the route", old["routes"], new["routes"])
    for route in old["routes"].keys() & new["routes"].keys():
        was, now = old["routes"][route], new["routes"][route]
        if now["needs_token"] and not was["needs_token"]:
            yield f"{route} has come to need a token"
        for part in ("parameters", "body"):
            yield from schemas.breaks(f"{route} {part}", was[part], now[part], is_input=True)
        yield from _missing(f"{route}: the answer", was["answers"], now["answers"])
        for answer in was["answers"].keys() & now["answers"].keys():
            yield from schemas.breaks(f"{route} answer", was["answers"][answer], now["answers"][answer], is_input=False)
    for status, codes in old["errors"].items():
        yield from _missing(f"status {status}: the error", codes, new["errors"].get(status, []))
    yield from _missing("the credential", old["credentials"].values(), list(new["credentials"].values()))


def breaks_in_messages(old, new):
    """A message is known by its `t`. Several may share one, each on its own socket."""
    schemas = Schemas(old["schemas"], new["schemas"])
    yield from _missing("the close code", old["close_codes"], new["close_codes"])
    for direction in ("from_clients", "to_clients"):
        for was in old[direction]:
            tag, is_input = _tag(was, old["schemas"]), direction == "from_clients"
            namesakes = [now for now in new[direction] if _tag(now, new["schemas"]) == tag]
            outcomes = [list(schemas.breaks(f"message {tag}", was, now, is_input)) for now in namesakes]
            yield from min(outcomes, key=len, default=[f"message {tag} is gone"])


def _tag(message, schemas):
    return _alternatives(message, schemas)[0]["properties"]["t"]["enum"][0]


class Schemas:
    """Compares JSON schemas by their content, so a schema's name may change."""

    def __init__(self, old_by_name=None, new_by_name=None):
        self._old, self._new = old_by_name, new_by_name

    def breaks(self, where, old, new, is_input):
        """An input must take all that it took. An output must give no type that it didn't give."""
        if is_input and "default" in old and old["default"] != new.get("default"):
            yield f"{where} has another default"
        olds, news = _alternatives(old, self._old), _alternatives(new, self._new)
        for one in olds if is_input else news:
            pairs = [(one, now) for now in news] if is_input else [(was, one) for was in olds]
            outcomes = [list(self._breaks_in_one_type(where, was, now, is_input)) for was, now in pairs]
            yield from min(outcomes, key=len)

    def _breaks_in_one_type(self, where, old, new, is_input):
        if not (new if is_input else old):
            return
        if _type(old) != _type(new):
            yield f"{where} was {_type(old)}, and is {_type(new)}"
            return
        if "enum" in new:
            yield from _missing(f"{where}: the value", old.get("enum", []), new["enum"])
        old_fields, new_fields = old.get("properties", {}), new.get("properties", {})
        yield from _missing(f"{where}: the field", old_fields, new_fields)
        for name in old_fields.keys() & new_fields.keys():
            yield from self.breaks(f"{where}.{name}", old_fields[name], new_fields[name], is_input)
        old_needs, new_needs = set(old.get("required", [])), set(new.get("required", []))
        if is_input:
            yield from (f"{where}.{name} has become required" for name in new_needs - old_needs)
            yield from _tightened(where, old, new)
        else:
            yield from (f"{where}.{name} may now be absent" for name in (old_needs - new_needs) & new_fields.keys())
        for key in ("items", "additionalProperties"):
            if isinstance(old.get(key), dict):
                yield from self.breaks(f"{where}[]", old[key], new.get(key) or {}, is_input)
        old_items, new_items = old.get("prefixItems", []), new.get("prefixItems", [])
        if len(old_items) != len(new_items):
            yield f"{where} had {len(old_items)} items, and has {len(new_items)}"
        for index, (was, now) in enumerate(zip(old_items, new_items, strict=False)):
            yield from self.breaks(f"{where}[{index}]", was, now, is_input)


def _alternatives(schema, by_name):
    if "$ref" in schema:
        return _alternatives(by_name[schema["$ref"].rpartition("/")[2]], by_name)
    if "anyOf" in schema:
        return [each for option in schema["anyOf"] for each in _alternatives(option, by_name)]
    return [{key: value for key, value in schema.items() if key != "default"}]


def _type(schema):
    return schema.get("type", "string" if "enum" in schema else "anything")


def _tightened(where, old, new):
    raised = [key for key in _LOWER_BOUNDS if new.get(key, -math.inf) > old.get(key, -math.inf)]
    lowered = [key for key in _UPPER_BOUNDS if new.get(key, math.inf) < old.get(key, math.inf)]
    added = [key for key in ("enum", "pattern") if key in new and key not in old]
    return (f"{where} has a tighter {key}" for key in raised + lowered + added)


def _missing(what, old, new):
    return (f"{what} {each} is gone" for each in old if each not in new)
