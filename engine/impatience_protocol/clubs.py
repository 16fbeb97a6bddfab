"""The documents for running a club's events: editing, rosters, announcements, series and podiums."""

from datetime import datetime
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, defstruct
from msgspec.structs import fields

from .documents import Player
from .outlets import Address
from .tournaments import Terms, TournamentStatus


class Proposal(Terms, frozen=True, kw_only=True):
    """The terms, with those that only organisers may read."""

    entry_code: Annotated[str, Meta(max_length=64)] | None = None
    webhook_url: Address | None = None


_ANY_OF_THE_TERMS = defstruct(
    "AnyOfTheTerms", [(term.name, term.type | UnsetType, UNSET) for term in fields(Proposal)], frozen=True, kw_only=True
)


class Amendment(_ANY_OF_THE_TERMS, frozen=True):  # type: ignore[misc, valid-type, call-arg]
    """The terms to change. Those that are left out stay as they are."""


class Entry(Struct, frozen=True):
    code: Annotated[str, Meta(max_length=200)] | None = None
    claim: bool = False
    """Says that the personal code is the caller's own. They then take the place of any other player who has entered by
    it, with that player's results, until the event is over. An organiser uses no personal code without this."""


class Invitee(Struct, frozen=True, omit_defaults=True):
    name: str | None
    """The roster's name for a personal code, or for a caller who has used one in the series. Otherwise None."""
    is_entered_elsewhere: bool = False
    """Whether another player has entered under this name. Without `claim`, that is refused."""
    needs_login: bool = False
    """That player has an account and the event has started, so the entry can't be claimed."""
    next: str | None = None
    """Once this event has started, the next one that the code is good for."""


class PastedRoster(Struct, frozen=True):
    text: str
    columns: Annotated[list[Annotated[int, Meta(ge=0)]], Meta(max_length=10)] | None = None
    """The indexes of the columns that make a name, from 0 and in its order. Without it, a text that could be read in
    two ways is refused. An empty list previews the table alone."""
    has_headings: bool | None = None
    """Whether the table's first row names its columns. The default goes by what it holds."""
    across: bool = False
    """Every cell is a person, as in a list that is typed on one line."""


class PastedTable(Struct, frozen=True):
    rows: list[list[str]]
    """The first few."""
    columns: list[int]
    has_headings: bool


class RosterPreview(Struct, frozen=True):
    names: list[str]
    """The names that would be added."""
    doubled: list[str]
    """The names that the text has more than once, or that the roster has already."""
    skipped: list[str]
    """The lines that gave no name, such as a title. A table's headings are in `table`."""
    table: PastedTable
    """How the text was read."""


class Invitation(Struct, frozen=True):
    id: str
    name: str
    code: str
    player: Player | None
    """Who has used the code in this event."""
    has_entered: bool


class InvitationList(Struct, frozen=True):
    entry_code: str | None
    invitations: list[Invitation]
    doubled: list[str] = []
    skipped: list[str] = []
    is_closed: bool = False
    """Whether the roster keeps others out of this event, even if it has no names."""


class RosterGate(Struct, frozen=True):
    is_closed: bool


class NewAnnouncement(Struct, frozen=True):
    text: Annotated[str, Meta(max_length=1000)]


class Edition(Struct, frozen=True):
    """One event of a series, along with the bracket of its cut."""

    id: str
    name: str
    status: TournamentStatus
    at: datetime | None
    """When it started, or is to start."""
    winners: list[str]


class SeasonRow(Struct, frozen=True):
    player: str
    place: int
    points: int
    played: int
    wins: int


class Series(Struct, frozen=True):
    id: str
    name: str
    season: int
    seasons: list[int]
    events: list[Edition]
    table: list[SeasonRow]
    players: dict[str, Player]


class Podium(Struct, frozen=True):
    tournament: str
    name: str
    place: int
    at: datetime


class Podiums(Struct, frozen=True):
    podiums: list[Podium]


class FoundPlayers(Struct, frozen=True):
    players: list[Player]
