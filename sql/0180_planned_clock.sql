-- Postgres parses and plans an SQL function again for each statement that calls it. This one keeps its plan.
CREATE OR REPLACE FUNCTION service_now() RETURNS timestamptz LANGUAGE plpgsql
AS 'BEGIN RETURN (SELECT clock_timestamp() + skew FROM service); END';
