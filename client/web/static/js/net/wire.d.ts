// Generated from impatience_protocol. Run scripts/wire-types to refresh it, or to settle a conflict.

export interface Activity {
  online: number;
  days: DayOfActivity[];
}

export interface Amendment {
  name?: string;
  format?: string;
  variant?: string;
  best_of?: 1 | 3 | 5 | 7;
  time_limit_s?: number | null;
  countdown_s?: number | null;
  no_show_s?: number;
  rounds?: number | null;
  duration_s?: number | null;
  third_place?: boolean;
  max_entrants?: number | null;
  rated?: boolean;
  private?: boolean;
  check_in?: boolean;
  starts_at?: string | null;
  seeding?: string;
  deal?: string;
  spectate?: string;
  delay_s?: number;
  description?: string;
  break_s?: number;
  then?: Cut | null;
  repeat?: string | null;
  time_zone?: string;
  window_s?: number | null;
  entry_code?: string | null;
  webhook_url?: string | null;
}

export interface Analysis {
  verdict: string;
  lost_by: number | null;
  winnable_after: number | null;
  line: string[];
}

export interface Announced {
  t: "announced";
  id: string;
  tournament: string;
  name: string;
  at: string;
  text: string;
}

export interface Announcement {
  at: string;
  text: string;
}

export interface AnyOfTheTerms {
  name: string;
  format: string;
  variant: string;
  best_of: 1 | 3 | 5 | 7;
  time_limit_s: number | null;
  countdown_s: number | null;
  no_show_s: number;
  rounds: number | null;
  duration_s: number | null;
  third_place: boolean;
  max_entrants: number | null;
  rated: boolean;
  private: boolean;
  check_in: boolean;
  starts_at: string | null;
  seeding: string;
  deal: string;
  spectate: string;
  delay_s: number;
  description: string;
  break_s: number;
  then: Cut | null;
  repeat: string | null;
  time_zone: string;
  window_s: number | null;
  entry_code: string | null;
  webhook_url: string | null;
}

export interface AskHint {
  t: "hint";
}

export interface Award {
  winner: string;
}

export interface Away {
  t: "away";
}

export interface Ban {
  player: Player;
  at: string;
  moderator: Player | null;
  reason: string;
}

export interface Bans {
  bans: Ban[];
  next: string | null;
}

export interface BestTime {
  time_ms: number;
  race: string | null;
}

export interface Break {
  until: string;
  matches: string[];
}

export interface Briefing {
  t: "briefing";
  id: number;
  tournament: string;
  name: string;
  race?: string;
  reason?: string;
  rival?: string;
  next: string;
  stage?: string;
  round?: number;
  break_s?: number;
  place?: number;
  paused?: boolean;
  starts_at?: string;
  must_check_in?: boolean;
}

export interface Cancel {
  t: "cancel";
}

export interface Case {
  id: string;
  kind: string;
  player: Player;
  race: string | null;
  reporter: Player | null;
  note: string;
  evidence: unknown;
  times: number;
  opened_at: string;
  holds_result: boolean;
  name: string | null;
  is_deleted: boolean;
}

export interface Challenge {
  id: string;
  from: Player;
  to: Player;
  variant: string;
  rated: boolean;
  rematch_of: string | null;
  status: ChallengeStatus;
  ends_at: string;
  race: string | null;
  away: string[];
}

export interface ChallengeNews {
  t: "challenge_news";
  challenge: Challenge;
}

export type ChallengeStatus = "open" | "accepted" | "declined" | "withdrawn" | "expired";

export interface Challenges {
  challenges: Challenge[];
}

export interface Credentials {
  id: string;
  name: string;
  token: string;
}

export interface Cut {
  format: string;
  top: number;
  best_of: 1 | 3 | 5 | 7 | null;
}

export interface Daily {
  day: string;
  variant: string;
  ends_at: string;
  seed: string | null;
  winnable: boolean | null;
  fair: boolean;
  attempt: string | null;
  ranked: number;
  board: DailyEntry[];
  held: boolean;
  place: number | null;
  streak: number;
  beat_percent: number | null;
  unranked: string | null;
}

export interface DailyAttempt {
  id: string;
  variant: string;
  status: RaceStatus;
  rated: boolean;
  custom_seed: boolean;
  time_limit_s: number;
  spectate: string;
  delay_s: number;
  commitment: string | null;
  seed: string | null;
  winnable: boolean | null;
  grade: string | null;
  fair: boolean;
  awaits_deal: boolean;
  counts_for_average: boolean;
  seats: Seat[];
  capacity: number;
  countdown_s: number;
  origin: string;
  tournament: string | null;
  absent: string[];
  host: string | null;
  started_at: string | null;
  heat: HeatFacts | null;
  ready_by: string | null;
  tournament_name: string | null;
  billing: MatchFacts | null;
  stand_in: string | null;
  host_kept_until: string | null;
  invited: { [key: string]: InvitationStatus };
  unranked: string | null;
}

export interface DailyEntry {
  place: number;
  player: Player;
  race: string;
  peak: number;
  time_ms: number;
}

export interface DayOfActivity {
  day: string;
  sign_ups: number;
  races: number;
}

export interface DelayedClock {
  ms: number;
  end_ms: number | null;
}

export interface Deletion {
  password?: string;
}

export interface Dismiss {
  t: "dismiss";
  ids: string[];
}

export interface Dismissed {
  t: "dismissed";
  ids: string[];
}

export interface Docket {
  cases: Case[];
  log: ModerationEntry[];
  next: string | null;
  open_cases: number;
}

export interface Done {
  t: "done";
  status: SeatStatus;
}

export interface Dossier {
  player: Player;
  is_banned: boolean;
  is_deleted: boolean;
  is_moderator: boolean;
  refundable_races: number;
  refundable_points: number;
  cases: Case[];
  log: ModerationEntry[];
  next: string | null;
  ban_case: Case | null;
}

export interface Duel {
  race: string;
  status: DuelStatus;
  result: string | null;
  variant: string;
  rated: boolean;
  asked_at: string;
  expires_at: string | null;
  void: boolean;
  withdrawn: boolean;
  playing: boolean;
  unseen: boolean;
  rival: Player | null;
  outcome: string | null;
  rating: number | null;
  rating_change: number | null;
}

export type DuelStatus = "waiting" | "over" | "expired";

export interface Duels {
  duels: Duel[];
}

export interface DuelsEnded {
  t: "duels_ended";
  count: number;
  id: string;
  duel: Duel;
}

export interface Edition {
  id: string;
  name: string;
  status: TournamentStatus;
  at: string | null;
  winners: string[];
}

export interface End {
  t: "end";
  race: Race;
}

export interface Entrance {
  name: string;
  password: string;
  join_guest?: boolean;
}

export interface Entrant {
  player: string;
  checked_in: boolean;
  withdrawn: boolean;
  paused: boolean;
  removed: boolean;
  rests_until: string | null;
}

export interface Entry {
  code?: string | null;
  claim?: boolean;
}

export interface Error {
  t: "error";
  code: string;
  message: string;
  race?: string;
  limit?: number;
  retry_after_s?: number;
  reason?: string;
  topic?: string;
}

export interface Excerpt {
  name: string;
  format: string;
  variant: string;
  best_of: 1 | 3 | 5 | 7;
  time_limit_s: number | null;
  countdown_s: number | null;
  no_show_s: number;
  rounds: number | null;
  duration_s: number | null;
  third_place: boolean;
  max_entrants: number | null;
  rated: boolean;
  private: boolean;
  check_in: boolean;
  starts_at: string | null;
  seeding: string;
  deal: string;
  spectate: string;
  delay_s: number;
  description: string;
  break_s: number;
  then: Cut | null;
  repeat: string | null;
  time_zone: string;
  window_s: number | null;
  id: string;
  status: TournamentStatus;
  organiser: string;
  paused: boolean;
  cancelled: boolean;
  started_at: string | null;
  entrant_count: number;
  traits: Traits;
  organisers: string[];
  head_organiser: string;
  needs_code: boolean;
  series: string | null;
  previous: string | null;
  next: string | null;
  version: number;
  planned_rounds: number | null;
  check_in_from: string | null;
  players: { [key: string]: Player };
  entrants: Entrant[];
  removed: string[];
  standings: Standing[];
  matches: Match[];
  log: LogEntry[];
  board: HeatBoard | null;
  featured: string | null;
  announcements: Announcement[];
  breaks: Break[];
  booked: string[];
  webhook_url: string;
  is_partial: boolean;
  racers: Player[];
}

export interface Extension {
  due_at: string;
}

export interface Feature {
  match?: string | null;
}

export interface Follow {
  t: "follow";
  topic: string;
}

export interface Followed {
  player: Player;
  online: boolean;
  racing: string | null;
  race: string | null;
}

export interface Follows {
  follows: Followed[];
}

export interface FoundPlayers {
  players: Player[];
}

export type FromFollower =
  | Follow
  | Unfollow
  | Ping;

export type FromRacer =
  | Ready
  | Hold
  | Away
  | Leave
  | Move
  | AskHint
  | Stop
  | Resign
  | Ping;

export type FromSeeker =
  | Seek
  | Cancel
  | Dismiss
  | Visibility
  | Follow
  | Unfollow
  | Ping;

export interface Health {
  status: "ok";
  unheard_nodes: number;
  saturated: boolean;
}

export interface HeatBoard {
  round: number;
  is_dealt: boolean;
  field: number;
  ready: number;
  done: number;
  first_done_ms: number | null;
  peaks: number[];
  rows: HeatRow[];
}

export interface HeatFacts {
  round: number;
  rounds: number;
  field: number;
  is_sealed: boolean;
  first_done_ms: number | null;
  place: number | null;
  points: number;
}

export interface HeatRow {
  player: string;
  name: string;
  place: number;
  status: SeatStatus;
  peak: number;
  percent: number;
  time_ms: number | null;
}

export interface Hint {
  t: "hint";
  m: string | null;
}

export interface History {
  races: Race[];
  next: string | null;
  held: string[];
}

export interface Hold {
  t: "hold";
}

export interface Invitation {
  id: string;
  name: string;
  code: string;
  player: Player | null;
  has_entered: boolean;
}

export interface InvitationList {
  entry_code: string | null;
  invitations: Invitation[];
  doubled: string[];
  skipped: string[];
  is_closed: boolean;
}

export type InvitationStatus = "asked" | "away" | "declined";

export interface Invitee {
  name: string | null;
  is_entered_elsewhere?: boolean;
  needs_login?: boolean;
  next?: string;
}

export interface KeyMakers {
  players: Player[];
}

export interface KeySummary {
  id: string;
  maker: Player;
  created_at: string;
}

export interface Keys {
  keys: KeySummary[];
}

export interface LatestTimes {
  times_ms: (number | null)[];
  races: string[];
  average_ms: number | null;
  held_ms: { [key: string]: number };
}

export interface Leaderboard {
  variant: string;
  by_rating: RatedEntry[];
  by_time: TimedEntry[];
  by_average: TimedEntry[];
  me: Places | null;
  mine: OwnEntries | null;
}

export interface Leaders {
  t: "leaders";
  board: HeatBoard | null;
}

export interface Leave {
  t: "leave";
}

export interface Line {
  deal: View;
  moves: [string, string[]][];
}

export interface Lobby {
  online: number;
  waiting: { [key: string]: number };
  duels: { [key: string]: number };
}

export interface LogEntry {
  at: string;
  act: string;
  player?: string;
  match?: string;
  count?: number;
  players?: (string | null)[];
}

export interface Login {
  name: string;
  password: string;
}

export interface Match {
  id: string;
  section: string;
  round: number;
  players: (string | null)[];
  status: string;
  winner: string | null;
  outcome: string | null;
  wins: number[];
  races: string[];
  live_race: string | null;
  winner_to: string | null;
  run: Run | null;
  due_at: string | null;
  played: string[];
}

export interface MatchFacts {
  match: string;
  stage: string | null;
  round: number;
  best_of: number;
  wins: number[];
  may_sit_out: boolean;
  deal: number | null;
  result: string | null;
}

export interface MatchNews {
  t: "match_news";
  id: string;
  reason: string;
  match: OpenMatch;
}

export interface Matched {
  t: "matched";
  race: string;
  tournament?: string;
  ready_within_ms?: number;
}

export interface Me {
  player: Player;
  moderator: boolean;
  bots: OwnBot[];
  blocked: Player[];
  has_recovery_code: boolean;
  is_name_imposed: boolean;
  memos: OwnMemo[];
}

export interface Memo {
  t: "memo";
  memo: OwnMemo;
}

export interface ModerationEntry {
  at: string;
  moderator: Player | null;
  act: string;
  player: Player | null;
  detail: string;
  tournament: string | null;
}

export interface ModerationLog {
  log: ModerationEntry[];
  next: string | null;
}

export interface Move {
  t: "move";
  n: number;
  m: string;
  house_pause_ms?: number;
}

export interface NameLanguage {
  language: string;
}

export interface NewAccount {
  id: string;
  name: string;
  token: string;
  recovery_code: string;
}

export interface NewAnnouncement {
  text: string;
}

export interface NewBot {
  level?: string;
}

export interface NewChallenge {
  player: string;
  variant: string;
  rated?: boolean;
  rematch_of?: string | null;
}

export interface NewDuel {
  variant: string;
  rated?: boolean;
}

export interface NewGhostRace {
  seat?: number | null;
}

export interface NewGuest {
  name?: string | null;
  bot?: boolean;
}

export interface NewKey {
  id: string;
  key: string;
}

export interface NewName {
  name: string;
}

export interface NewPassword {
  old_password: string;
  new_password: string;
}

export interface NewRace {
  variant: string;
  seats?: number;
  time_limit_s?: number | null;
  countdown_s?: number;
  seed?: string | number | null;
  spectate?: string;
  delay_s?: number;
  deal?: string;
  bots?: string[];
}

export interface Notice {
  t: "notice";
  id?: string;
  text?: string;
}

export interface Ok {
  t: "ok";
  n: number;
  ms: number;
  up: string[];
  credit_ms: number;
  view?: View;
}

export interface OpenMatch {
  tournament: string;
  name: string;
  variant: string;
  paused: boolean;
  match: string;
  rival: Player;
  due_at: string;
  best_of: number;
  deal: number | null;
  race: string | null;
}

export interface OpenMatches {
  matches: OpenMatch[];
}

export interface OpenSeek {
  id: string;
  player: Player;
  variant: string;
  rating: number | null;
  mixed: boolean;
}

export interface OpenSeeks {
  online: number;
  seeks: OpenSeek[];
}

export interface Outlook {
  id: string;
  verdict: string;
  winnable_after: number | null;
}

export interface OwnBot {
  player: Player;
  tokens: TokenSummary[];
}

export interface OwnEntries {
  by_rating: RatedEntry | null;
  by_time: TimedEntry | null;
  by_average: TimedEntry | null;
}

export interface OwnMemo {
  id: string;
  kind: string;
  name?: string;
  variant?: string;
  points?: number;
}

export interface OwnPassword {
  password: string;
}

export interface OwnRows {
  entrants: Entrant[];
  standings: Standing[];
  matches: Match[];
  players: { [key: string]: Player };
}

export interface PastedRoster {
  text: string;
  columns?: number[] | null;
  has_headings?: boolean | null;
  across?: boolean;
}

export interface PastedTable {
  rows: string[][];
  columns: number[];
  has_headings: boolean;
}

export interface Pause {
  paused?: boolean;
}

export interface Ping {
  t: "ping";
}

export interface Places {
  by_rating: number | null;
  by_time: number | null;
  by_average: number | null;
}

export interface PlayedGame {
  race: string;
  started_at: string;
  variant: string;
  seed: string;
  seat: ReplaySeat;
}

export interface PlayedGames {
  games: PlayedGame[];
}

export interface Player {
  id: string;
  name: string;
  bot: boolean;
  level?: string;
  account?: boolean;
  is_deleted?: boolean;
}

export interface Podium {
  tournament: string;
  name: string;
  place: number;
  at: string;
}

export interface Podiums {
  podiums: Podium[];
}

export interface Pong {
  t: "pong";
}

export interface PostFailure {
  at: string;
  cause: string;
  status: number | null;
  answer: string;
}

export interface Preferences {
  chosen: { [key: string]: string };
}

export interface Problem {
  error: string;
  message: string;
  limit?: number;
  retry_after_s?: number;
  match?: string;
  line?: number;
  tournament?: string;
  reason?: string;
}

export interface Profile {
  id: string;
  name: string;
  bot: boolean;
  level?: string;
  account?: boolean;
  is_deleted?: boolean;
  ratings: { [key: string]: Rating };
}

export interface Programme {
  live: Race[];
  recordings: Race[];
}

export interface Progress {
  t: "progress";
  seat: number;
  foundation: number;
  peak: number;
  status: SeatStatus;
  percent: number;
  credit_ms: number;
  done_ms?: number;
}

export interface Proposal {
  name: string;
  format: string;
  variant: string;
  best_of?: 1 | 3 | 5 | 7;
  time_limit_s?: number | null;
  countdown_s?: number | null;
  no_show_s?: number;
  rounds?: number | null;
  duration_s?: number | null;
  third_place?: boolean;
  max_entrants?: number | null;
  rated?: boolean;
  private?: boolean;
  check_in?: boolean;
  starts_at?: string | null;
  seeding?: string;
  deal?: string;
  spectate?: string;
  delay_s?: number;
  description?: string;
  break_s?: number;
  then?: Cut | null;
  repeat?: string | null;
  time_zone?: string;
  window_s?: number | null;
  entry_code?: string | null;
  webhook_url?: string | null;
}

export interface PushKey {
  key: string;
}

export interface Race {
  id: string;
  variant: string;
  status: RaceStatus;
  rated: boolean;
  custom_seed: boolean;
  time_limit_s: number;
  spectate: string;
  delay_s: number;
  commitment: string | null;
  seed: string | null;
  winnable: boolean | null;
  grade: string | null;
  fair: boolean;
  awaits_deal: boolean;
  counts_for_average: boolean;
  seats: Seat[];
  capacity: number;
  countdown_s: number;
  origin: string;
  tournament: string | null;
  absent: string[];
  host: string | null;
  started_at: string | null;
  heat: HeatFacts | null;
  ready_by: string | null;
  tournament_name: string | null;
  billing: MatchFacts | null;
  stand_in: string | null;
  host_kept_until: string | null;
  invited: { [key: string]: InvitationStatus };
}

export interface RaceAnalysis {
  status: string;
  seats: Analysis[] | null;
}

export interface RaceEnded {
  t: "race_ended";
  id: string;
  race: Race;
}

export type RaceStatus = "waiting" | "countdown" | "running" | "over" | "aborted";

export interface RatedEntry {
  rating: number;
  races: number;
  provisional: boolean;
  player: Player;
  place: number;
}

export interface Rating {
  rating: number;
  races: number;
  provisional: boolean;
}

export interface Ready {
  t: "ready";
}

export interface Record {
  wins: number;
  ties: number;
  losses: number;
}

export interface Recovery {
  name: string;
  recovery_code: string;
  password: string;
  join_guest?: boolean;
}

export interface RecoveryCode {
  recovery_code: string;
}

export interface Rematch {
  t: "rematch";
  race: string;
  by: string;
}

export interface Replay {
  format: string;
  version: number;
  race: string;
  started_at: string;
  variant: string;
  seed: string;
  commitment: string;
  time_limit_s: number;
  aborted: boolean;
  seats: ReplaySeat[];
}

export interface ReplaySeat {
  player: string;
  name: string;
  ghost: boolean;
  status: SeatStatus;
  done_ms: number | null;
  place: number | null;
  peak: number;
  time_ms: number;
  score: number;
  hints: number;
  undos: number;
  credit_ms: number;
  moves: [number, string][];
}

export interface Report {
  player: string;
  race?: string | null;
  note?: string;
}

export interface Resign {
  t: "resign";
}

export interface Room {
  t: "room";
  race: Race;
  clock_ms: number;
}

export interface RosterGate {
  is_closed: boolean;
}

export interface RosterPreview {
  names: string[];
  doubled: string[];
  skipped: string[];
  table: PastedTable;
}

export interface Ruling {
  act: string;
  name?: string | null;
  reason?: string;
}

export interface Run {
  status: SeatStatus;
  peak: number;
  time_ms: number;
  place: number | null;
  points: number;
}

export interface Screen {
  status: TournamentStatus;
  paused: boolean;
  cancelled: boolean;
  next: string | null;
  field: number;
  standings: Standing[];
  bracket: ShownMatch[];
  live: ShownMatch[];
  id: string;
  previous: string | null;
  name: string;
  format: string;
  traits: Traits;
  variant: string;
  best_of: number;
  delay_s: number;
  featured: string | null;
  racing: string[];
  players: { [key: string]: Player };
  ratings: { [key: string]: number };
}

export interface SeasonRow {
  player: string;
  place: number;
  points: number;
  played: number;
  wins: number;
}

export interface Seat {
  player: Player;
  status: SeatStatus;
  foundation: number;
  peak: number;
  percent: number;
  credit_ms: number;
  done_ms: number | null;
  away: boolean;
  ghost: boolean;
  place: number | null;
  time_ms: number | null;
  moves: number | null;
  score: number | null;
  hints: number | null;
  undos: number | null;
  rating: number | null;
  rating_change: number | null;
}

export interface SeatError {
  t: "error";
  code: string;
  message: string;
  n: number;
  view: View | null;
  request?: string;
  limit?: number;
  retry_after_s?: number;
}

export interface SeatMove {
  t: "move";
  seat: number;
  n: number;
  m: string;
  ms: number;
  up: string[];
  view?: View;
}

export type SeatStatus = "waiting" | "ready" | "playing" | "cleared" | "stopped" | "resigned" | "unfinished";

export interface Seeds {
  players: string[];
}

export interface Seek {
  t: "seek";
  variant: string;
  rated?: boolean;
  mixed?: boolean;
}

export interface SeekAnswer {
  rated?: boolean;
}

export interface Seeking {
  t: "seeking";
  variant: string;
}

export interface Series {
  id: string;
  name: string;
  season: number;
  seasons: number[];
  events: Edition[];
  table: SeasonRow[];
  players: { [key: string]: Player };
}

export interface Showcase {
  live: Race[];
  recent: Race[];
  held: string[];
}

export interface ShownMatch {
  id: string;
  section: string;
  stage: string | null;
  round: number;
  players: (string | null)[];
  status: string;
  winner: string | null;
  outcome: string | null;
  wins: number[];
  live_race: string | null;
  winner_to: string | null;
}

export interface SiteNotice {
  id: string | null;
  text: string | null;
}

export interface Snapshot {
  status: TournamentStatus;
  paused: boolean;
  cancelled: boolean;
  next: string | null;
  field: number;
  standings: Standing[];
  bracket: ShownMatch[];
  live: ShownMatch[];
}

export interface SoloHint {
  move: string | null;
}

export interface SoloPosition {
  variant: string;
  seed: string;
  moves: string[];
}

export interface SoloResult {
  id: string;
  variant: string;
  won: boolean;
  time_ms: number;
  moves: number;
  score: number;
  hints: number;
  undos: number;
}

export interface SoloResults {
  games: SoloResult[];
}

export interface SoloStatistics {
  variants: { [key: string]: SoloTally };
}

export interface SoloTally {
  played: number;
  won: number;
  streak: number;
  best_streak: number;
  best_time_ms: number | null;
  best_score: number;
}

export interface Stamp {
  value: string;
}

export interface Standing {
  player: string;
  place: number;
  points: number;
  tie_break: number;
  wins: number;
  ties: number;
  losses: number;
  on_streak: boolean;
  is_out: boolean;
  is_absent: boolean;
  is_removed: boolean;
}

export interface Start {
  t: "start";
  race: Race;
  view: View;
}

export interface State {
  t: "state";
  race: Race;
  seat: number;
  n: number;
  view: View | null;
  clock_ms: number;
  line?: Line;
  idle_at_ms?: number;
}

export interface Statistics {
  rating_history: { [key: string]: number[] };
  best_times: { [key: string]: BestTime };
  record: Record;
  head_to_head: Record | null;
  held_times: { [key: string]: number };
  best_averages: { [key: string]: number };
  latest_times: { [key: string]: LatestTimes };
}

export interface Stop {
  t: "stop";
}

export interface Subscription {
  endpoint: string;
  keys: SubscriptionKeys;
}

export interface SubscriptionKeys {
  p256dh: string;
  auth: string;
}

export interface Summary {
  name: string;
  format: string;
  variant: string;
  best_of: 1 | 3 | 5 | 7;
  time_limit_s: number | null;
  countdown_s: number | null;
  no_show_s: number;
  rounds: number | null;
  duration_s: number | null;
  third_place: boolean;
  max_entrants: number | null;
  rated: boolean;
  private: boolean;
  check_in: boolean;
  starts_at: string | null;
  seeding: string;
  deal: string;
  spectate: string;
  delay_s: number;
  description: string;
  break_s: number;
  then: Cut | null;
  repeat: string | null;
  time_zone: string;
  window_s: number | null;
  id: string;
  status: TournamentStatus;
  organiser: string;
  paused: boolean;
  cancelled: boolean;
  started_at: string | null;
  entrant_count: number;
  traits: Traits;
  organisers: string[];
  head_organiser: string;
  needs_code: boolean;
  series: string | null;
  previous: string | null;
  next: string | null;
}

export interface Terms {
  name: string;
  format: string;
  variant: string;
  best_of: 1 | 3 | 5 | 7;
  time_limit_s: number | null;
  countdown_s: number | null;
  no_show_s: number;
  rounds: number | null;
  duration_s: number | null;
  third_place: boolean;
  max_entrants: number | null;
  rated: boolean;
  private: boolean;
  check_in: boolean;
  starts_at: string | null;
  seeding: string;
  deal: string;
  spectate: string;
  delay_s: number;
  description: string;
  break_s: number;
  then: Cut | null;
  repeat: string | null;
  time_zone: string;
  window_s: number | null;
}

export interface Time {
  now_ms: number;
}

export interface TimedEntry {
  time_ms: number;
  race: string | null;
  player: Player;
  place: number;
}

export type ToFollower =
  | Update
  | Error;

export type ToRacer =
  | State
  | Start
  | Ok
  | SeatError
  | Progress
  | Hint
  | Done
  | End
  | Rematch;

export type ToRunner =
  | Leaders
  | Error;

export type ToSeeker =
  | Seeking
  | Matched
  | DuelsEnded
  | RaceEnded
  | MatchNews
  | ChallengeNews
  | Announced
  | Memo
  | Briefing
  | Dismissed
  | Update
  | Notice
  | Error;

export type ToWatcher =
  | WatchState
  | Room
  | WatchStart
  | SeatMove
  | Watching
  | Progress
  | End
  | Error;

export interface Today {
  day: string;
}

export interface TokenSummary {
  id: string;
  created_at: string;
}

export interface Tournament {
  name: string;
  format: string;
  variant: string;
  best_of: 1 | 3 | 5 | 7;
  time_limit_s: number | null;
  countdown_s: number | null;
  no_show_s: number;
  rounds: number | null;
  duration_s: number | null;
  third_place: boolean;
  max_entrants: number | null;
  rated: boolean;
  private: boolean;
  check_in: boolean;
  starts_at: string | null;
  seeding: string;
  deal: string;
  spectate: string;
  delay_s: number;
  description: string;
  break_s: number;
  then: Cut | null;
  repeat: string | null;
  time_zone: string;
  window_s: number | null;
  id: string;
  status: TournamentStatus;
  organiser: string;
  paused: boolean;
  cancelled: boolean;
  started_at: string | null;
  entrant_count: number;
  traits: Traits;
  organisers: string[];
  head_organiser: string;
  needs_code: boolean;
  series: string | null;
  previous: string | null;
  next: string | null;
  version: number;
  planned_rounds: number | null;
  check_in_from: string | null;
  players: { [key: string]: Player };
  entrants: Entrant[];
  removed: string[];
  standings: Standing[];
  matches: Match[];
  log: LogEntry[];
  board: HeatBoard | null;
  featured: string | null;
  announcements: Announcement[];
  breaks: Break[];
  booked: string[];
  webhook_url: string;
}

export type TournamentStatus = "open" | "running" | "over";

export interface Tournaments {
  mine: Summary[];
  open: Summary[];
  running: Summary[];
  over: Summary[];
}

export interface Traits {
  min_entrants: number;
  max_entrants: number;
  max_rounds: number;
  takes_rounds: boolean;
  takes_duration: boolean;
  takes_third_place: boolean;
  is_bracket: boolean;
  has_losers_bracket: boolean;
  has_rounds: boolean;
  has_heats: boolean;
  takes_window: boolean;
  uses_seeding: boolean;
  allows_late_entry: boolean;
  allows_sitting_out: boolean;
  tie_break: string | null;
}

export interface UnderWay {
  races: Race[];
}

export interface Unfollow {
  t: "unfollow";
  topic: string;
}

export interface Update {
  t: "update";
  fields?: { [key: string]: unknown };
  merged?: { [key: string]: { [key: string]: unknown } };
  spliced?: { [key: string]: unknown[] };
  anew?: boolean;
  more?: boolean;
  topic?: string;
}

export interface View {
  piles: { [key: string]: (string | null)[] };
  score: number;
  recycles: number;
}

export interface Visibility {
  t: "visibility";
  hidden: boolean;
}

export interface WatchStart {
  t: "start";
  race: Race;
  views: View[] | null;
}

export interface WatchState {
  t: "state";
  race: Race;
  views: View[] | null;
  n: number[] | null;
  clock_ms: number;
  watching: number;
}

export interface Watching {
  t: "watching";
  count: number;
}

export interface Webhook {
  webhook_url: string | null;
  tried_at: string | null;
  failure: PostFailure | null;
}
