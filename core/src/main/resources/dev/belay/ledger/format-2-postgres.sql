-- A row is written three times in quick succession. With room on its page, recording the result touches no index.
ALTER TABLE {schema}.belay_operations SET (fillfactor = 45);

-- The planner's statistics would keep samples of these, which pg_stats shows even after they have been erased.
ALTER TABLE {schema}.belay_operations
    ALTER principal SET STATISTICS 0, ALTER key_label SET STATISTICS 0, ALTER intent SET STATISTICS 0,
    ALTER progress SET STATISTICS 0, ALTER history SET STATISTICS 0, ALTER arguments SET STATISTICS 0,
    ALTER output SET STATISTICS 0;
ALTER TABLE {schema}.belay_completions ALTER result SET STATISTICS 0, ALTER failure SET STATISTICS 0;
ALTER INDEX {schema}.belay_by_label ALTER COLUMN 1 SET STATISTICS 0;

-- The new tables get the privileges that the workers have on belay_admission, so nobody need grant them again.
DO $$
DECLARE
    given RECORD;
BEGIN
    FOR given IN
        SELECT privilege_type, CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
        FROM pg_class, aclexplode(relacl) WHERE oid = '{schema}.belay_admission'::regclass
    LOOP
        EXECUTE format(
            'GRANT %s ON {schema}.belay_operations, {schema}.belay_guards, {schema}.belay_definitions,'
                || ' {schema}.belay_charges, {schema}.belay_completions TO %s',
            given.privilege_type, given.role);
    END LOOP;
END
$$;
