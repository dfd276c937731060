# What the planner does when one of the chosen plan's methods is discouraged.

list:
  and: $most$ and $last$
  or: $most$ or $last$
  cut: $some$ and $count$ more

method:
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

lead:
  without: Without $methods$
  fewer: With as few $methods$ as possible

cost:
  times: "$lead$, the estimated cost is $ratio$ times as high: $after$ instead of $before$."
  higher: "$lead$, the estimated cost is $percent$% higher: $after$ instead of $before$."
  level: "$lead$, the estimated cost is about the same: $after$ against $before$."
  lower: "$lead$, the estimated cost is lower: $after$ instead of $before$."
  unknown: "$lead$, there is another plan, for which this server gives no comparable cost."
  scan: Reading $table$ that way has an estimated cost of $after$ instead of $before$.

# With COSTS off.
rank:
  times: $lead$, the estimated cost is higher.
  higher: $lead$, the estimated cost is higher.
  level: $lead$, the estimated cost is about the same.
  lower: $lead$, the estimated cost is lower.
  unknown: $lead$, there is another plan.

change: There is $count$ more difference.
changes: There are $count$ more differences.

unavoidable:
  scan: With the present indexes and settings, there is no other way to read $tables$ than by $methods$.
  other: With the present indexes and settings, the planner finds no way to do without $methods$.

nothing: This plan uses none of the methods that the planner can be told to avoid.
