-- Set if the fault is the burial of a node that had a worker: the last migration that the node knew.
ALTER TABLE node_faults ADD worker_schema integer;
