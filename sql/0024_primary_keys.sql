-- A table that is published for logical replication can't be updated or deleted from without a key.
ALTER TABLE deadlines ADD row_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
ALTER TABLE tournament_deadlines ADD row_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
ALTER TABLE node_faults ADD row_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
ALTER TABLE dodges ADD row_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
ALTER TABLE key_makers ADD row_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
ALTER TABLE revocations ADD row_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
ALTER TABLE service ADD is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only);
ALTER TABLE lineage ADD is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only);
ALTER TABLE unbroken_run ADD is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only);
