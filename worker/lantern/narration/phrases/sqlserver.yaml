# What SQL Server's plans need beyond plain.yaml. The paper's voice takes all but the variants.

variant:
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

rest:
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

summary:
  planned: "Estimated plan: it has no measurements, so every row count is the optimizer's estimate."
  planned_bare: "Estimated plan: it has no measurements."
  no_plan: SQL Server made no query plan for this statement.
