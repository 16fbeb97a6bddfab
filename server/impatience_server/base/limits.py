"""Every bound on what a client can grow. `docs/hosting/limits.md` lists them for users."""

from datetime import timedelta
from typing import Final, NamedTuple


class Rate(NamedTuple):
    burst: int
    per_second: float


MAX_HEADER_BYTES: Final = 64 * 1024
MAX_HEADER_LINES: Final = 200
MAX_HEADER_ITEMS: Final = 2000
"""This limits cookies, parameters and the entries of lists together, since each takes time to parse."""
MAX_BODY_CHUNKS: Final = 1024
MAX_PIPELINED_BYTES: Final = 2**20
MAX_BODY_BYTES: Final = 16 * 1024
IDEMPOTENCY_KEY_LENGTHS: Final = range(32, 129)
"""The key is all that hides a stored answer, so it must be too long to guess."""
MAX_SEEDS_BODY_BYTES: Final = 32 * 1024
MAX_TERMS_BODY_BYTES: Final = 64 * 1024
"""It holds the longest description, even with each character written as two escapes."""
MAX_ROSTER_BODY_BYTES: Final = 2**20
MAX_ROSTER_LINES: Final = 5000
MAX_ROSTER_ROW_LENGTH: Final = 4000
MAX_INVITATIONS: Final = 1024
MAX_CO_ORGANISERS: Final = 20
MAX_KEYS: Final = 20
MAX_ANNOUNCEMENTS: Final = 100
MAX_EVENTS_A_SERIES: Final = 500
MAX_CALENDAR_EVENTS: Final = 100
MAX_TITLE_LENGTH: Final = 80
MAX_ORGANISER_ACTS: Final = 2000
MAX_QUEUED_ANALYSES: Final = 100
MAX_POSITION_MOVES: Final = 5000
MAX_POSITION_BODY_BYTES: Final = 64 * 1024
MAX_SOLO_GAMES_SENT: Final = 50
MAX_SOLO_GAMES_KEPT: Final = 50_000
PASSWORD_LENGTHS: Final = range(8, 257)
MAX_WAITING_PASSWORDS: Final = 200
MAX_LOGINS: Final = 20
MAX_BOTS_AN_ACCOUNT: Final = 5
MAX_TOKENS_A_BOT: Final = 5
MAX_INBOX_ENTRIES_A_KIND: Final = 20
"""A kind may have a limit of its own."""
MAX_TOPICS_A_SOCKET: Final = 32
MAX_NOTICE_LENGTH: Final = 500
MAX_BLOCKS: Final = 200
MAX_FOLLOWS: Final = 200
MAX_OPEN_CHALLENGES: Final = 10
MAX_CHALLENGES_IN_AN_INBOX: Final = 500
MAX_SEEKS_A_PLAYER: Final = 20
MAX_WAITING_DUELS: Final = 5
"""This limits a player's waiting runs, and also their unfinished answers."""
MAX_DUELS_LISTED: Final = 100
MAX_NAME_LENGTH: Final = 40
MAX_MOVES_A_SEAT: Final = 10_000
MAX_SILENCES_A_SEAT: Final = 200
MAX_RACES_A_PAGE: Final = 100
MAX_UNDER_WAY_LISTED: Final = 100
MAX_GAMES_LISTED: Final = 30
MAX_MOVES_A_LISTED_GAME: Final = 2000
MAX_HOUSE_BOTS_A_WORKER: Final = 400
MAX_UNSENT_BYTES: Final = 2**20

# IMPATIENCE_RATE_LIMITS=off lifts these.
MESSAGES_A_SOCKET: Final = Rate(burst=1000, per_second=100)
REQUESTS_AN_ADDRESS: Final = Rate(burst=5000, per_second=200)
ANSWER_BYTES_AN_ADDRESS: Final = Rate(burst=64 * 2**20, per_second=64 * 2**20 / 3600)
GUESTS_AN_ADDRESS: Final = Rate(burst=500, per_second=500 / 3600)
WORK_MS_A_PAYER: Final = Rate(burst=2000, per_second=50)
"""This limits the processor time of a player's hints and connections, and of an address's replays and watching."""
MAX_SOCKETS_AN_ADDRESS: Final = 1000
MAX_STREAMS_AN_ADDRESS: Final = 4
ACTS_A_PLAYER: Final = Rate(burst=200, per_second=1)
HEAVY_WORK_A_PLAYER: Final = Rate(burst=10, per_second=1 / 30)
"""This limits a player's requests for analyses and exports."""
WRONG_PASSWORDS_A_NAME: Final = Rate(burst=10, per_second=1 / 60)
WRONG_PASSWORDS_AN_ADDRESS: Final = Rate(burst=100, per_second=1 / 10)
REPORTS_A_PLAYER: Final = Rate(burst=10, per_second=1 / 3600)
MAX_OPEN_TOURNAMENTS: Final = 20
MAX_HOUSE_BOTS_A_HOST: Final = 14
MAX_OPEN_ROOMS: Final = 50
DUELS_CALLED_OFF_A_PLAYER: Final = 5
"""In an hour, by leaving before the deal or by not getting ready."""
UNWANTED_CHALLENGES_A_PAIR: Final = 3
UNWANTED_CHALLENGES_A_SENDER: Final = 30
UNWANTED_CHALLENGES_A_RECIPIENT: Final = 10
"""These three are for an hour, and count the challenges that weren't accepted."""

ANSWER_LIFE: Final = timedelta(hours=1)
DEAL_WAIT: Final = timedelta(seconds=3)
"""How long a request waits for a daily deal that is still being chosen."""
AWAY_SEAT_LIFE: Final = timedelta(seconds=30)
AWAY_HOST_SEAT_LIFE: Final = timedelta(minutes=5)
"""This counts only while someone is waiting for the host."""
MATCH_READY_WITHIN: Final = timedelta(seconds=30)
CHALLENGE_LIFE: Final = timedelta(minutes=5)
CHALLENGE_KEPT: Final = timedelta(days=30)
GHOST_READY_WITHIN: Final = timedelta(minutes=5)
POSITION_LIFE: Final = timedelta(minutes=10)
RUN_LIFE: Final = timedelta(weeks=1)
EMPTY_ROOM_LIFE: Final = timedelta(hours=1)
OCCUPIED_ROOM_LIFE: Final = timedelta(days=1)
UNPLAYED_RACE_LIFE: Final = timedelta(days=1)
CHECK_IN_WINDOW: Final = timedelta(hours=1)
FURTHEST_START: Final = timedelta(days=365)
TOURNAMENT_LIFE: Final = timedelta(days=30)
LEAGUE_LIFE: Final = timedelta(days=1000)
"""The largest event in which all meet fits, with the longest windows."""
LEAGUE_NEWS_LIFE: Final = timedelta(days=62)
REVOKED_TOKEN_MEMORY: Final = timedelta(days=30)
UNUSED_TOKEN_LIFE: Final = timedelta(days=90)
