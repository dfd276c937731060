# What differs between two plans, and what the planner does when a method is discouraged.

compare.kind:
  scan: Scans
  join: Joins
  order: Order
  operator: Other steps
  rows: Rows
  time: Time

compare.table:
  aliased: $name$ ($alias$)
  many: $count$ tables ($names$)
  group: ($names$)

compare.method:
  a: a $name$
  an: an $name$
  step: $name$ step
  parallel: parallel $name$
  backward: backward $name$
  kind: $name$ ($kind$)
  index: $method$ using $indexes$
  keys: $method$ by $keys$
  times: $method$ ($count$ of them)
  Partial: partial $name$
  Finalize: final $name$

compare.scan:
  changed: Reads $table$ with $after$ instead of $before$.
  added: Also reads $table$, with $after$.
  removed: Does not read $table$.
  searched: Searches the index on $table$ for $after$ instead of $before$.
  whole: all its entries
  where: the rows where $cond$

compare.join:
  changed: Joins $left$ to $right$ with $after$ instead of $before$.
  hashed: Puts $after$ in the hash table instead of $before$.
  looped: Loops over $after$ instead of $before$.
  methods: Uses $after$ instead of $before$.
  added: Adds $after$.
  removed: Does without $before$.

compare.order:
  joins: Joins the tables in the order $after$ instead of $before$.
  then: ", "
  added: Adds $after$.
  removed: Does without $before$.

compare.operator:
  changed: Uses $after$ instead of $before$.
  added: Adds $after$.
  removed: Does without $before$.
  workers: Plans $after$ parallel workers instead of $before$.
  arranged: Arranges the same steps in another way.

compare.rows:
  row: $count$ row
  rows: $count$ rows
  about: about $amount$
  returned: Returned $after$ instead of $before$, so the query or the data is not the same.
  expected: Expects $after$ instead of $before$.
  examined: Examined $after$ of $table$ instead of $before$.

compare.time:
  table: Reading $table$ took $after$ instead of $before$.
  rest: The steps other than reading took $after$ instead of $before$.
  outside: Work outside the steps took $after$ instead of $before$.
  planning: Planning took $after$ instead of $before$.
  spills: Ran out of memory and used disk for $steps$, which the first plan did not.
  fits: Did not use disk for $steps$, as the first plan did.

compare.verdict:
  same: The two plans have the same steps.
  different: The plans differ.
  faster: " The second took $after$ instead of $before$: $ratio$ times as fast."
  slower: " The second took $after$ instead of $before$: $ratio$ times as long."
  took: " The second took $after$ instead of $before$."
  level: " They took about as long: $before$, then $after$."
  cost: " The planner's cost estimate went from $before$ to $after$. A cost is not a time."
  same_cost: " Their estimated cost is the same."
  one_measured: " Only the $which$ has measurements, so times and counts are not compared."
  first: first
  second: second
  cut_off: " A plan is cut off, so some of the differences may not be real."
  unrelated: " They have no table in common, so they may be for different queries."

alternatives.method:
  enable_seqscan: sequential scans
  enable_indexscan: index scans
  enable_bitmapscan: bitmap scans
  enable_tidscan: TID scans
  enable_hashjoin: hash joins
  enable_mergejoin: merge joins
  enable_nestloop: nested loops
  enable_hashagg: grouping by hash
  enable_sort: full sorts
  enable_incremental_sort: incremental sorts
  enable_memoize: cached lookups
  max_parallel_workers_per_gather: parallel workers

alternatives.lead:
  without: Without $methods$
  fewer: With as few $methods$ as possible

alternatives.cost:
  times: "$lead$, the estimated cost is $ratio$ times as high: $after$ instead of $before$."
  higher: "$lead$, the estimated cost is $percent$% higher: $after$ instead of $before$."
  level: "$lead$, the estimated cost is about the same: $after$ against $before$."
  lower: "$lead$, the estimated cost is lower: $after$ instead of $before$."
  unknown: "$lead$, there is another plan, for which this server gives no comparable cost."
  scan: Reading $table$ that way has an estimated cost of $after$ instead of $before$.

# With COSTS off.
alternatives.rank:
  times: $lead$, the estimated cost is higher.
  higher: $lead$, the estimated cost is higher.
  level: $lead$, the estimated cost is about the same.
  lower: $lead$, the estimated cost is lower.
  unknown: $lead$, there is another plan.

alternatives.change: There is $count$ more difference.
alternatives.changes: There are $count$ more differences.

alternatives.unavoidable:
  scan: With the present indexes and settings, there is no other way to read $tables$ than by $methods$.
  other: With the present indexes and settings, the planner finds no way to do without $methods$.

alternatives.nothing: This plan uses none of the methods that the planner can be told to avoid.
