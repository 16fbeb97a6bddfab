-- holds_result: the player's result in the case's race stays off the boards. Only a dismissal lifts this.
ALTER TABLE cases ADD holds_result boolean NOT NULL DEFAULT false;
