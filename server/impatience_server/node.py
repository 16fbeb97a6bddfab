"""One running server's parts, wired together."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from .base import metrics
from .base.background import Background
from .base.database import OUTAGE, Pool, open_pool
from .base.errors import CannotStart
from .base.migrations import finish_migrating, migrate
from .base.settings import Settings
from .base.urls import cause_of
from .cluster.bus import Bus, ValkeyBus
from .cluster.clock import Clock
from .cluster.deadlines import Deadlines
from .cluster.heartbeat import Heartbeat
from .cluster.lineage import Lineage
from .cluster.outages import BEAT
from .cluster.peers import Peers
from .cluster.roster import Roster, forget_old_faults
from .daily.joining import move_attempts, second_attempts
from .daily.setbacks import withdraw_daily_deals
from .deals.pool import count_deals, empty_pool
from .duels.joining import duels_that_stay, move_duels
from .duels.listings import waiting_counts
from .duels.settling import Expiry, settle_duel, withdraw_runs, withdraw_runs_of
from .lobby.challenges import Challenger, forget_challenges
from .lobby.dodging import forget_old_dodges, note_dodges
from .lobby.overview import Overview
from .lobby.presence import Presence
from .lobby.queue import Queue
from .lobby.visits import forget_visits
from .messaging.delivery import Delivery
from .messaging.inbox import forget_expired_entries
from .messaging.topics import Topics
from .moderation.cases import anonymise_cases, move_cases, reopen_holding_cases
from .moderation.flags import flag_scripts, flag_traded_wins
from .moderation.log import anonymise_log
from .net.load import Load
from .net.throttle import Throttle
from .players.blocks import copy_blocks
from .players.follows import copy_follows, forget_follows
from .players.identity import Identity
from .players.passwords import Passwords
from .players.preferences import forget_preferences
from .players.revocations import forget_old_revocations
from .players.site_notice import NoticeCache
from .players.steps import AccountSteps
from .players.store import Players
from .races.bulk import BulkReplays
from .races.feeds import DEAL_POLL_S, POLL_S, Feeds
from .races.journal import Journal
from .races.rows import wake_races_of_nodes, wake_races_of_players
from .races.setbacks import withdraw_race_seeds
from .races.store import Races
from .ratings.ranked import refresh_ranked
from .ratings.results import move_best_times, note_best_times, rate_race
from .spectating.broadcasts import Broadcasts
from .spectating.key_holders import KeyHolders
from .spectating.keys import refuse_seat_to_key_maker, revoke_keys_made_by
from .spectating.setbacks import withdraw_keys
from .tournaments.accounts import bar_entrants, leave_organised_events, readmit_entrants
from .tournaments.director import Director
from .tournaments.documents.public import Documents
from .tournaments.documents.screens import forget_shown_snapshots
from .tournaments.entering.invitations import forget_invitations
from .tournaments.organising.co_organisers import stop_co_organising
from .tournaments.running.results import queue_result

_QUICK_POLL_S = 1
_TIDY_S = 60

# A result is judged before it can become a best time.
_ENDING_STEPS = (queue_result, rate_race, flag_scripts, flag_traded_wins, note_best_times, note_dodges, settle_duel)
# The pool is emptied twice, since a race may take a deal from it meanwhile, or put one back.
_SETBACK_STEPS = (empty_pool, withdraw_daily_deals, withdraw_runs, withdraw_race_seeds, empty_pool, withdraw_keys)


class Node:
    def __init__(self, settings: Settings, pool: Pool, reserved: Pool, bus: Bus) -> None:
        """`reserved` serves the journal and the heartbeat, which a rush of requests must not hold up."""
        self.pool = pool
        self.background = Background()
        self.clock = Clock()
        lineage = Lineage(_SETBACK_STEPS)
        self._reserved, self._roster = reserved, Roster(reserved, lineage, wake_races_of_nodes)
        self.heartbeat = Heartbeat(self._roster, self.clock, pool, settings.worker)
        self.throttle = Throttle(pool, settings.rate_limits, settings.proxies)
        self.passwords = Passwords()
        self.players = Players(pool)
        self.account_steps = AccountSteps(
            after_sign_up=[refresh_ranked],
            after_erasure=[
                leave_organised_events,
                anonymise_cases,
                anonymise_log,
                wake_races_of_players,
                bar_entrants,
                stop_co_organising,
                forget_invitations,
                forget_preferences,
                forget_challenges,
                forget_follows,
                forget_visits,
                revoke_keys_made_by,
                withdraw_runs_of,
                refresh_ranked,
            ],
            after_ban=[
                wake_races_of_players,
                leave_organised_events,
                forget_challenges,
                bar_entrants,
                stop_co_organising,
                revoke_keys_made_by,
                withdraw_runs_of,
                refresh_ranked,
            ],
            after_unban=[readmit_entrants, refresh_ranked, reopen_holding_cases],
            before_joining=[second_attempts, duels_that_stay],
            after_joining=[move_attempts, move_duels, move_cases, move_best_times, copy_blocks, copy_follows],
        )
        self.contact = settings.contact
        self.notice = NoticeCache(pool)
        self.delivery = Delivery(pool, bus, self.clock, self.background)
        self.topics = Topics(self, pool, bus, self.throttle, self.background)
        self.identity = Identity(pool, self.players, settings.extra_origins, bus, self.background)
        self.feeds = Feeds(pool, bus, self.heartbeat, self.background)
        self.deadlines = Deadlines(pool, self.clock, "deadlines", "race_id")
        self._tournament_deadlines = Deadlines(pool, self.clock, "tournament_deadlines", "tournament_id")
        self.races = Races(
            pool,
            self.clock,
            self.heartbeat,
            lineage,
            self.feeds,
            self.deadlines,
            _ENDING_STEPS,
            refuse_seat_to_key_maker,
        )
        self.races.on_ended = lambda race: self._tournament_deadlines.expect() if race.tournament_id else None
        self._run_deadlines = Deadlines(pool, self.clock, "duels", "run_id")
        self._run_expiry = Expiry(pool, self.clock, self.races)
        self.load = Load(settings.rate_limits if settings.shed_load is None else settings.shed_load)
        self.journal = Journal(reserved, self.heartbeat, self.deadlines, self.load)
        self.queue = Queue(pool, self.clock, self.delivery)
        self.presence = Presence(pool, self.heartbeat)
        self.overview = Overview(pool, waiting_counts)
        self.challenger = Challenger(pool, self.clock, self.delivery, settings.rate_limits)
        self.bulk_replays = BulkReplays(pool)
        self.broadcasts = Broadcasts(pool, self.feeds, self.clock, self.heartbeat, self.throttle, self.background)
        self.key_holders = KeyHolders(pool, bus, self.background)
        self.tournaments = Documents(pool)
        self.director = Director(
            pool,
            self.clock,
            self.races,
            self.delivery,
            self.topics,
            self._tournament_deadlines,
            self.background,
            settings.rate_limits,
        )
        self.heartbeat.on_fault += [self.tournaments.forget, self.feeds.forget]
        self.peers = Peers(pool, bus, self._roster, self.heartbeat, self.clock)
        self._bus = bus
        self._has_metrics = bool(settings.metrics_port)

    async def start(self) -> None:
        await self.clock.start(self._reserved)
        await self.heartbeat.enrol()
        self.background.start(self.heartbeat.run(self.journal, self.feeds.has_racers))
        self.background.every(BEAT.total_seconds(), self.heartbeat.watch_for_pauses)
        self.background.start(self._bus.run())
        self.background.start(self.journal.run())
        self.background.start(self.deadlines.run(self.races.advance, self.background))
        self.background.start(self._tournament_deadlines.run(self.director.advance, self.background))
        self.background.start(self._run_deadlines.run(self._run_expiry.expire, self.background))
        self.background.every(_QUICK_POLL_S, self.delivery.poll)
        self.background.every(_QUICK_POLL_S, self.topics.poll)
        self.background.every(_QUICK_POLL_S, self.notice.poll)
        self.background.every(POLL_S, self._keep_up)
        self.background.every(POLL_S, self.feeds.poll)
        self.background.every(DEAL_POLL_S, self.feeds.poll_for_deals)
        self.background.every(_QUICK_POLL_S, self.queue.poll)
        self.background.start(self.presence.run())
        self.background.every(POLL_S, self.presence.poll)
        self.background.every(POLL_S, self.broadcasts.count)
        self.background.every(POLL_S, self.identity.close_revoked)
        self.background.every(POLL_S, self.key_holders.close_revoked)
        self.background.every(POLL_S, self.peers.announce_this_node)
        self.background.every(POLL_S, self.peers.call_the_roll)
        self.background.start(self.load.run())
        if self._has_metrics:
            self.background.every(POLL_S, self._measure)
        self.background.every(_TIDY_S, self._tidy)

    async def _keep_up(self) -> None:
        """These take turns, so that the journal and the heartbeat always have a reserved connection each."""
        if self.heartbeat.is_healthy:
            await self._roster.bury_the_silent(self.clock.now())
            # If this moves the clock forward, a beat comes before the next round can take the node for dead.
            await self.clock.keep_in_step(self._reserved)
            await self.journal.shelve()

    async def _measure(self) -> None:
        metrics.UNHEARD_NODES.set(len(self.peers.unheard))
        await count_deals(self.pool)

    async def _tidy(self) -> None:
        await self.throttle.forget_the_idle()
        await self.races.delete_unplayed()
        await self.director.delete_unplayed()
        await forget_expired_entries(self.pool, self.clock.now())
        await forget_shown_snapshots(self.pool, self.clock.now())
        await forget_old_dodges(self.pool)
        await self.challenger.forget_old()
        await self.players.expire_guests()
        await forget_old_revocations(self.pool)
        await forget_old_faults(self.pool, self.clock.now())

    async def stop(self) -> None:
        await self.background.stop()
        self.passwords.close()
        await self.heartbeat.resign()


@asynccontextmanager
async def running_node(settings: Settings, database_url: str) -> AsyncIterator[Node]:
    async with AsyncExitStack() as stack:
        try:
            pool = await open_pool(database_url, size=8)
            stack.callback(pool.terminate)
            put_off = await migrate(pool)
            reserved = await open_pool(database_url, size=3)
            stack.callback(reserved.terminate)
            bus = await ValkeyBus.connect(settings.redis_url) if settings.redis_url else Bus()
            stack.push_async_callback(bus.close)
            node = Node(settings, pool, reserved, bus)
            stack.push_async_callback(node.stop)
            await node.start()
            node.background.start(finish_migrating(pool, put_off))
        except OUTAGE as error:
            raise CannotStart(f"the database failed during the start: {cause_of(error)}") from None
        yield node
