"""How a lower layer sets off work in a higher one: it names a moment, and each feature adds its steps for it."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

from .database import Connection

P = ParamSpec("P")
R = TypeVar("R")


class Moment(Generic[P, R]):
    """Something that happens, with the signature of the steps that follow it."""


class Holding(NamedTuple):
    """What some tables hold about a player. A test fails if a table has a player's id and is in no holding."""

    tables: str
    """Their names, with spaces between."""
    export: Mapping[str, str]
    """For each key of the export, a query about the player `$1` that gives one value, such as one made by `rows`."""
    erase: Callable[[Connection, list[str]], Awaitable[None]] | str
    """A step that takes the ids of the player and of their bots, or else the reason why the rows stay."""


def rows(query: str) -> str:
    """SQL for the query's rows as a list of objects."""
    return f"SELECT coalesce(json_agg(found), '[]') FROM ({query}) found"


class Steps:
    def __init__(self) -> None:
        self.holdings: list[Holding] = []
        self._steps: defaultdict[object, list[Any]] = defaultdict(list)

    def add(self, moment: Moment[P, R], *steps: Callable[P, Awaitable[R]]) -> None:
        self._steps[moment] += steps

    async def run(self, moment: Moment[P, R], *arguments: P.args, **keywords: P.kwargs) -> list[R]:
        """Runs them in the order in which they were added."""
        return [await step(*arguments, **keywords) for step in self._steps[moment]]
