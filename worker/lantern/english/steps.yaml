# What a narration says, apart from the operators' own descriptions, which are in the POEM store.
# Groups nest into dotted ids, and $name$ marks a value.

# An operator's description in a situation that the stored one does not fit. A user's description
# replaces these too, so each must be optional: it may hold no fact that lacks a placeholder.
pg.variant:
  seqscan.early: read $R1$
  seqscan.partitions: read $R1$
  indexscan.whole: read $R1$ in the order of the index $index$
  indexonlyscan.whole: read $R1$ from the index $index$
  bitmapindexscan.whole: mark the rows of $R1$ that the index $index$ lists
  bitmapheapscan.marked: fetch them in table order
  foreignscan.work: have the foreign source do part of the query, "$R1$"
  foreignscan.write: have the foreign source change $R1$ directly
  customscan.alone: run an extension's own operator
  result.constants: make one row holding $values$
  result.row: make one row, without reading a table
  result.subquery: take $values$
  result.empty: produce no rows, since the planner found that none can qualify
  result.pass: pass $R1$ on
  result.project: work out the output columns for $each1$
  nestedloop.all: pair $each2$ with $each1$
  nestedloop.inner: compare $each2$ with $each1$, keeping the pairs where $cond$
  nestedloop.own_inner: pair $each2$ with the rows that $R1$ gave for it, keeping the pairs where $cond$
  nestedloop.own: pair $each2$ with the rows that $R1$ gave for it
  nestedloop.own_where: compare $each2$ with the rows that $R1$ gave for it, matching those where $cond$
  mergejoin.sorted: walk through both side by side, matching $match$
  hashjoin.hashed: look up $each2$ in it, matching $match$
  hashjoin.all: look up $each2$ in $R1$
  materialize.reread: read $R1$ again from a stored copy
  namedtuplestorescan.unnamed: read $R1$
  subqueryscan.unnamed: take $R1$
  mergejoin.outer_sorted: walk through them alongside $R1$, matching $match$
  mergejoin.inner_sorted: walk through them alongside $R2$, matching $match$
  mergejoin.all: pair $each2$ with $each1$
  aggregate.count: count $R1$
  aggregate.some: aggregate $R1$
  aggregate.sets: group $R1$ in several ways at once, namely $keys$
  aggregate.final: combine $R1$ into $values$
  groupaggregate.sorted: group equal keys
  groupaggregate.final: combine $R1$ by $keys$
  groupaggregate.final_sorted: combine the partial groups with equal keys
  groupaggregate.sets: group $R1$ in several ways at once, namely $keys$
  groupaggregate.single: treat $R1$ as one group
  hashaggregate.final: combine $R1$ by $keys$
  hashaggregate.distinct: reduce $R1$ to the distinct values of $keys$
  hashaggregate.sets: group $R1$ in several ways at once, namely $keys$
  hashaggregate.single: treat $R1$ as one group
  mixedaggregate.sets: group $R1$ in several ways at once, namely $keys$
  group.sorted: group equal keys
  group.single: treat $R1$ as one group
  windowagg.some: compute window functions for $each1$
  unique.one: keep only the first of $R1$
  update.direct: accept the foreign source's update of $values$
  delete.direct: accept the foreign source's deletion from $values$
  unique.previous: remove duplicates
  unique.first: of $R1$, keep only the first for each value of $keys$
  unique.first_previous: keep only the first row for each value of $keys$
  sort.implied: sort $R1$
  append.partitions: put together $R1$ from all of those partitions
  mergeappend.partitions: merge $R1$ from all of those partitions, keeping them in order of $keys$
  limit.keep_previous: keep only $values$
  limit.skip: skip the first $offset$ of $R1$
  limit.skip_previous: skip the first $offset$
  limit.page: skip the first $offset$ of $R1$ and keep the next $count$
  limit.page_previous: skip the first $offset$ and keep the next $count$
  limit.unknown: apply the query's LIMIT or OFFSET to $R1$
  limit.unknown_previous: apply the query's LIMIT or OFFSET
  projectset.some: expand $each1$ with a set-returning function
  append.empty: read nothing
  mergeappend.empty: read nothing
  setop.two: compare $R2$ with $R1$
  hashsetop.two: compare $R2$ with $R1$

# What a description left out is added with these, in this order.
rest:
  inputs: " on $R2$ and $R1$"
  R2: " with $R2$"
  R1: " on $R1$"
  index: " using the index $index$"
  cond: " on condition $cond$"
  keys: " by $keys$"
  values: " ($values$)"
  limit.values: ", taking $values$"
  absent: (none)
  unknown: run the operator $operator$

glue:
  by_partition: "partition by partition, "
  by_table: "table by table, "
  and: " and "
  comma: ", "
  comma_and: ", and "
  label: " ($label$)"

list:
  and: $most$ and $last$
  or: $most$ or $last$
  cut: $some$ and $count$ more

input:
  step: step $number$
  relation: T$number$
  steps: steps $numbers$
  range: $first$ to $last$
  rows: the rows of $step$
  joined: the joined rows of $step$
  each: each row of $step$
  each_joined: each joined row of $step$
  named: $step$ ($name$)
  them: them
  that: that row
  each_of_them: each of them
  each_of_those: each of those rows
  those_counted: each of those $count$ rows
  each_counted: each of the $count$ rows of $step$
  each_joined_counted: each of the $count$ joined rows of $step$
  only: the one row of $step$
  result: the result
  partial: the partial results
  hashed: it
  hash_table: the hash table of $step$
  missing: an input that the plan does not show

table:
  aliased: $name$ ($alias$)
  qualified: $schema$.$name$
  partition: $name$ (1 of the $total$ partitions of $parent$)
  only_partition: $name$ (the only partition of $parent$)
  child: $name$ (part of $parent$)
  parent_aliased: $name$, as $alias$
  all_partitions: all $count$ partitions of $parent$ ($names$)
  both_partitions: both partitions of $parent$ ($names$)
  some_partitions: $count$ of the $total$ partitions of $parent$ ($names$)
  children: $count$ tables of the $parent$ family ($names$)
  alike: $count$ alike tables ($names$)
  as: "$names$; as $alias$"
  values: the VALUES list
  functions: the functions in ROWS FROM
  remote: a result
  cache_key: the key
  unnamed: a table
  constant_column: the column shown as $value$
  column_of: $column$ of $step$
  indexes: $index$ (and its like on the others)
  held: rows that the server holds under a name, such as a trigger's transition table

scan:
  filter: ", keeping rows where $cond$"
  filter_more: ", keeping those where $cond$"
  recheck: ", checking that $cond$"
  ordered: ", in order of $keys$"
  early: " only as far as needed"
  early_more: ", going only as far as needed"
  shared: ", each process taking a share"
  sample: ", drawn by $method$ ($arguments$)"
  seed: " with the seed $seed$"

join:
  filter: ", keeping the pairs where $cond$"
  filter_more: ", and of those the pairs where $cond$"
  also: ", provided that $cond$"
  never: ", though no pair can match"
  match_only: ", counting a row as a match only if $cond$"
  cached: ", caching the results by $keys$"
  loop: "for $each$, "
  Left: . Also keep the rows of $kept$ that have no match, padded with NULLs
  Full: . Also keep the rows of either side that have no match, padded with NULLs
  Semi: . Keep only the rows of $kept$ that have at least one match in $other$
  Anti: . Keep only the rows of $kept$ that have no match in $other$
  Left_looked_up: . Also keep the rows of $kept$ that have no match, padded with NULLs
  Semi_looked_up: . Keep only the rows of $kept$ that have at least one match
  Anti_looked_up: . Keep only the rows of $kept$ that have no match
  then: ", then keep only rows where $cond$"
  name: $operator$ $kind$ join
  renamed: $operator$, $kind$ join
  match: $left$ to $right$
  match_where: those where $cond$

group:
  computing: ", computing $values$"
  having: ", and keep the groups where $cond$"
  having_one: ", and keep the result only if $cond$"
  by: by $keys$
  total: all together, for a grand total
  sets: $most$; and $last$
  rollup: by $keys$; by each shorter start of that list; and all together, for a grand total
  more_sets: in $count$ more ways
  value: one long expression
  values: $count$ values
  more_value: one more value
  more_values: $count$ more values
  partial: partial $operator$
  final: final $operator$

window:
  over: ", separately for each value of $keys$"
  order: ", in order of $keys$"
  sorted: ", in that order"
  defined: ", over $window$"
  frame: ", over the frame $frame$"
  stop: ", keeping only the rows where $cond$"
  pause: ", but only while $cond$"

hybrid:
  extract: for $each$, extract $readings$
  reading: $attributes$ from $document$ with the text model $model$
  any_document: $attributes$ from its document, if it has one, with the text model $model$
  join: hybrid join
  union: hybrid union

sort:
  key: $key$ ($how$)
  then: $first$, then $rest$
  alike: $keys$ ($how$ in each)
  DESC: highest first
  after_nulls: after any NULLs
  unknown_direction: in the direction that the query gives
  NULLS FIRST: NULLs first
  NULLS LAST: NULLs last
  presorted: ", given that they are already in order of $keys$"

limit:
  first: the first $count$
  first_one: the first
  ties: $rows$ (and any that tie with the last)
  computed: as many as $count$ allows
  skip: those after the first $offset$
  page: the $count$ after the first $offset$

flow:
  once: ", but only if $cond$ (tested once, beforehand)"
  fed: ", fed by $inputs$"
  pruned_all: ", as every partition was ruled out when execution started"
  processes: the $count$ processes
  one_process: the one process
  any_processes: the processes
  distinct: ", removing duplicates"
  Intersect: ", keeping one copy of each row that is in both"
  Intersect All: ", keeping each row as often as it is in both"
  Except: ", keeping one copy of each row of $first$ that is not in $second$"
  Except All: ", keeping each row of $first$ that no equal row of $second$ cancels out"
  first: the first query
  second: the second
  both_sides: the two queries' rows in $step$

write:
  setting: ", setting $columns$"
  conflict: " on $indexes$"
  NOTHING: . If a row conflicts with an existing one$on$, skip it
  UPDATE: . If a row conflicts with an existing one$on$, update that row instead
  other: . If a row conflicts with an existing one$on$, do $action$
  conflict_filter: ", provided that $cond$"
  actions: ", which can $actions$"
  returning: ", and return values from the changed rows"
  none: no rows changed
  inserted: $rows$ inserted
  updated: $rows$ updated
  deleted: $rows$ deleted
  skipped: $rows$ skipped
  resolved: $rows$ of those updated
  conflicted: $rows$ in conflict

detail:
  backward: backward
  lookup: $count$ lookup
  lookups: $count$ lookups
  scan: $count$ scan
  scans: $count$ scans
  examined: $rows$ examined
  cache_hits: $count$ answered from the cache
  rejected_pair: $count$ pair rejected
  rejected_pairs: $count$ pairs rejected
  heap_fetches: $count$ checked in the table
  lossy: $count$ pages rechecked in full
  top: top-N sort
  sort_disk: sort used $size$ of disk
  batches: $count$ batches, using disk
  spilled: used $size$ of disk
  sorts_again: sorting again for some of the groupings
  shared_hash: one table shared by the processes
  asynchronous: asynchronous

count:
  first: the first
  firsts: the first $count$
  pair: $count$ pair
  pairs: $count$ pairs
  time: once
  times: $count$ times
  worker: $count$ parallel worker
  workers: $count$ parallel workers
  row: $count$ row
  rows: $count$ rows
  group: $count$ group
  groups: $count$ groups
  none: "no"
  none_of: none
  part: $count$ of $whole$
  no_more: $amount$, as no more were asked for
  sorted: $whole$, with $count$ passed on
  about: about $amount$
  under: less than one row a run, on average, over $count$ runs
  average: about $amount$ a run, over $count$ runs
  in_all: $amount$ in all
  runs: $amount$ in all, over $count$ runs
  one_run: $amount$, in a single run
  in_each: $amount$ in each of $count$ processes
  each_time: $amount$ per run
  per_process: $amount$ per process
  to_the_end: $amount$ if run to the end
  expected: $amount$ (expected $estimate$)
  all_from: $amount$, all from $table$
  most_from: $amount$, $share$ of them from $table$
  never: this step never ran

end:
  count: ": $amount$."
  result: . The result is $amount$.
  bare: .
  intermediate: " to get the intermediate relation $name$"
  final: " to get the final results"
  first_names: " From here on, each column goes by its name in $step$."
  any_names: " From here on, each column goes by its name in one of those steps."
  gives: " It gives $values$."
  gives_highest: " That gives the highest value of $values$."
  gives_lowest: " That gives the lowest value of $values$."
  meanings: " In other steps, $names$."
  meaning: $name$ is $value$
  shared_meaning: $name$ are $value$
  numbered_column: column $number$
  own_column: column $number$ of these rows
  function_early: " The whole result is made first, and then read only as far as needed."
  named: " Later steps use the name $alias$ for this."
  pruned_partition: " Another partition was ruled out when execution started."
  pruned_partitions: " Another $count$ partitions were ruled out when execution started."
  disabled: " The planner chose this although a setting discourages it."
  prunes: " Partitions that cannot match are skipped as the query runs."
  unread_partition: " One more partition was in the plan but never read."
  unread_partitions: " Another $count$ partitions were in the plan but never read."
  unread_table: " One more table was in the plan but never read."
  unread_tables: " Another $count$ tables were in the plan but never read."
  predicate: " That index holds only the rows where $cond$."
  remote: " The source is sent this query: $query$"
  remote_first: " Each source is sent a query like this: $query$"
  reread: " Any rows that the merge join went back to read again are counted again."
  reused: " They were worked out once, and are counted again each time that they were read."
  waiting: " Its time includes starting the workers and waiting for the slowest."
  computing: " Its time includes computing $values$."
  slowest: " $table$ took $share$ of the time spent on them."
  pages: " Pages: $cached$ found in PostgreSQL's cache, $read$ read into it."
  output: " It returns $values$."
  output_or_more: " Its columns are $values$."

heading:
  loop: For $each$ ($name$)
  correlated: Whenever $step$ needs it for a row, run a subquery$runs$
  stored: Whenever $step$ needs it for a row, go through that subquery's rows$runs$
  column: Whenever $step$ needs it for $column$, run a subquery$runs$
  column_exists: For $column$ of $step$, see whether a subquery finds a row$runs$
  column_array: For $column$ of $step$, collect a subquery's rows in an array$runs$
  for_column: $column$ of $step$
  any_column: a computed column
  named_column: the column $name$
  gate: Only if $cond$ (tested beforehand)
  writing_cte: Run the WITH query $name$ once and store the rows that it returns
  writing_cte_unread: Last of all, run the WITH query $name$, though nothing reads its result
  once: Run a subquery once, for $step$
  once_again: Run a subquery, for $step$
  hashed: Run a subquery once and keep its rows in a hash table, for $step$
  hashed_again: Run a subquery and keep its rows in a hash table, for $step$
  unused: A subquery for $step$ was never needed
  cte: Compute the WITH query $name$ once and store its rows
  cte_again: Compute the WITH query $name$ and store its rows
  cte_unused: The WITH query $name$ was never needed
  recursion: Then repeat until a round finds no new rows$runs$
  recursion_early: Then repeat while more rows are needed and rounds find new ones$runs$
  parallel: In parallel, in $count$ processes (the leader and $workers$)
  workers_only: In parallel, in $workers$
  parallel_planned: In parallel, with up to $workers$ helping the leader process
  parallel_never: In parallel, had it been needed
  alone: In the leader process alone, as none of the planned workers started
  single: In one parallel worker
  fewer: $count$ of the $workers$ planned
  worker: $count$ worker
  workers: $count$ workers
  times: $count$ times
  time: once
  round: $count$ round
  rounds: $count$ rounds
  line: "$text$:"

condition:
  and: and
  or: or
  not: ($cond$) is false
  more: $count$ more conditions
  is_true: $subject$ is true
  is_false: $subject$ is false
  cast: $subject$, cast to $type$,
  cut_literal: $start$... ($count$ characters)
  cut_expression: "$start$... (an expression of $count$ characters)"
  # A test follows its subject. An operator that is not listed keeps its symbol.
  any:
    "<>": differs from $value$
    IS DISTINCT FROM: differs from $value$ (counting NULL as a value)
    IS NOT DISTINCT FROM: equals $value$ (counting NULL as a value)
    "~~": matches the pattern $value$
    "!~~": does not match the pattern $value$
    "~~*": matches the pattern $value$ (ignoring case)
    "!~~*": does not match the pattern $value$ (ignoring case)
    "~>=~": ">= $value$ (byte by byte)"
    "~<=~": <= $value$ (byte by byte)
    "~>~": "> $value$ (byte by byte)"
    "~<~": < $value$ (byte by byte)
  text:
    "<>": is not $value$
    "~": matches the regular expression $value$
    "!~": does not match the regular expression $value$
    "~*": matches the regular expression $value$ (ignoring case)
    "!~*": does not match the regular expression $value$ (ignoring case)
  number:
    "<>": is not $value$
    ">": is above $value$
    ">=": is at least $value$
    "<": is below $value$
    "<=": is at most $value$
  time:
    "<>": is not $value$
    "=": is $value$
    ">": is after $value$
    ">=": is on or after $value$
    "<": is before $value$
    "<=": is on or before $value$
  between: is between $low$ and $high$
  range: $low$ and $high$
  verb: "is " # Said only once in a range.
  like:
    "~~": {contains: contains $value$, starts: starts with $value$, ends: ends with $value$}
    "!~~":
      contains: does not contain $value$
      starts: does not start with $value$
      ends: does not end with $value$
    ignoring_case: $test$ (ignoring case)
  test:
    IS NULL: is NULL
    IS NOT NULL: is not NULL
    IS TRUE: is true
    IS NOT TRUE: is false or NULL
    IS FALSE: is false
    IS NOT FALSE: is true or NULL
    IS UNKNOWN: is NULL
    IS NOT UNKNOWN: is not NULL
  array:
    "= ANY": is one of $values$
    "<> ALL": is none of $values$
    "> ANY": is greater than at least one of $values$
    ">= ANY": is at least as great as one of $values$
    "< ANY": is less than at least one of $values$
    "<= ANY": is no greater than one of $values$
    "> ALL": is greater than all of $values$
    "< ALL": is less than all of $values$
    "~~ ANY": matches one of the patterns $values$
    "!~~ ALL": matches none of the patterns $values$
    "~~* ANY": matches one of the patterns $values$ (ignoring case)
    "!~~* ALL": matches none of the patterns $values$ (ignoring case)

subquery:
  unknown: a subquery
  result: the result of $step$
  column: column $number$ of $step$
  exists: $step$ finds a row
  not_exists: $step$ finds no row
  among: $subject$ is among the results of $step$
  not_among: $subject$ is not among the results of $step$
  not_in: "$subject$ is not among the results of $step$ (NOT IN: never true if a result is NULL)"
  row_not_in: "$subject$ is not among the results of $step$ (NOT IN: a NULL counts as a match)"
  results: the results of $step$
  ANY: $subject$ $operator$ at least one result of $step$
  ALL: $subject$ $operator$ every result of $step$
  ANY_row: some row of $step$ makes ($cond$) true
  ALL_row: every row of $step$ makes ($cond$) true
  holds: the test against $step$ is true
  fails: the test against $step$ is false

outline:
  cte: the WITH query $name$
  column: the subquery for the column $name$
  subquery: the subquery $name$
  other: the part named $name$
  unnamed: a subquery for step $number$
  line: $title$ (line $line$)
  repeated: $title$, run $runs$
  rest: Everything else

summary:
  planned: "Plan only: the query was not run, so every row count is the planner's estimate."
  planned_bare: "Plan only: the query was not run."
  logged: The log has no measurements of the steps, so every row count is the planner's estimate.
  logged_bare: The log has no measurements of the steps.
  returned: Returned $rows$
  empty: Returned no rows
  created: Created $table$ with $rows$
  Insert: Inserted $rows$ into $table$
  Update: Updated $rows$ of $table$
  Delete: Deleted $rows$ from $table$
  Merge: Changed $rows$ of $table$
  ran: Ran
  no_plan: The server made no plan for this statement.
  fine: " Nothing worth fixing."
  fine_but_long: " None of the usual causes of slowness was found."
  unexplained: " No cure was found, but something stands out: $remark$."
  time: " in $time$"
  time_of_steps: " in $time$, counting only its steps"
  planning: " (planning: $time$)"
  hottest: " $share$ of that was step $number$, $gist$."
  largest: " $share$ of that was $what$."
  two: " $share$ of that was $what$, and $second$ was $other$."
  step: step $number$, $gist$
  outside: " $share$ of that was outside the plan's steps."
  triggers: " $share$ of that was in triggers."
  waiting: " $share$ of that was waiting, as for a lock, a disk, another server or a free CPU."
  compiling: " $share$ of that was compiling the query (JIT)."
  sending: " $share$ of that was turning the rows into the form in which they are sent (serialization)."
  reading: reading $table$
  rereading: reading $table$ $count$ times
  searching: searching $table$ $count$ times
  writing: writing to $table$
  partitions: reading $count$ partitions
  tables: reading $count$ tables
  computing: computing values
  operator: the $operator$
  cut_off: " The plan is cut off, so some of its steps are missing."

note:
  too_many: "Note: the planner expected $expected$ from step $step$, $factor$ times too many."
  too_few: "Note: the planner expected $expected$ from step $step$, and got $factor$ times as many."
  each_process: $rows$ in each process
  none_came: "Note: the planner expected $expected$ from step $step$, and got none."
  little_after: The steps after it took $time$ in all.
  analyze: Add ANALYZE to run the query and see where the time goes.
  log_analyze: Turn auto_explain.log_analyze on to see where the time goes. That slows every statement.
  analyze_writes: >-
    Add ANALYZE to run the statement and see where the time goes. That really makes its changes,
    so put it between BEGIN and ROLLBACK.
  trigger: The trigger $name$$table$ ran $runs$$time$.
  constraint: The constraint $name$$table$ was enforced $runs$$time$.
  table: " on $name$"
  time: ", taking $time$"
  more_triggers: $count$ more triggers ran.
  jit: Compiling parts of the query to machine code (JIT) took $time$ of the run.
  jit_parallel: Compiling parts of the query to machine code (JIT) took $time$, summed over all processes.
