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

-- The random key of every fingerprint, key hash and twin key, sealed by the application's cipher. Null without one.
ALTER TABLE {schema}.belay_ledger ADD COLUMN hash_key TEXT;
-- Whether the hashes that were stored before the key have all been replaced.
ALTER TABLE {schema}.belay_ledger ADD COLUMN all_keyed BOOLEAN NOT NULL DEFAULT FALSE;
-- Whether format 1 recorded operations here. Their fingerprints leave out nulls.
ALTER TABLE {schema}.belay_ledger ADD COLUMN had_format_1 BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE {schema}.belay_ledger SET had_format_1 = EXISTS (SELECT 1 FROM {schema}.belay_operations);

-- Settled operations whose hashes cover a sensitive value, and will stop being needed. The id then takes their place.
CREATE INDEX belay_forgettable ON {schema}.belay_operations (id)
    WHERE fingerprint <> id AND (shown_arguments IS NOT NULL OR tombstone) AND (state = 'FAILED'
        OR (state = 'SUCCEEDED' AND key_hash IS NULL AND (reported_at IS NOT NULL OR kind = 'NATURAL')));

-- What workers have recorded about their tools and applications.
CREATE TABLE {schema}.belay_definitions (
    name {name} NOT NULL PRIMARY KEY,
    text TEXT NOT NULL
);

UPDATE {schema}.belay_ledger SET format = 2 WHERE id = 1;
