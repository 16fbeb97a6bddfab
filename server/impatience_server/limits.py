"""Every bound on what a client can grow. `docs/hosting.md` lists them for users."""

from datetime import timedelta
from typing import Final, NamedTuple


class Rate(NamedTuple):
    burst: int
    per_second: float


MAX_BODY_BYTES: Final = 16 * 1024
MAX_SEEDS_BODY_BYTES: Final = 32 * 1024
MAX_TITLE_LENGTH: Final = 80
MAX_ORGANISER_ACTS: Final = 2000
MAX_QUEUED_ANALYSES: Final = 100
PASSWORD_LENGTHS: Final = range(8, 257)
MAX_WAITING_PASSWORDS: Final = 200
MAX_LOGINS: Final = 20
MAX_BOTS_AN_ACCOUNT: Final = 5
MAX_TOKENS_A_BOT: Final = 5
MAX_BLOCKS: Final = 200
MAX_NAME_LENGTH: Final = 40
MAX_MOVES_A_SEAT: Final = 10_000
MAX_RACES_A_PAGE: Final = 100
MAX_UNSENT_BYTES: Final = 2**20

# IMPATIENCE_RATE_LIMITS=off lifts these.
MESSAGES_A_SOCKET: Final = Rate(burst=1000, per_second=100)
REQUESTS_AN_ADDRESS: Final = Rate(burst=5000, per_second=200)
GUESTS_AN_ADDRESS: Final = Rate(burst=500, per_second=500 / 3600)
WORK_MS_A_PAYER: Final = Rate(burst=2000, per_second=50)
"""For a player's hints and connections, and for the replays and open races that an address asks for."""
MAX_SOCKETS_AN_ADDRESS: Final = 1000
ACTS_A_PLAYER: Final = Rate(burst=200, per_second=1)
HEAVY_WORK_A_PLAYER: Final = Rate(burst=10, per_second=1 / 30)
"""Analyses and exports."""
WRONG_PASSWORDS_A_NAME: Final = Rate(burst=10, per_second=1 / 60)
WRONG_PASSWORDS_AN_ADDRESS: Final = Rate(burst=100, per_second=1 / 10)
REPORTS_A_PLAYER: Final = Rate(burst=10, per_second=1 / 3600)
MAX_OPEN_TOURNAMENTS: Final = 20
MAX_HOUSE_BOTS_A_HOST: Final = 14
MAX_OPEN_ROOMS: Final = 50

DEAL_WAIT: Final = timedelta(seconds=3)
AWAY_SEAT_LIFE: Final = timedelta(seconds=30)
MATCH_READY_WITHIN: Final = timedelta(seconds=30)
GHOST_READY_WITHIN: Final = timedelta(minutes=5)
EMPTY_ROOM_LIFE: Final = timedelta(hours=1)
OCCUPIED_ROOM_LIFE: Final = timedelta(days=1)
UNPLAYED_RACE_LIFE: Final = timedelta(days=1)
CHECK_IN_WINDOW: Final = timedelta(hours=1)
FURTHEST_START: Final = timedelta(days=365)
TOURNAMENT_LIFE: Final = timedelta(days=30)
UNUSED_TOKEN_LIFE: Final = timedelta(days=90)
