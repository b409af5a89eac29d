-- Belay's ledger, from format 1 to format 2. Run it in one transaction. Times are microseconds since 1970 in UTC.

-- Every statement by which format 1 writes names a column that is gone below, so its workers can write no more.
ALTER TABLE {schema}.belay_operations RENAME TO belay_operations_1;
DROP TABLE {schema}.belay_guards;

-- What workers have recorded about their tools and applications.
CREATE TABLE {schema}.belay_definitions (
    name {name} NOT NULL PRIMARY KEY,
    text TEXT NOT NULL
);

-- A counter for each scope, key hash and twin key. It stays for as long as an operation has that name, so a name with
-- no row here has no operations. Each allowance of a cap has one too, for as long as it has charges.
CREATE TABLE {schema}.belay_guards (
    name    {name} NOT NULL PRIMARY KEY,
    version BIGINT NOT NULL,
    -- When the row was made.
    since   BIGINT NOT NULL,
    -- For an allowance: the sum of its charges that have an end, stored like their amounts.
    total   TEXT
) {clustered};

-- What counts against a cap. Only the operations of a tool with a cap are here.
CREATE TABLE {schema}.belay_charges (
    operation_id {name} NOT NULL,
    -- A hash of the tool, the parameter, the period and who shares an allowance.
    cap          {name} NOT NULL,
    -- The name of its guard.
    allowance    {name} NOT NULL,
    -- A decimal number, sealed if there is a cipher.
    amount       TEXT NOT NULL,
    period       BIGINT NOT NULL,
    -- 0 while its operation's state says whether it counts. Then, for a success, when it stops counting.
    ends_at      BIGINT NOT NULL,
    PRIMARY KEY (operation_id, cap)
) {clustered};

CREATE INDEX belay_by_allowance ON {schema}.belay_charges (allowance, ends_at) WHERE allowance IS NOT NULL;
CREATE INDEX belay_by_end ON {schema}.belay_charges (ends_at);

-- The references of accepted operations, and the reports that came before their operations were known.
CREATE TABLE {schema}.belay_completions (
    -- A hash of the tool and the reference.
    name         {name} NOT NULL PRIMARY KEY,
    operation_id {name},
    -- Sealed if there is a cipher.
    result       TEXT,
    failure      TEXT,
    at           BIGINT NOT NULL
);

CREATE INDEX belay_completions_by_operation ON {schema}.belay_completions (operation_id, at);

-- A column is here only if SQL searches by it or changes it. Everything else is in the two documents.
CREATE TABLE {schema}.belay_operations (
    id                {name} NOT NULL PRIMARY KEY,
    -- A hash of the conversation's id, a colon, and a hash of the whole caller.
    scope             {name} NOT NULL,
    -- The "since" of the scope's guard; null in a tombstone. Indexes lead with it because, unlike a scope, it rises.
    scope_since       BIGINT,
    sequence          BIGINT NOT NULL,
    created_at        BIGINT NOT NULL,
    tool              {name} NOT NULL,
    dependency        {name} NOT NULL,
    owner             {name} NOT NULL,
    tenant            {name},
    -- Once it is erased: "(erased) " and a hash.
    principal         {name},
    fingerprint       {name} NOT NULL,
    key_hash          {name},
    key_label         {name},
    twin_key          {name},
    -- Another name to find it by: the id of the operation that it repeats.
    link              {name},
    -- JSON: the rest of what was asked for.
    intent            TEXT NOT NULL,

    -- An ordinary success changes none of these. It stays listed as RUNNING, with its due time, until it is reported or
    -- that time comes. A tombstone is not listed.
    listed_as         {name},
    due_at            BIGINT,
    -- Which calls of its conversation read it: SUCCEEDED or FAILED once it is reported (equal calls), "request " and the
    -- tool while it is left to a person (calls of that tool or dependency), and otherwise "open" (all calls).
    category          {name} NOT NULL,
    -- The one task that need not read it while it is unreported, or empty.
    seen_by           {name} NOT NULL,
    -- When hashes that cover a sensitive value may be erased: NOW, REPORTED or, if null, never.
    forget            {name},
    reported_at       BIGINT,
    reported_sequence BIGINT NOT NULL,
    -- Not lease_until, as in format 1, or a worker of release 0.1.0 could go on renewing its leases.
    lease_end         BIGINT NOT NULL,
    -- The id of a machine's boot, a space, and how the wall clock stood against its monotonic clock.
    lease_clock       TEXT,

    -- No index may name these, so that recording a result touches none.
    version           BIGINT NOT NULL,
    state             {name} NOT NULL,
    state_since       BIGINT NOT NULL,
    -- JSON: attempts, failure, approval and pending work. An update keeps the fields that it does not know.
    progress          TEXT NOT NULL,
    -- Random tokens of the latest commits, by which a worker recognises one whose acknowledgement it lost.
    commits           TEXT NOT NULL,
    -- One JSON array a line: time, kind, state, actor, detail.
    history           TEXT NOT NULL,
    arguments         TEXT,
    output            TEXT
);

INSERT INTO {schema}.belay_guards (name, version, since)
SELECT scope, max(CASE WHEN sequence > reported_sequence THEN sequence ELSE reported_sequence END), min(created_at)
FROM {schema}.belay_operations_1 WHERE NOT tombstone GROUP BY scope;

INSERT INTO {schema}.belay_guards (name, version, since)
SELECT coalesce(key_hash, twin_key), 1, 0
FROM {schema}.belay_operations_1 WHERE coalesce(key_hash, twin_key) IS NOT NULL GROUP BY 1;

INSERT INTO {schema}.belay_operations
SELECT id, scope, CASE WHEN NOT tombstone THEN (SELECT since FROM {schema}.belay_guards WHERE name = scope) END,
    sequence, created_at, tool, dependency, owner, tenant, principal, fingerprint, key_hash, key_label, twin_key, repeat_of,
    {json 'conversation', conversation, 'signature', signature, 'kind', kind, 'keyTtl', nullif(key_ttl, 0),
        'needsApproval', nullif(needs_approval, FALSE), 'reconcilable', nullif(reconcilable, FALSE), 'trace', trace,
        'shownArguments', shown_arguments},
    CASE WHEN NOT tombstone THEN state END,
    due_at,
    CASE WHEN reported_at IS NOT NULL THEN state
        WHEN state = 'AWAITING_APPROVAL' AND seen_by IS NOT NULL THEN 'request ' || tool ELSE 'open' END,
    CASE WHEN reported_at IS NULL THEN coalesce(seen_by, '') ELSE '' END,
    CASE WHEN shown_arguments IS NULL AND NOT tombstone THEN NULL
        WHEN state = 'FAILED' OR (state = 'SUCCEEDED' AND key_hash IS NULL AND kind = 'NATURAL') THEN 'NOW'
        WHEN key_hash IS NULL THEN 'REPORTED' END,
    reported_at, reported_sequence, lease_until, NULL, version, state, state_since,
    {json 'revision', revision, 'failureClass', failure_class, 'retryable', nullif(retryable, FALSE),
        'notBefore', not_before, 'attempts', attempts, 'inDoubt', nullif(in_doubt, ''), 'inFlight', nullif(in_flight, ''),
        'firstAttemptAt', first_attempt_at, 'runner', runner, 'runUntil', run_until, 'decidedBy', decided_by,
        'granted', nullif(granted, FALSE), 'decisionUntil', decision_until, 'task', task, 'seenBy', seen_by,
        'wasInDoubt', nullif(was_in_doubt, FALSE), 'request', nullif(request, 'NONE'),
        'callbackDue', nullif(notice_due, FALSE), 'rounds', nullif(rounds, 0), 'doubtSince', doubt_since,
        'message', message},
    commits, history, arguments, output
FROM {schema}.belay_operations_1;

DROP TABLE {schema}.belay_operations_1;

-- Some conditions below say that an index's first column is not null, though it never is. That keeps a query which does
-- not name the column from reading the whole index, as PostgreSQL would while its statistics show the index as empty.

-- A new operation enters these three and the primary key, each at its end.
CREATE INDEX belay_by_scope ON {schema}.belay_operations
    (scope_since, category, seen_by, substr(fingerprint, 1, 8), sequence) WHERE scope_since IS NOT NULL;
CREATE INDEX belay_by_state ON {schema}.belay_operations (listed_as, created_at, id) WHERE listed_as IS NOT NULL;
CREATE INDEX belay_due ON {schema}.belay_operations (due_at) WHERE due_at IS NOT NULL;

-- These hold only the operations that have such a name. A label is cut, because PostgreSQL limits an entry's size.
CREATE INDEX belay_keys ON {schema}.belay_operations (key_hash) WHERE key_hash IS NOT NULL;
CREATE INDEX belay_by_label ON {schema}.belay_operations (substr(key_label, 1, 200), created_at, id)
    WHERE key_label IS NOT NULL;
CREATE INDEX belay_twins ON {schema}.belay_operations (twin_key, reported_at) WHERE twin_key IS NOT NULL;
CREATE INDEX belay_links ON {schema}.belay_operations (link) WHERE link IS NOT NULL;

-- No call waits for these to be written on its way to a success.
CREATE INDEX belay_requests ON {schema}.belay_operations (scope_since, dependency, seen_by)
    WHERE listed_as = 'AWAITING_APPROVAL' AND dependency <> '';
CREATE INDEX belay_by_tenant ON {schema}.belay_operations (tenant, listed_as, created_at, id)
    WHERE listed_as <> 'RUNNING' AND tenant IS NOT NULL;
CREATE INDEX belay_by_tenant_and_tool ON {schema}.belay_operations (tenant, tool, listed_as, created_at, id)
    WHERE listed_as <> 'RUNNING' AND tenant IS NOT NULL AND tool IS NOT NULL;
CREATE INDEX belay_by_tool ON {schema}.belay_operations (tool, listed_as, created_at, id)
    WHERE listed_as <> 'RUNNING' AND tool IS NOT NULL;
CREATE INDEX belay_by_owner ON {schema}.belay_operations (owner, listed_as, created_at, id)
    WHERE listed_as <> 'RUNNING' AND owner IS NOT NULL;
CREATE INDEX belay_by_principal ON {schema}.belay_operations (principal, listed_as, created_at, id)
    WHERE listed_as <> 'RUNNING' AND principal IS NOT NULL;
CREATE INDEX belay_tombstones ON {schema}.belay_operations (principal) WHERE listed_as IS NULL AND principal IS NOT NULL;
CREATE INDEX belay_forgettable ON {schema}.belay_operations (id)
    WHERE fingerprint <> id AND (forget = 'NOW' OR (forget = 'REPORTED' AND reported_at IS NOT NULL));

ALTER TABLE {schema}.belay_ledger DROP COLUMN guard_floor;
-- The random key of every fingerprint, key hash and twin key, sealed by the application's cipher. Null without one.
ALTER TABLE {schema}.belay_ledger ADD COLUMN hash_key TEXT;
-- Whether the hashes that were stored before the key have all been replaced.
ALTER TABLE {schema}.belay_ledger ADD COLUMN all_keyed BOOLEAN NOT NULL DEFAULT FALSE;
-- Whether format 1 recorded operations here. Their fingerprints leave out nulls.
ALTER TABLE {schema}.belay_ledger ADD COLUMN had_format_1 BOOLEAN NOT NULL DEFAULT FALSE;
-- Whether some scopes are still those of format 1. Belay replaces them as it opens the ledger.
ALTER TABLE {schema}.belay_ledger ADD COLUMN plain_scopes BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE {schema}.belay_ledger SET format = 2, had_format_1 = EXISTS (SELECT 1 FROM {schema}.belay_operations);
UPDATE {schema}.belay_ledger SET plain_scopes = had_format_1;
