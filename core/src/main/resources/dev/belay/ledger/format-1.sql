-- Belay's ledger, format 1. Times are microseconds since 1970 in UTC.

CREATE TABLE {schema}.belay_ledger (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    format      INTEGER NOT NULL,
    -- The version of every guard that has no row.
    guard_floor BIGINT NOT NULL
);

INSERT INTO {schema}.belay_ledger (id, format, guard_floor) VALUES (1, 1, 0);

-- What the latest worker to start runs each side effect by, for processes that lack the tool.
CREATE TABLE {schema}.belay_tools (
    tool     {name} NOT NULL PRIMARY KEY,
    -- Such as LEASE=PT30S, separated by spaces.
    timings  TEXT NOT NULL,
    deadline BIGINT NOT NULL
) {clustered};

CREATE TABLE {schema}.belay_guards (
    name      {name} NOT NULL PRIMARY KEY,
    version   BIGINT NOT NULL,
    raised_at BIGINT NOT NULL
) {clustered};

CREATE INDEX belay_guards_by_age ON {schema}.belay_guards (raised_at);

CREATE TABLE {schema}.belay_operations (
    id                {name} NOT NULL PRIMARY KEY,
    tool              {name} NOT NULL,
    signature         TEXT NOT NULL,
    fingerprint       {name} NOT NULL,
    conversation      {name} NOT NULL,
    tenant            {name},
    principal         TEXT,
    -- The conversation's id (hashed if it has a space or over 48 characters), a space, and a hash of the whole caller.
    scope             {name} NOT NULL,
    sequence          BIGINT NOT NULL,
    key_hash          {name},
    key_label         {name},
    twin_key          {name},
    dependency        TEXT NOT NULL,
    owner             {name} NOT NULL,
    kind              TEXT NOT NULL,
    key_ttl           BIGINT NOT NULL,
    needs_approval    BOOLEAN NOT NULL,
    reconcilable      BOOLEAN NOT NULL,
    repeat_of         {name},
    trace             TEXT,
    created_at        BIGINT NOT NULL,

    version           BIGINT NOT NULL,
    revision          BIGINT NOT NULL,
    tombstone         BOOLEAN NOT NULL,
    -- True while it runs, and from its success until its task ends normally or retention stops waiting for that.
    in_hand           BOOLEAN NOT NULL,

    state             {name} NOT NULL,
    state_since       BIGINT NOT NULL,
    failure_class     TEXT,
    retryable         BOOLEAN NOT NULL,
    not_before        BIGINT,

    attempts          BIGINT NOT NULL,
    -- Attempt numbers, separated by commas.
    in_doubt          TEXT NOT NULL,
    in_flight         TEXT NOT NULL,
    first_attempt_at  BIGINT,
    runner            TEXT,
    run_until         BIGINT NOT NULL,
    lease_until       BIGINT NOT NULL,

    decided_by        TEXT,
    granted           BOOLEAN NOT NULL,
    decision_until    BIGINT,

    task              TEXT,
    -- The task that need not read it again: the one that was handed its success, or that left it to a person to approve.
    seen_by           {name},
    was_in_doubt      BOOLEAN NOT NULL,
    reported_at       BIGINT,
    reported_sequence BIGINT NOT NULL,

    due_at            BIGINT,
    request           TEXT NOT NULL,
    notice_due        BOOLEAN NOT NULL,
    rounds            BIGINT NOT NULL,
    doubt_since       BIGINT,

    arguments         TEXT,
    shown_arguments   TEXT,
    output            TEXT,
    message           TEXT,

    -- Random tokens of the latest commits, by which a worker recognises one whose acknowledgement it lost.
    commits           TEXT NOT NULL,
    -- One JSON array a line: time, kind, state, actor, detail.
    history           TEXT NOT NULL
);

-- Some conditions below say that an index's first column is not null, though it never is. That keeps a query which does
-- not name the column from reading the whole index, as PostgreSQL would while its statistics show the index as empty.

-- An operation is usually written three times: as running, as succeeded, and as reported. belay_reported and the indexes
-- by state, tenant, tool and owner leave out the first two versions, which are found through these two small ones.
CREATE INDEX belay_unreported ON {schema}.belay_operations
    (scope, coalesce(seen_by, ''), substr(fingerprint, 1, 8), sequence) WHERE reported_at IS NULL AND scope IS NOT NULL;
CREATE INDEX belay_in_hand ON {schema}.belay_operations (state, created_at, id) WHERE in_hand;

-- What a call must know.
CREATE INDEX belay_reported ON {schema}.belay_operations (scope, state, substr(fingerprint, 1, 8), sequence)
    WHERE reported_at IS NOT NULL AND scope IS NOT NULL;
CREATE INDEX belay_decided ON {schema}.belay_operations (scope, sequence)
    WHERE needs_approval AND reported_at IS NOT NULL AND scope IS NOT NULL;
CREATE INDEX belay_keys ON {schema}.belay_operations (key_hash) WHERE key_hash IS NOT NULL;
CREATE INDEX belay_twins ON {schema}.belay_operations (twin_key) WHERE twin_key IS NOT NULL AND reported_at IS NULL;
CREATE INDEX belay_repeats ON {schema}.belay_operations (repeat_of) WHERE repeat_of IS NOT NULL;

-- Recovery.
CREATE INDEX belay_due ON {schema}.belay_operations (due_at) WHERE due_at IS NOT NULL;

-- Operators and retention.
CREATE INDEX belay_by_state ON {schema}.belay_operations (state, created_at, id) WHERE NOT in_hand AND NOT tombstone;
CREATE INDEX belay_by_tenant ON {schema}.belay_operations (tenant, state, created_at, id)
    WHERE NOT in_hand AND NOT tombstone AND tenant IS NOT NULL;
CREATE INDEX belay_by_tenant_and_tool ON {schema}.belay_operations (tenant, tool, state, created_at, id)
    WHERE NOT in_hand AND NOT tombstone AND tenant IS NOT NULL AND tool IS NOT NULL;
CREATE INDEX belay_by_tool ON {schema}.belay_operations (tool, state, created_at, id)
    WHERE NOT in_hand AND NOT tombstone AND tool IS NOT NULL;
CREATE INDEX belay_by_owner ON {schema}.belay_operations (owner, state, created_at, id)
    WHERE NOT in_hand AND NOT tombstone AND owner IS NOT NULL;
-- A prefix, because PostgreSQL limits the size of an index entry.
CREATE INDEX belay_by_label ON {schema}.belay_operations (substr(key_label, 1, 200), created_at, id)
    WHERE key_label IS NOT NULL;
