-- when older nodes have stopped
DROP TABLE lineage;
