-- Names and describes whatever is in the current schema or attached to a table there, but for what belongs to the
-- job queue or an extension. The words are our own, so they stay the same from one PostgreSQL to the next.
WITH ours AS MATERIALIZED (
    SELECT c.oid, c.relname, c.relkind, c.relpersistence, c.relrowsecurity
    FROM pg_class c
    WHERE c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
      AND c.relkind IN ('r', 'p', 'f', 'v', 'm')
      AND NOT starts_with(c.relname, 'river_') AND NOT starts_with(c.relname, 'queue_')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e' OFFSET 0)
), oids AS MATERIALIZED (
    SELECT array_agg(oid) AS list FROM ours
)
SELECT 'mark', coalesce((SELECT description FROM pg_description WHERE objoid = o.oid AND classoid = 'pg_class'::regclass AND objsubid = 0), '')
FROM ours o WHERE relname = 'entries'
UNION ALL
SELECT CASE WHEN relkind IN ('v', 'm') THEN 'view ' ELSE 'table ' END || relname, concat_ws(' ',
    nullif(relkind, 'r'), nullif(relpersistence, 'p'), CASE WHEN relrowsecurity THEN 'secured' END,
    (SELECT string_agg(concat_ws(' ', attname, format_type(atttypid, atttypmod),
            (SELECT collname FROM pg_collation WHERE oid = attcollation),
            CASE WHEN NOT attnotnull THEN 'null' END, CASE WHEN atthasdef OR attidentity <> '' THEN 'default' END), ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = o.oid AND attnum > 0 AND NOT attisdropped))
FROM ours o
UNION ALL
SELECT 'index ' || name, concat_ws(' ',
    CASE WHEN indisunique THEN 'unique' END, CASE WHEN NOT (indisvalid AND indimmediate) THEN 'lax' END,
    replace(regexp_replace(pg_get_indexdef(indexrelid, 0, true), '^.* ON (.*) USING btree', '\1'), '"position"', 'position'))
FROM pg_index, LATERAL (SELECT relname::text AS name FROM pg_class WHERE oid = indexrelid OFFSET 0) named
WHERE indrelid = ANY ((SELECT list FROM oids)::oid[])
  AND NOT (name ~ '_cc(new|old)[0-9]*$' AND indexprs IS NULL AND indpred IS NULL) -- REINDEX CONCURRENTLY is at work
UNION ALL
SELECT 'constraint ' || conname, 'attached' FROM pg_constraint
WHERE (conrelid = ANY ((SELECT list FROM oids)::oid[]) OR confrelid = ANY ((SELECT list FROM oids)::oid[])) AND contype NOT IN ('p', 'u', 'n')
UNION ALL
SELECT 'trigger ' || tgname, 'attached' FROM pg_trigger WHERE tgrelid = ANY ((SELECT list FROM oids)::oid[])
UNION ALL
SELECT 'policy ' || polname, 'attached' FROM pg_policy WHERE polrelid = ANY ((SELECT list FROM oids)::oid[])
UNION ALL
SELECT 'parent of ' || inhrelid::regclass, 'attached' FROM pg_inherits
WHERE inhparent = ANY ((SELECT list FROM oids)::oid[]) OR inhrelid = ANY ((SELECT list FROM oids)::oid[])
UNION ALL
SELECT coalesce((SELECT CASE rulename WHEN '_RETURN' THEN 'view ' || ev_class::regclass ELSE 'rule ' || rulename END FROM pg_rewrite WHERE oid = objid), 'rule'), 'attached'
FROM pg_depend
WHERE refclassid = 'pg_class'::regclass AND refobjid = ANY ((SELECT list FROM oids)::oid[]) AND classid = 'pg_rewrite'::regclass
