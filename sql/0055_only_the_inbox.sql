-- when older nodes have stopped
DROP TRIGGER send_for_older_node ON seats;
DROP TRIGGER send_for_older_node ON challenges;
DROP FUNCTION send_for_older_node, send_unless_sent;
DROP TABLE memos;
DROP TABLE briefings;
DROP INDEX announcements_at_idx;
ALTER TABLE duels DROP is_news, DROP closed_at;
