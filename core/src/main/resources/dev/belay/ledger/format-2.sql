-- Belay's ledger, from format 1 to format 2.

-- The task and the model's reply that asked for the operation. Calls of one reply are separate actions.
ALTER TABLE {schema}.belay_operations ADD COLUMN reply TEXT;

-- How the wall clock stood against a machine's monotonic clock at the first attempt, and when the lease was last
-- written: the id of the machine's boot, a space, and the difference in microseconds.
ALTER TABLE {schema}.belay_operations ADD COLUMN first_attempt_clock TEXT;
ALTER TABLE {schema}.belay_operations ADD COLUMN lease_clock TEXT;

-- An operator's retry must find an equal call of another unnamed conversation, even one that has been reported.
CREATE INDEX belay_reported_twins ON {schema}.belay_operations (twin_key, state_since)
    WHERE twin_key IS NOT NULL AND reported_at IS NOT NULL;

UPDATE {schema}.belay_ledger SET format = 2 WHERE id = 1;
