-- when older nodes have stopped
DROP TABLE lineage;
DROP TABLE unbroken_run;
