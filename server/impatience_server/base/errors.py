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
    """The request is unreadable or too slow, or a field is missing or out of range. Bad UTF-8 closes a socket with
    1007.
    """
    BAD_NAME = "bad_name", 400
    """That name isn't allowed."""
    BAD_SEED = "bad_seed", 400
    """That seed isn't allowed."""
    UNKNOWN_VARIANT = "unknown_variant", 400
    """There is no such variant."""
    UNRATED_ONLY = "unrated_only", 400
    """A guest can't race rated, nor can a person with a bot, or anyone with a player who seeks unrated."""
    BAD_START = "bad_start", 400
    """`starts_at` is past, too far ahead, or missing from a tournament that repeats."""
    BAD_DUE_TIME = "bad_due_time", 400
    """`due_at` is no later than the match's own, or is too far ahead."""
    BAD_ADDRESS = "bad_address", 400
    """The server doesn't post to that address."""
    BAD_PASSWORD = "bad_password", 400
    """The new password is too short or too long."""
    WRONG_PASSWORD = "wrong_password", 401
    """The name or the password is wrong."""
    WRONG_RECOVERY_CODE = "wrong_recovery_code", 401
    """The name or the recovery code is wrong."""
    UNAUTHORIZED = "unauthorized", 401, CloseCode.UNAUTHORIZED
    """There is no valid token. A banned player's token can't make a new guest or account either."""
    FOREIGN_ORIGIN = "foreign_origin", 403, CloseCode.FORBIDDEN
    """The cookie was sent from another site."""
    NOT_YOUR_RACE = "not_your_race", 403, CloseCode.FORBIDDEN
    """This is for the room's maker, or for the race's own players."""
    REMOVED = "removed", 403, CloseCode.FORBIDDEN
    """The maker has removed you from the room."""
    UNAPPROACHABLE = "unapproachable", 403
    """One of you has blocked the other, or that player is banned, deleted or a house bot."""
    NOT_ORGANISER = "not_organiser", 403
    """This is for an organiser. Only the maker chooses co-organisers."""
    REMOVED_FROM_EVENT = "removed_from_event", 403
    """The organiser has removed you."""
    NEEDS_ACCOUNT = "needs_account", 403
    """This needs a person's account."""
    NOT_MODERATOR = "not_moderator", 403
    """You aren't a moderator, the act is about you, or this player can't be banned or renamed."""
    NEEDS_CODE = "needs_code", 403
    """Entering takes a code."""
    WRONG_CODE = "wrong_code", 403
    """The code is wrong."""
    CODE_USED = "code_used", 403
    """The code has admitted another player."""
    WRONG_KEY = "wrong_key", 403, CloseCode.FORBIDDEN
    """The key doesn't open this race, or was revoked."""
    RACER_CANT_COMMENTATE = "racer_cant_commentate", 403
    """You, your bot or your owner are seated or entered, so you can't make a key."""
    COMMENTATOR_CANT_RACE = "commentator_cant_race", 403, CloseCode.FORBIDDEN
    """You, your bot or your owner have made a key, so you can't race."""
    BANNED = "banned", 403
    """A moderator has banned this player."""
    NAME_IMPOSED = "name_imposed", 403
    """A moderator chose your name, so you must keep it."""
    NOT_FOUND = "not_found", 404, CloseCode.NOT_FOUND
    """There is no such path or id."""
    WRONG_METHOD = "wrong_method", 405
    """The path doesn't take this method."""
    FULL = "full", 409, CloseCode.FULL
    """No place is free."""
    ALREADY_STARTED = "already_started", 409, CloseCode.FULL
    """It is too late for this."""
    ABORTED = "aborted", 409, CloseCode.FULL
    """The race was called off."""
    REPLACED = "replaced", 409, CloseCode.REPLACED
    """Your newer connection has the seat. Don't reconnect."""
    ALREADY_RACING = "already_racing", 409
    """You are in another race, or a tournament is waiting for you."""
    RIVAL_BUSY = "rival_busy", 409
    """That player is in another race, or a tournament is waiting for them."""
    CHALLENGE_OVER = "challenge_over", 409
    """The challenge is no longer open."""
    NOT_READY = "not_ready", 409
    """Nobody is seated, or someone isn't ready."""
    NOT_OVER = "not_over", 409
    """A rematch needs a finished race."""
    NOT_COMMENTATED = "not_commentated", 409
    """Keys are only for `commentated` races."""
    NO_REPLAY = "no_replay", 409
    """The seed isn't public yet, or the race was never dealt."""
    ENTRIES_CLOSED = "entries_closed", 409
    """The tournament no longer takes entries, or is the bracket of a cut."""
    CHECK_IN_CLOSED = "check_in_closed", 409
    """Check-in hasn't opened yet."""
    NOT_ENTERED = "not_entered", 409
    """That player isn't an entrant."""
    ALREADY_ENTERED = "already_entered", 409
    """You have an entry of your own, so another can't move to you."""
    ENTRY_IN_RACE = "entry_in_race", 409
    """The entry's player is in a race of the tournament. It can move once that is over."""
    ENTRY_OF_ACCOUNT = "entry_of_account", 409
    """After the start, an account's entry doesn't move. Log in to that account."""
    TOO_FEW_ENTRANTS = "too_few_entrants", 409
    """The format needs more entrants."""
    ENTRANTS_DONT_FIT = "entrants_dont_fit", 409
    """The new terms would shut out some who have entered."""
    NOT_RUNNING = "not_running", 409
    """The tournament's state or settings rule this out."""
    MATCH_NOT_OPEN = "match_not_open", 409
    """The match's window hasn't opened, or has closed."""
    ALREADY_PLAYED = "already_played", 409
    """You have played your side of the match."""
    RUN_AWAITS_RESULT = "run_awaits_result", 409
    """You can't withdraw from a rated league while a deal that you were dealt is undecided."""
    DEPENDED_ON = "depended_on", 409
    """A race that depends on this result has been dealt."""
    CANNOT_CORRECT = "cannot_correct", 409
    """This result can't be corrected, perhaps because it is too old."""
    DAY_IS_ENDING = "day_is_ending", 409
    """It is too near midnight UTC to begin the daily deal."""
    NO_WORKER = "no_worker", 409
    """The server runs no worker, and so has no bots."""
    NO_DEAL_YET = "no_deal_yet", 409
    """The daily deal is still being chosen. Try again."""
    NAME_TAKEN = "name_taken", 409
    """An account has this name, or one that looks like it."""
    HAS_ACCOUNT = "has_account", 409
    """With an account, you can't sign up again or change your name."""
    NOT_BANNED = "not_banned", 409
    """Points go back only to a banned player's rivals."""
    NO_HINTS = "no_hints", 409
    """A rated race has no hints."""
    ILLEGAL_MOVE = "illegal_move", 409
    """The rules don't allow this move."""
    OUT_OF_ORDER = "out_of_order", 409
    """The move's `n` isn't the next one."""
    NOT_PLAYING = "not_playing", 409
    """The race hasn't begun, or your play has ended."""
    TOO_MANY_MOVES = "too_many_moves", 409
    """Your seat has used all its moves. Stop or resign."""
    OUTCOME_UNKNOWN = "outcome_unknown", 409
    """The first request with this `Idempotency-Key` was cut short, and may have taken effect."""
    TOO_BIG = "too_big", 413, CloseCode.TOO_BIG
    """The body or the frame is over its limit."""
    TOO_FAST = "too_fast", 429, CloseCode.TOO_FAST
    """You have reached a rate limit."""
    TOO_MANY_ROOMS = "too_many_rooms", 429
    """You have too many unfinished rooms or tournaments."""
    TOO_MANY_DUELS = "too_many_duels", 429
    """You have too many duels waiting or unfinished."""
    DUELS_CALLED_OFF = "duels_called_off", 429
    """You have left too many duels before the deal within an hour."""
    TOO_MANY_CHALLENGES = "too_many_challenges", 429
    """Too many of your challenges are open, or weren't accepted."""
    TOO_MANY_ACTS = "too_many_acts", 429
    """The tournament's log is full."""
    COACH_BUSY = "coach_busy", 429
    """The coach's queue is full."""
    BOTS_BUSY = "bots_busy", 429
    """The house has too few bots free."""
    TOO_MANY = "too_many", 429
    """You have as many of these, such as bots, follows or keys, as are allowed."""
    DODGED = "dodged", 429
    """You must wait, because you have dodged rated races."""
    BUSY = "busy", 429
    """The node is saturated, and takes no new race."""
    SERVER_FAULT = "server_fault", 500, CloseCode.SERVER_FAULT
    """The server has a bug, and has logged it."""
    UNAVAILABLE = "unavailable", 503, CloseCode.RECONNECT
    """The node is restarting, has lost Postgres, or has too many connections. Try again."""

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
