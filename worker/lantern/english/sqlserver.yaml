# What is said of SQL Server's plans, beyond steps.yaml or in its place.

sqlserver.variant:
  tablescan.early: read $R1$
  clusteredindexscan.early: read $R1$
  clusteredindexscan.ordered: read $R1$ in the order of the index $index$
  indexscan.ordered: read $R1$ from the index $index$, in its order
  indexseek.whole: read $R1$ from the index $index$
  clusteredindexseek.whole: read $R1$ through the index $index$
  constantscan.one: make one row, without reading a table
  constantscan.values: make the rows $values$
  nestedloops.own: pair $each2$ with the rows that $R1$ gave for it
  nestedloops.own_where: compare $each2$ with the rows that $R1$ gave for it, matching those where $cond$
  nestedloops.probe: for $each2$, note in $values$ whether $R1$ gave a row for it
  nestedloops.probe_where: for $each2$, note in $values$ whether $R1$ gave a row where $cond$
  hashmatch.all: put $R1$ in a hash table and pair $each2$ with them
  hashmatch.group: group $R1$ by $keys$
  hashmatch.partial: group $R1$ by $keys$ as far as memory allows
  hashmatch.distinct: reduce $R1$ to the distinct values of $keys$
  hashmatch.whole: aggregate $R1$
  hashmatch.union: put together $R1$, dropping duplicates
  hashmatch.other: combine $R1$
  mergejoin.other: combine $R1$
  mergejoin.all: pair $each2$ with $each1$
  mergejoin.union: merge $R1$ in order, dropping duplicates
  mergejoin.concatenation: merge $R1$, keeping them in order
  streamaggregate.whole: aggregate $R1$
  streamaggregate.distinct: reduce $R1$ to the distinct values of $keys$
  segment.keyless: treat $R1$ as one group
  top.all: pass $R1$ on, as far as SET ROWCOUNT allows
  top.near: keep only $values$
  filter.near: keep the rows where $cond$
  top.skip: of $R1$, $values$
  computescalar.nothing: pass $R1$ on
  filter.startup: pass $R1$ on
  tablespool.eager: store all of $R1$ in tempdb
  tablespool.lazy: store $R1$ in tempdb as they are read, for reuse
  tablespool.reread: read the rows that $R1$ stored
  indexspool.reread: read the rows that $R1$ stored
  indexspool.eager: store all of $R1$ in tempdb with a temporary index
  parallelism.gather: gather $R1$ from the threads
  parallelism.distribute: hand $R1$ out to the threads
  parallelism.repartition: deal $R1$ out again among the threads
  parallelism.broadcast: copy $R1$ to every thread
  bitmap.keyless: make a bitmap from $R1$
  udx.unnamed: run an extended operator on $R1$
  assert.untold: check $each1$

sqlserver.rest:
  hashmatch.keys: " with grouping on attribute $keys$"
  streamaggregate.keys: " with grouping on attribute $keys$"
  computescalar.values: " computing $values$"
  assert.values: " on condition $values$"

showplan:
  and: " and "
  or: " or "
  defined: $expression$ as $name$
  computing: ", computing $values$"
  distinct: ", dropping duplicates"
  keeping: ", keeping only $values$"
  skip_keep: skip the first $offset$ and keep the next $count$
  percent: the first $count$ percent
  by: " by $keys$"
  ordered: ", keeping them in order of $keys$"
  seek: ", and fetch those where $cond$"
  reused: ", to be reused when the value of $keys$ comes again"
  unnamed: a work table
  spool: an earlier spool
  one_row: one row
  found: the rows where $cond$
  table_index: the index $index$ of $table$
  also_index: ", and change the index $indexes$ to match"
  also_indexes: ", and change the indexes $indexes$ to match"
  setting: ", setting $values$"
  skipped: ", skipping the search for rows where $cond$"
  join: $operator$, $kind$
  adaptive: >-
    . It is a hash join with $hash$ if $build$ gives at least $threshold$ rows, and otherwise
    nested loops with $loops$
  chose: it chose $method$
  expects: expected to choose $method$
  Hash Match: the hash join
  Nested Loops: nested loops
  thread: $count$ thread
  threads: $count$ threads
  spilled: spilled to tempdb

sqlserver.summary:
  planned: "Estimated plan: it has no measurements, so every row count is the optimizer's estimate."
  planned_bare: "Estimated plan: it has no measurements."
  no_plan: SQL Server made no query plan for this statement.

sqlserver.note: {analyze: "", analyze_writes: ""}

wished:
  index: >-
    SQL Server missed an index on $keys$ of $table$. It estimates that one would cut the
    statement's cost by $impact$%.
  advice: >-
    The order of the columns is SQL Server's own, and it does not check whether an index that
    exists could be widened instead. The index takes disk space and adds work to writes on $table$.

spilled:
  written: ", writing $size$ to it"
  sort_spill: The sort in step $step$ ran out of memory and used tempdb$written$.
  hash_spill: The hash table in step $step$ ran out of memory and used tempdb$written$.
  exchange_spill: The threads in step $step$ blocked one another, and SQL Server freed them by using tempdb$written$.
  memory: >-
    Memory is granted from the estimated rows and their width. Update the statistics of the tables
    before this step, or carry fewer rows or columns into it.
  order: An index that gives the rows in the order needed, or a lower MAXDOP, may avoid it.

converted.seen:
  index_defeated: SQL Server warns that $expressions$ may keep it from seeking in an index.
  type_conversion: SQL Server warns that $expressions$ may spoil its estimate of the rows.
converted.advice:
  index_defeated: Give the value that the column is compared with the column's own type.
  type_conversion: That matters only if the converted value is filtered, joined or grouped on.

warned: {statement: this statement, memory: $size$}
warned.seen:
  cross_join: SQL Server warns that the join in $where$ has no condition.
  missing_statistics: SQL Server had no statistics on $subjects$, so its estimate for $where$ is a guess.
  stale_statistics: SQL Server warns that the statistics on $subjects$, used for $where$, are out of date.
  unmatched_index: SQL Server could not use the filtered index $subjects$, because the statement has a parameter where the index has a constant.
  memory_grant: SQL Server warns about the memory for $where$ ("$verdict$"). It was granted $granted$ and used $used$.
  resource_wait: SQL Server warns that $where$ had to wait ("$resource$").
  engine_warning: SQL Server gives the warning $kind$ for $where$.
warned.advice:
  cross_join: >-
    Check that the query lacks none. The warning is harmless if one side has a single row, or is
    already narrowed to the rows that match.
  missing_statistics: Creating them reads a sample of the table. AUTO_CREATE_STATISTICS would do it unasked.
  stale_statistics: Updating them reads a sample of the table, and has its plans compiled again.
  unmatched_index: Write the constant into the query, or add OPTION (RECOMPILE) at the price of compiling each run.
  memory_grant: Memory is granted from the estimated rows and their width, so check those estimates.
