# What findings say. `Message` in advice/finding.py tells what each placeholder's name stands for.

finding:
  took: ", which took $time$"
  step: step $step$
  alike_tables: $first$ and the tables like it

tested:
  index: "Planned, not built: the planner would use this index, and $outcome$."
  indexes: "Planned, not built: the planner would use these indexes, and $outcome$."
  other: "Planned, not run: $outcome$."
  costs: the estimated cost falls from $before$ to $after$
  cheaper: the estimated cost falls
  step_gone: the new plan does without the slow step

keep:
  some: to keep $count$
  none: and kept none
  hardly_any: and kept few or none

search:
  examined: Step $step$ examined $examined$ $kept$.
  expected: Step $step$ reads all of $table$ for what the planner expects to be a few of its rows.
  whole: Step $step$ reads all of $table$.
  extreme: Step $step$ read $rows$ only to find the least or greatest $column$.
  second_key: >-
    Step $step$ cannot go straight to its rows in the index $index$, because the condition does not
    test its first column, $first$.
  joined: >-
    Step $step$ read $examined$ of $table$ so that step $join$ could find the matches of just
    $rows$.

missing:
  none: No index on $table$ starts with $any_key$.
  together: No index on $table$ starts with $keys$ together.
  no_kind: No index on $table$ can serve this test of $any_key$.
  partial: No index that covers all of $table$ starts with $any_key$.
  unused: No index was used for $any_key$.
  unserved: No index on $table$ leads straight to those rows.
  wrapped: The condition is on $key$, which an index on $column$ could not serve as it stands.
  element: No index can serve = ANY on $column$, but a GIN index can serve @>.
  invalid: The index $index$ would serve, but it is not valid, because its build failed or is unfinished.
  rebuild: >-
    This builds the index again without blocking writes. If it is a unique index, any duplicates
    must be removed first. It has not been tested.

index:
  price: An index takes disk space and adds work to writes on $table$.
  size: That would take roughly $size$, and add work to writes on $table$.
  blocks_writes: >-
    Building it blocks writes to $table$, because CONCURRENTLY is not allowed on a partitioned table.
  untested: It has not been built or tested.
  look_first: A saved plan does not list the table's indexes, so check first that there is none like it.
  no_target: >-
    An index on $keys$ could help. It would have to go on each of these tables, or on their parent if
    they are partitions.
  also_sorts: >-
    The rows are found by $finders$; adding $sorters$ also makes the sort in step $step$
    unnecessary.
  equalities_first: The equalities come first, so that the range is one stretch of the index.
  partial: The index leaves out the rows that the query never wants, which keeps it small.
  either: An OR can use indexes only when each of its sides has one.
  prefix: In this column's collation, only an index with pattern_ops can serve a pattern.
  for_pattern: A trigram index, from the extension pg_trgm, can find text anywhere in a value.
  for_contains: A GIN index can look inside each value.
  overlaps: A GiST index can find the ranges that overlap or contain a value.
  for_equal: Some values may be too long for a B-tree, and a hash index has no such limit.

defeated:
  by_wrapped: The index $index$ holds $column$, but the condition is on $key$, which it cannot serve.
  by_prefix: >-
    The index $index$ holds $column$, but it is in the order of the column's collation, which a
    pattern cannot use.
  by_pattern: The index $index$ holds $column$, but it cannot serve a pattern with no fixed start.
  by_ilike: The index $index$ holds $column$, but it cannot serve a pattern that ignores case.
  late_value: >-
    The value for $column$ is cast from text only when the statement runs, so the planner cannot use
    its statistics or a partial index for it.
  null_safe: The index $index$ holds $column$, but it cannot serve IS NOT DISTINCT FROM.
  element: The index $index$ holds $column$, but it serves operators such as @>, and not = ANY.
  subquery: The index $index$ holds $column$, but no index can serve an OR with a subquery on one side.
  subquery_advice: >-
    Write one query for each side of the OR and combine them with UNION. Select each row's key too, or
    UNION will merge rows that merely look alike.
  optional: >-
    The index $index$ holds $column$, but the other side of the OR tests no column, so the plan must
    allow for every row to pass.
  optional_advice: >-
    Send the query without the side that does not apply. If that side tests a parameter, setting
    plan_cache_mode to force_custom_plan does the same, at the price of planning each run.
  expression: This indexes $key$ itself. If the query can test $column$ as it is, no new index is needed.
  no_fix: >-
    Test $column$ as it is, and convert or adjust the value on the other side of the comparison
    instead.
  no_fix_pattern: >-
    Match the start of the value, with its case, if that will do. Otherwise a trigram index, from
    the extension pg_trgm, can find text anywhere in it.

rewrite:
  alone: WHERE $condition$
  among_others: WHERE $condition$ AND ...
  same: "Compare the column itself; this selects the same rows:"
  null_safe: "The value is not null, so = selects the same rows:"
  contains: "Ask whether the array contains the value; this selects the same rows:"
  zoned: "Compare the column itself; in the same time zone, this selects the same rows:"
  if_time: >-
    Compare the column itself; if it holds dates or times, this selects the same rows in the same
    time zone:

filter:
  examined: Step $step$ fetched $examined$ through an index $kept$.
  after: The test of $keys$ did not narrow the search, so it was made on each row afterwards.
  whole_index: It went through the index in order, testing $keys$ on each row.
  key_order: >-
    Step $step$ goes through many entries of the index $index$ for each row that it finds.
  late: Its columns are in an order in which the test of $keys$ hardly narrows the search.
  between: >-
    Step $step$ looks for a value between $first$ and $second$. The index narrows the search by only one
    end of the range, and goes through all the entries on that side.
  between_advice: >-
    If the ranges never overlap, take the one row with the nearest $first$, by ORDER BY and LIMIT 1 in a
    LATERAL subquery, and test $second$ afterwards. Otherwise use a range type with a GiST index.
  purpose: This index leads straight to the rows that pass.
  keeps_order: This index leads straight to the rows that pass, in the order that the query wants.

estimate:
  wrong: The planner expected $expected$ from step $step$ and got $found$.
  each_run: The planner expected $expected$ from each run of step $step$ and got $found$.
  low: Step $step$ gave far more rows than the planner expected.
  high: Step $step$ gave far fewer rows than the planner expected.
  loop: It chose the nested loop in step $step$ on that basis, and the loop went round $runs$ times.
  hash: It chose to hash them in step $step$ on that basis, and they did not fit in memory.
  scan: That made it pass over an index that suits the condition.

stale:
  never: "$relation$ has no statistics for this: ANALYZE has not seen these rows."
  size: The statistics of $relation$ are from a time when it held quite different rows.
  values: "The statistics of $relation$ are out of date: they do not match the values that it holds now."
  wrong_index: >-
    The planner chose that index over another because the statistics of $relation$ are out of date, and
    show far fewer such rows.
  grown: $relation$ has grown since it was last analyzed or vacuumed.
  unbuilt: The statistics object on these columns of $relation$ is still empty, until ANALYZE runs.
  maybe: The statistics of $relation$ may be out of date.
  advice: >-
    ANALYZE reads a sample of the table and blocks neither reads nor writes. Run it after each large
    load or change, without waiting for autovacuum.

correlated:
  cause: The estimate treats $columns$ as independent, but in these rows they go together.
  maybe: >-
    The estimate treats $columns$ as independent. Either they go together, or the statistics are
    out of date.
  advice: >-
    This lets the planner see how the columns combine. It makes ANALYZE and planning a little
    slower, and has not been tested.
  try: >-
    Try ANALYZE first, which blocks neither reads nor writes. If the estimate stays wrong, use CREATE
    STATISTICS on these columns and analyze again.

expression:
  cause: The planner has no statistics for $expressions$, and could only guess.
  advice: This gives it some. It makes ANALYZE and planning a little slower, and has not been tested.

learned:
  doubt: "The estimate for $name$ in step $step$ is probably wrong: $contrast$."
  cause: It treats $name$ as independent, but a learned model finds that they are not.
  ranges: >-
    CREATE STATISTICS seldom helps with ranges alone. Add ANALYZE to EXPLAIN to see whether the
    estimate costs any time.

spill:
  sort: The sort in step $step$ did not fit in work_mem, and used $size$ of disk.
  inside: >-
    An aggregate in step $step$ sorts its rows, for DISTINCT or ORDER BY, and they did not fit in
    work_mem.
  unseen: >-
    An aggregate in step $step$ sorts $rows$, for DISTINCT or ORDER BY. Unless most are null, that is
    too many for work_mem, though only BUFFERS would show the disk being used.
  join: >-
    The hash table in step $step$ did not fit in work_mem, so the join was split into $batches$
    batches, with all but one written to disk and read back.
  groups: The groups in step $step$ did not fit in work_mem, and used $size$ of disk.
  bitmap: >-
    The bitmap in step $step$ outgrew work_mem and kept only page numbers, so whole pages had to be
    tested again: $rows$ read for nothing.

memory:
  sort_spill: >-
    Rows take more room in memory than on disk, and this allows for that. A sort in memory is not
    always faster, so compare the times.
  hash_spill: This should let the hash table fit; it has not been tested.
  lossy_bitmap: This should let the bitmap keep the position of each row; it has not been tested.
  price: >-
    Set it for this connection only, not for the server: every sort and hash table, in every
    process, may take that much.
  too_much:
    sort_spill: >-
      Fitting it could take over 1 GB of work_mem. Sort fewer rows or columns, or let an index give the order.
    hash_spill: >-
      Fitting it could take over 1 GB of work_mem. Filter the rows earlier, or carry fewer columns through
      this step.
    lossy_bitmap: Fitting it could take over 1 GB of work_mem. Narrow the condition that the index serves.
    not_in_subquery: >-
      NOT EXISTS can run as a join, but a column here allows nulls, and the two differ on them. Use
      it if nulls should simply not match.

fetches:
  cause: >-
    Step $step$ could have used the index alone, but went to the table $count$ times, because VACUUM
    has not marked those pages of $table$ as visible to all since they were last written.
  advice: >-
    VACUUM marks the pages that need no visit. It reads the changed pages and blocks neither reads
    nor writes. If this comes back, make autovacuum visit the table more often.

bloat:
  entries: >-
    Step $step$ touched $pages$ pages to find $rows$. It must have passed over many index entries of
    rows that it cannot see, most likely deleted or updated ones.
  entries_advice: >-
    VACUUM removes the entries of dead rows, and blocks neither reads nor writes. It has to keep those
    that an open transaction can still see, so look for an old one if this does not help.
  cause: >-
    Step $step$ read all $size$ of $relation$, which holds only $rows$. By the rows' average width, $share$ of the
    table is dead rows or empty space.
  advice: >-
    This rewrites $relation$, blocking all reads and writes meanwhile, and needs room for a second copy.
    Plain VACUUM lets them go on, but mostly just frees the space for reuse. Neither removes rows
    that an open transaction can still see.

blowup:
  cause: The nested loop in step $step$ compared $pairs$ of rows to give $kept$.
  reason.either: With an OR in the join condition, a hash or merge join is not possible.
  advice.either: >-
    Write one join for each side of the OR and combine them with UNION. Select each row's key too, or
    UNION will merge rows that merely look alike. Or index each compared column of one table, so that
    the rows of the other can look up their matches.
  advice.either_exists: Write one EXISTS for each side of the OR, and combine the two queries with UNION.
  advice.either_not_exists: Write one NOT EXISTS for each side of the OR, and join them with AND.
  advice.either_outer: >-
    Find the matching pairs first, with one inner join for each side of the OR and a UNION. Then make
    the outer join to those pairs, so that rows with no match are still kept once.
  reason.either_unequal: With an OR in the join condition, a hash or merge join is not possible.
  advice.either_unequal: >-
    Add an equality outside the OR if the data has one, or filter both sides before the join.
  reason.null_safe: A hash or merge join cannot use IS NOT DISTINCT FROM.
  advice.null_safe: >-
    Use = if the columns hold no nulls. Otherwise compare COALESCE of each, with a value that never
    occurs in them.
  reason.range: The join condition has no equality, so a hash or merge join is not possible.
  advice.range: >-
    Add an equality to the join if the data has one, such as the same day or account. Otherwise an
    index on the compared column (GiST, for ranges) lets each row look up its matches.
  reason.other: The join condition does not equate the two sides, so a hash or merge join is not possible.
  advice.other: >-
    Recast it as an equality between the two sides if you can, or filter both sides before the join.
  reason.equal: The join has an equality, but no index or hash table was used for it.
  advice.equal: An index on the joined columns would let each row look up its matches.
  reason.disabled: enable_hashjoin is off.
  advice.disabled: This lets the planner consider a hash join again, for this connection.
  advice.misled: >-
    With a better estimate the planner could choose a hash join. Simpler conditions help it, as does
    CREATE STATISTICS on an expression, or saving that step's rows in a table and analyzing it.

cross:
  measured: >-
    Step $step$ paired every row of $outer$ with every row of $inner$, making $rows$. No condition
    links the two.
  planned: Step $step$ pairs every row of $outer$ with every row of $inner$. No condition links the two.
  advice: >-
    If a join condition was forgotten, add it: without it the result is wrong as well as slow. If
    every pair is meant, there is nothing to change.

not_in:
  cause: NOT IN with a subquery cannot run as a join.
  rewrite: "NOT EXISTS can. Neither column can be null, so this gives the same rows:"
  rewrite_nulls: >-
    NOT EXISTS can. A null makes NOT IN unknown, which the further tests allow for, so this gives the
    same rows:
  measured: >-
    For its NOT IN, step $step$ went through the subquery's rows $runs$ times: $rows$ in all. The
    planner did not put them in a hash table, which it does only when it expects them to fit in
    work_mem.
  planned: >-
    For its NOT IN, step $step$ goes through the subquery's rows again for each row that it tests.
    The planner does not put them in a hash table, which it does only when it expects them to fit in
    work_mem.
  advice.safe: >-
    Write it as NOT EXISTS, with the comparison inside the subquery, which can run as a join. The
    columns are NOT NULL, so it selects the same rows.
  advice.nullable: >-
    This should let the rows be hashed. NOT EXISTS needs no such memory, but a column here allows
    nulls, and the two differ on them: one null in the subquery makes NOT IN select nothing.
  advice.unknown: >-
    Write it as NOT EXISTS, with the comparison inside the subquery, which can run as a join. Check
    first that neither side can be null, since only then does it select the same rows.

subplan:
  cause: Step $step$ ran a subquery $runs$ times, going through $rows$ in all$took$.
  advice: >-
    Work it out once for all rows: join to a grouped subquery, or use a window function. Use a LEFT
    JOIN to keep the rows for which it finds nothing.
  list: >-
    It searches the same rows each time. Write the test as EXISTS or a join, outside any OR, so that
    the planner can match the two sides in one pass.

offset:
  measured: Step $step$ produced and threw away $skipped$ rows to return $kept$. OFFSET cannot skip ahead.
  planned: Step $step$ must produce and throw away $skipped$ rows first. OFFSET cannot skip ahead.
  advice: >-
    Remember the sort key of the last row shown, and ask for the rows after it with WHERE instead of
    OFFSET. That needs an index on a key that is unique, and cannot jump to a page by its number.

top:
  measured: Step $step$ went through $rows$ to find $kept$ in order.
  planned: Step $step$ goes through all the rows to find the first few in order.
  none: No index on $table$ gives them in the order of $keys$ that the query wants.
  unused: No index was used to order them by $keys$.
  advice: With the rows in order already, the query can stop at the last one that it needs.

pruning:
  measured: $idle$ of the $count$ partitions had nothing to give.
  tables: $idle$ of the $count$ tables in step $step$ had nothing to give.
  planned: Step $step$ reads $count$ partitions.
  cast: the cast
  expression: the expression
  wrapped: >-
    $table$ is partitioned by $column$, but the condition is on $key$, and $culprit$ stops
    PostgreSQL from ruling partitions out.
  maybe: >-
    The condition is on $key$. If they are partitions by $column$, $culprit$ stops PostgreSQL from
    ruling them out.
  reason.unfit: $table$ is partitioned by $column$, but this kind of test cannot rule partitions out.
  advice.unfit: Compare $column$ itself with fixed values, using =, IN, < or >.
  reason.absent: $table$ is partitioned by $column$, which the condition does not test.
  advice.absent: Add a condition on $column$ if you know one, even a loose one.
  reason.hash: $table$ is partitioned by a hash of $column$, so a range may lie in any partition.
  advice.hash: Only = and IN on $column$ rule out hash partitions. List the values, if they are few.
  reason.either: >-
    $table$ is partitioned by $column$, but one side of the OR does not test it, and could match in
    any partition.
  advice.either: Limit $column$ on each side of the OR, or outside it, if that keeps the meaning.
  reason.disabled: enable_partition_pruning is off.
  advice.disabled: This lets PostgreSQL skip partitions again, for this connection.

trigger:
  checked: The foreign key $name$ was checked $checks$$took$.
  no_index: There is no index to find rows of $table$ by $columns$, so each check has to search for them.
  planned: Each deleted row must be looked for in $table$, for the foreign key $name$.
  none_for_it: There is no index to find its rows by $columns$, so each check has to search for them.
  look_for_index: >-
    See whether the referencing table has an index on the key's columns. PostgreSQL does not make one
    by itself.
  slow: The trigger $name$ ran $runs$$took$.
  per_row: >-
    Each run is quick, but there is one for every row. A statement-level trigger with a transition
    table can do the work for all the rows at once; a WHEN clause can skip some.
  look_inside: >-
    The plan does not show what the trigger's function does. To see its statements, load
    auto_explain and turn on auto_explain.log_nested_statements.

jit:
  cause: Compiling the query to machine code (JIT) took $share$ of the time.
  advice: >-
    This turns compiling off for the connection, which can slow down long analytical queries.
    Raising jit_above_cost keeps it for those.

workers:
  none: Step $step$ was planned for $planned$ and got none, so one process did all the work.
  some: Step $step$ was planned for $planned$ and got $launched$.
  limited: max_parallel_workers is $limit$.
  advice: The workers take CPU and memory from other queries. This has not been tested.
  busy: >-
    All queries share the workers that max_parallel_workers and max_worker_processes allow. Run it
    when fewer are in use, or raise both if there are idle cores. A client that fetches rows in
    batches gets no workers at all.

planning:
  cause: Planning took $time$, longer than running the query.
  partitions: The plan covers $count$ partitions.
  joins: The planner had to put $count$ joins in order.
  advice: >-
    A connection's first query also loads the catalog, so try it again. If it stays slow, a prepared
    statement can reuse its plan, though that plan may suit some values less well.

disk:
  cause: Waiting for pages to be read took $share$ of the time, the largest part in step $step$.
  advice: >-
    These pages were not in PostgreSQL's cache, so a second run may be much faster. If they are
    always read afresh, the query must read less, or the server needs more memory.

excess:
  sentence: "$remark$."
  pairs: step $step$ rejected $count$ of rows and kept $kept$
  filtered: step $step$ examined $count$ and kept $kept$
  unmatched: step $step$ was given $count$ on one side, and its join gave only $kept$
  multiplied: the join in step $step$ made $kept$ out of inputs of at most $count$
  repeats: step $step$ reduced $count$ to $kept$
  limit: $count$ were handled so that step $step$ could keep $kept$
  searches: step $step$ searched an index $count$, once for each side of an OR
  updated: step $step$ updated $count$
  repeated: step $step$ ran $runs$ times and examined $count$ in all
  slow: step $step$ took $time$, which its $count$ cannot account for
  planning: planning took $time$, longer than running the query

keyset:
  cause: The OR hides from the planner that the index could start at a value of $column$.
  reason: "Add the bound on $column$ that both sides of the OR imply. This gives the same rows:"

either:
  tables: No index can serve an OR whose sides are about different tables.
  subquery: No index can serve an OR with a subquery on one side.
  union: >-
    Ask for each side by itself, leaving out the rows that an earlier side has found. This gives the
    same rows:
  keys: "Find the keys for each side first, where an index can serve. This gives the same rows:"

exists:
  cause: The query counts every match only to learn whether there is one.
  reason: "EXISTS stops at the first. This gives the same rows:"

long_list:
  array: Each row is compared with an array's elements one after another.
  hashed: "The same values from a subquery can be hashed. This gives the same rows:"
  rows: The list of $count$ rows becomes as many conditions, each planned and tested by itself.
  values: "As VALUES, the list is one small table to join. This gives the same rows:"

grouped:
  fanout: >-
    Several tables are joined to one, so each of its rows is paired with every combination of their
    matches before they are aggregated.
  limit: Every group is worked out before the LIMIT picks a few.
  all: All the rows are joined first, and then grouped again.
  reason: "Let each aggregate look up its own rows. This gives the same rows:"

repeats:
  cause: The join repeats rows of the first table, and the query then drops the repeats.
  exists: "EXISTS only asks whether there is a match. This gives the same rows:"
  no_join: "The joined tables give no column and remove no row. This gives the same rows without them:"

grouped_subquery:
  cause: The subquery $name$ works out every group, though the join uses only a few.
  reason: "With LATERAL, it works out just the groups that are wanted. This gives the same rows:"

fence:
  cause: The WITH query $name$ is worked out whole and stored, so no condition outside it reaches its tables.
  reason: "NOT MATERIALIZED lets the conditions in. This gives the same rows:"

bet:
  cause: >-
    The planner walked the index $index$ in the order of $column$, expecting to meet enough matches
    early, but they came late.
  reason: >-
    Adding zero to the sort key hides that index from ORDER BY, so the matches are found first and then
    sorted. That is slower for a value with very many matches. It gives the same rows, though either form
    may pick any of those that tie:

total:
  cause: count(*) OVER () has to see every row, with all its columns, before the first can be returned.
  reason: "Count in a subquery, so that the page itself can stop early. This gives the same rows:"

skip:
  firsts: The query reads every row to keep only the first for each $name$.
  values: The query reads every row to find the few values of $name$.
  reason: >-
    A recursion can skip along an index from one value to the next, and fetch only the rows that
    count. This gives the same rows:

# Where there is no statement to rewrite, as for a saved plan.
by_hand:
  firsts: The query reads every row to keep only the first of each group.
  groups: Step $step$ works out every group, though the join uses only a few.
  sides: Each side of the OR is planned and searched for by itself.
  aggregate_over_join: >-
    If the query groups by the key of one table, give each aggregate a subquery of its own in the
    select list, in place of the joins.
  count_for_exists: Ask with EXISTS, which stops at the first match.
  cte_fence: >-
    If it only reads and calls no volatile function, declare it AS NOT MATERIALIZED, which lets the
    conditions in.
  distinct_few_values: >-
    With an index on that column, a recursive query can skip from one value to the next, or a small
    table can list the values.
  distinct_over_join: >-
    If the query returns only one table's columns, its key among them, move the other tables into an
    EXISTS and leave DISTINCT out.
  grouped_subquery: >-
    If the join is on the columns that it groups by, make the subquery LATERAL and move the join's
    condition inside it.
  keyset_paging: >-
    Add the bound that all sides of the OR imply, such as a >= x beside a > x OR (a = x AND b > y).
  latest_per_group: >-
    If there are few groups and a table lists them, join it to a LATERAL subquery with ORDER BY and
    LIMIT, and index the group's columns followed by the order's.
  long_list: Join to a VALUES list, or compare with = ANY of one array.
  or_across_tables: >-
    Ask for each side by itself, and put the results together with UNION ALL. Each side has to leave out
    the rows that an earlier one has found.
  page_total: Count in a query of its own, so that the page can stop early.

covering:
  cause: Step $step$ visited the table $table$ for each of $rows$, of which the query needs little or nothing more.
  advice: >-
    This index has all that is needed, so only pages that were written since the last VACUUM have to be
    visited.

generic:
  cause: The prepared statement has a generic plan, which was made without knowing its parameters.
  advice: >-
    This plans each run for its own values, at the price of that planning. Set it for the connection or
    the role that runs the statement.

collapse:
  cause: >-
    The query joins $count$ tables, but $setting$ is $limit$, so the planner did not consider every
    order.
  advice: Set it for this connection only, since planning takes longer with each table that it may move.

page_cost:
  cause: >-
    The planner read all of $table$ rather than look rows up in it, because random_page_cost prices each
    lookup as a seek on a spinning disk.
  advice: This suits data that is in memory or on an SSD. If that is true of the server, set it there.

volatile:
  each_row: >-
    The function $name$ is declared VOLATILE, so it is called for each row, and no index can be searched
    for its result.
  policy: The row security policy $name$ calls it.
  stable: >-
    If it changes nothing and gives the same result throughout a statement, run ALTER FUNCTION $function$
    STABLE.
  not_inlined: >-
    The function $name$ is declared VOLATILE, so it is not inlined: it gives all its rows before the
    condition sees any.
  inline: >-
    If it changes nothing, run ALTER FUNCTION $function$ STABLE. It is then inlined, provided that it is one
    SELECT, is not STRICT or SECURITY DEFINER, and has no SET clause.

function:
  each_row: Step $step$ took $time$ for $rows$, and calls $name$ as it goes through them.
  advice: >-
    The planner cannot look inside a function. If it queries a table, write that as a join or an EXISTS in
    this query, which handles all the rows at once.
  policy_advice: >-
    The planner cannot look inside a function. If the policy can compare a column with values that are
    fetched once, as in column = ANY (ARRAY(SELECT ...)), an index can serve it. Make sure that it then
    admits the same rows.
  in_step: A function that step $step$ calls
  in_trigger: A trigger
  in_any: A function
  inside: '$place$ ran the statement "$text$" $runs$, which took $time$.'
  here: 'A function that it calls ran the statement "$text$" $runs$, which took $time$.'
  plan: "One of those runs had a plan of its own: $steps$"
  step: ($number$) $text$
  as_is: $said$
  within: "In that statement's own plan: $said$"

policy:
  leaky: >-
    Row security applies to $table$, and lets an index serve only leakproof operators and functions,
    which the test $test$ does not keep to.
  leaky_advice: >-
    Store the searched value in a generated column, index that, and compare it with =. Marking a function
    LEAKPROOF also works, but is safe only if no error or message of it can show a hidden row.
  cast: The row security policy $name$ tests $key$, which an index on the column cannot serve.
  cast_advice: >-
    In the policy, compare $column$ itself and cast the other side. Check first that the other side is
    always valid for the column's type.
  subquery: The row security policy $name$ has a subquery, which is tested on each row and cannot use an index.
  subquery_advice: >-
    If the subquery does not refer to the row, write the policy's test as column = ANY (ARRAY(SELECT ...)),
    which an index on the column can serve.

blocked:
  join: All of $name$ is worked out first, because a join's condition cannot reach the tables inside it.
  join_reason: "The wanted keys, as a list, can. This gives the same rows:"
  barrier: >-
    The view $name$ is a security barrier, so a condition that is not leakproof is tested only on its
    result, where no index can serve.
  barrier_advice: >-
    Compare a plain column of the view with =. Remove the barrier only if the view hides nothing from
    those who use it.
  window: >-
    $name$ has a window function, so a condition reaches its tables only if it is on the PARTITION BY
    columns.
  window_advice: >-
    Add a condition on those columns, such as a subquery that looks up their values for the wanted rows.

union:
  none: Step $step$ looked for repeats among $rows$, as UNION does, and found none.
  before_first: Step $step$ looks for repeats, as UNION does, so $rows$ had to be read first.
  advice: >-
    If the branches can never give the same row, and none repeats a row itself, write UNION ALL. It skips
    that work, and lets a LIMIT stop each branch early.

shuffle:
  cause: Step $step$ gives every row a random number and sorts by it, only to keep a few.
  advice: >-
    Draw from a sample, with TABLESAMPLE SYSTEM (1) after the table's name. It picks whole pages, so
    neighbouring rows come together, and a small table may give too few.

unindexable:
  similarity: No index can serve a comparison of $key$, but a trigram index can serve the operator %.
  similarity_advice: >-
    Set pg_trgm.similarity_threshold to the value that the query compares with, and test column % 'text'.
    It keeps the rows at or above that threshold.
  configuration: >-
    $key$ takes its text search configuration from a setting, so no index can be built on it or serve it.
  configuration_advice: >-
    Name the configuration, as in to_tsvector('english', ...), in both the query and a GIN index. It
    must be the same one in each.
  parsed: An index on $key$ would make an insert fail whenever that field does not fit the cast.
  parsed_advice: >-
    If every row's field fits, and always must, index that expression. Otherwise compare the field as
    text or as jsonb, and index that.
  distance: The test is on $key$, which has the search term in it, so an index on it would serve no other.
  distance_advice: >-
    Add a range on each column that encloses all the matches, which an ordinary index can serve. With
    PostGIS, write the test as ST_DWithin, which a GiST index can serve.

toast:
  used: >-
    Step $step$ uses $columns$ of $table$, whose large values are stored out of line (TOAST), about $size$
    a row. Each use fetches the whole value again.
  used_advice: >-
    Take all the wanted parts from the value at once, as jsonb_to_record does, or keep the parts that are
    often read in columns of their own.
  returned: >-
    The query returns $columns$ of $table$, whose large values are stored out of line (TOAST), about $size$
    a row. EXPLAIN does not fetch them, so a real run takes longer than this one.
  returned_advice: Leave such a column out of the SELECT list unless the client needs it.

pending:
  cause: >-
    Each search in step $step$ costs far more with the GIN index $index$ than it would with a fresh one.
    Most likely its pending list of new entries is long, and is read whole each time.
  advice: >-
    This merges the list into the index, as VACUUM does. If the problem comes back, lower
    gin_pending_list_limit or turn fastupdate off, which makes writes slower.

update:
  unchanged: >-
    Step $step$ wrote $rows$, but by the statistics $share$ of $table$ already had that value of
    $column$. An unchanged row costs as much to write as a changed one.
  unchanged_advice: >-
    Add AND $column$ IS DISTINCT FROM $value$ to the condition, unless a trigger, RETURNING or the row count
    has to see those rows too.
  not_hot: >-
    Step $step$ wrote $rows$, and set a column of the index $index$. A change to it cannot be a HOT update,
    so it adds entries to the table's other indexes too, of which there are $count$ in all.
  not_hot_advice: >-
    If no query needs $index$, drop it. A fillfactor below 100 then leaves room for each new version on its
    row's page.

nearest:
  cause: Step $step$ sorts all the rows by the distance of $column$, to keep the nearest few.
  advice: A GiST index gives the rows nearest first.
  approximate: >-
    If an approximate answer will do, create an index USING hnsw ($column$ $operators$). It can miss some
    of the nearest rows, so the result may change.

remote:
  fetched: Step $step$ fetched $rows$ from the foreign server, of which step $other$ kept $kept$.
  filter: >-
    postgres_fdw sends a condition along only if it is immutable and uses nothing but built-in functions,
    or those of the server's option "extensions". Work out values such as now() first, in a subquery.
  join: >-
    A join runs on the foreign server only if both tables are on it, under one user mapping, and all their
    conditions can be sent. The server's option use_remote_estimate also helps the planner to choose it.
  local_join: >-
    Set the server's option use_remote_estimate, so that the planner can look each local row up there.
    Or pass the wanted keys, as column = ANY (ARRAY(SELECT ...)).
