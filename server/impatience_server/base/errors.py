"""The errors that the server reports to its clients and to its operator."""

import math
from enum import Enum

from impatience_engine import View
from impatience_protocol.documents import Problem
from impatience_protocol.messages import CloseCode, Error, SeatError


class CannotStart(Exception):
    """The server can't run as it is set up. The message is one line that tells the operator what to put right."""


class Code(Enum):
    """An error's name on the wire, its HTTP status, and the close code that is sent if it ends a socket."""

    MALFORMED = "malformed", 400
    BAD_NAME = "bad_name", 400
    BAD_SEED = "bad_seed", 400
    UNKNOWN_VARIANT = "unknown_variant", 400
    UNRATED_ONLY = "unrated_only", 400
    BAD_START = "bad_start", 400
    BAD_PASSWORD = "bad_password", 400
    WRONG_PASSWORD = "wrong_password", 401
    WRONG_RECOVERY_CODE = "wrong_recovery_code", 401
    UNAUTHORIZED = "unauthorized", 401, CloseCode.UNAUTHORIZED
    FOREIGN_ORIGIN = "foreign_origin", 403, CloseCode.FORBIDDEN
    NOT_YOUR_RACE = "not_your_race", 403, CloseCode.FORBIDDEN
    REMOVED = "removed", 403, CloseCode.FORBIDDEN
    UNAPPROACHABLE = "unapproachable", 403
    NOT_ORGANISER = "not_organiser", 403
    REMOVED_FROM_EVENT = "removed_from_event", 403
    NEEDS_ACCOUNT = "needs_account", 403
    NOT_MODERATOR = "not_moderator", 403
    NEEDS_CODE = "needs_code", 403
    WRONG_CODE = "wrong_code", 403
    CODE_USED = "code_used", 403
    WRONG_KEY = "wrong_key", 403, CloseCode.FORBIDDEN
    RACER_CANT_COMMENTATE = "racer_cant_commentate", 403
    COMMENTATOR_CANT_RACE = "commentator_cant_race", 403, CloseCode.FORBIDDEN
    BANNED = "banned", 403
    NAME_IMPOSED = "name_imposed", 403
    NOT_FOUND = "not_found", 404, CloseCode.NOT_FOUND
    WRONG_METHOD = "wrong_method", 405
    FULL = "full", 409, CloseCode.FULL
    ALREADY_STARTED = "already_started", 409, CloseCode.FULL
    ABORTED = "aborted", 409, CloseCode.FULL
    REPLACED = "replaced", 409, CloseCode.REPLACED
    ALREADY_RACING = "already_racing", 409
    RIVAL_BUSY = "rival_busy", 409
    CHALLENGE_OVER = "challenge_over", 409
    NOT_READY = "not_ready", 409
    NOT_OVER = "not_over", 409
    NOT_COMMENTATED = "not_commentated", 409
    NO_REPLAY = "no_replay", 409
    ENTRIES_CLOSED = "entries_closed", 409
    CHECK_IN_CLOSED = "check_in_closed", 409
    NOT_ENTERED = "not_entered", 409
    TOO_FEW_ENTRANTS = "too_few_entrants", 409
    ENTRANTS_DONT_FIT = "entrants_dont_fit", 409
    NOT_RUNNING = "not_running", 409
    DEPENDED_ON = "depended_on", 409
    CANNOT_CORRECT = "cannot_correct", 409
    DAY_IS_ENDING = "day_is_ending", 409
    NO_WORKER = "no_worker", 409
    NAME_TAKEN = "name_taken", 409
    HAS_ACCOUNT = "has_account", 409
    NOT_BANNED = "not_banned", 409
    NO_HINTS = "no_hints", 409
    ILLEGAL_MOVE = "illegal_move", 409
    OUT_OF_ORDER = "out_of_order", 409
    NOT_PLAYING = "not_playing", 409
    TOO_MANY_MOVES = "too_many_moves", 409
    TOO_BIG = "too_big", 413, CloseCode.TOO_BIG
    TOO_FAST = "too_fast", 429, CloseCode.TOO_FAST
    TOO_MANY_ROOMS = "too_many_rooms", 429
    TOO_MANY_DUELS = "too_many_duels", 429
    DUELS_CALLED_OFF = "duels_called_off", 429
    TOO_MANY_CHALLENGES = "too_many_challenges", 429
    TOO_MANY_ACTS = "too_many_acts", 429
    COACH_BUSY = "coach_busy", 429
    TOO_MANY = "too_many", 429
    DODGED = "dodged", 429
    BUSY = "busy", 429
    SERVER_FAULT = "server_fault", 500, CloseCode.SERVER_FAULT
    UNAVAILABLE = "unavailable", 503, CloseCode.RECONNECT

    def __init__(self, text: str, status: int, close_code: CloseCode = CloseCode.FORBIDDEN) -> None:
        self.text = text
        self.status = status
        self.close_code = close_code


class Refusal(Exception):
    """A request that can't be granted. The message says what was wrong and what is expected.

    Programs never read the message, so a figure that they may need is also a field: `limit` is the bound that the
    request ran into, and `retry_after_s` is a wait after which the same request may be granted.
    """

    def __init__(
        self,
        code: Code,
        message: str,
        *,
        limit: int | None = None,
        retry_after_s: float | None = None,
        match: str | None = None,
        line: int | None = None,
        tournament: str | None = None,
        reason: str | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.limit = limit
        self.match = match
        self.line = line
        self.tournament = tournament
        self.reason = reason
        self.retry_after_s = None if retry_after_s is None else max(math.ceil(retry_after_s), 1)

    def as_error(self) -> Error:
        return Error(
            self.code.text, self.message, limit=self.limit, retry_after_s=self.retry_after_s, reason=self.reason
        )

    def as_seat_error(self, n: int, view: View | None, request: str | None) -> SeatError:
        return SeatError(self.code.text, self.message, n, view, request, self.limit, self.retry_after_s)

    def as_problem(self) -> Problem:
        return Problem(
            self.code.text,
            self.message,
            self.limit,
            self.retry_after_s,
            self.match,
            self.line,
            self.tournament,
            self.reason,
        )


def unavailable() -> Refusal:
    return Refusal(Code.UNAVAILABLE, "the server can't reach its database: try again in a moment")
