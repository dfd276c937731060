# The HTML page's own words.

page.product: Lantern
page.tab: "Lantern: $title$"
page.plan: $count$ plan
page.plans: $count$ plans
page.finding: $count$ finding
page.findings: $count$ findings
page.in_log: $runs$, $time$
page.query: Query
page.step: Step $number$
page.made: Told by Lantern $version$. This file is complete in itself and uses no network.
page.keys: Arrow keys move through the steps or the plan, Enter crosses to the other, Escape lets go.

page.button:
  read: Read aloud
  stop: Stop reading
  no_voice: This browser has no English voice that works offline.
  theme: Switch between light and dark
  copy: Copy
  copied: Copied
  selected: Selected; press Ctrl+C
  close: Close
  to_step: Show the step
  to_node: Show in the plan

# How read-aloud says what is abbreviated.
page.spoken:
  ms: milliseconds
  s: seconds
  min: minutes
  h: hours
  kB: kilobytes
  MB: megabytes
  GB: gigabytes

page.strip:
  title: Where the time went
  rest: Other steps
  outside: Outside the steps
  part: "$name$: $time$, $share$"

page.tree:
  title: The plan
  rows: rows
  estimate: estimated rows
  time: own time
  level: level $number$
  steps: The number on the left is the step that tells the node.
  measured: Rows are totals over all runs and processes.
  estimated: Rows are the planner's estimates for one run of a node, in one process.
  bars: A solid bar is a node's own time, and a pale one includes everything under it.
  parallel: Processes that ran side by side count once in the times.
  rounded: ≈ marks what is worked out from averages that EXPLAIN rounded.

page.node:
  using: using $index$
  table: on $name$
  aliased: on $name$ $alias$
  partitions: on $count$ partitions of $name$
  children: on $count$ tables of the $name$ family
  alike: on $count$ tables, as $name$
  repeated: × $count$, each on tables of its own
  run: $count$ run
  runs: $count$ runs
  never: never ran
  rounded: ≈ $amount$
  lost: ≈ 0 ms
  few: <1 a run

page.property:
  rows: Rows passed on
  written: Rows written
  in_all: $rows$ in all, over $count$ runs
  in_processes: $rows$ in all, from $count$ processes
  average: Rows a run
  on_average: $rows$ on average
  expected: Rows expected
  each_run: $rows$ a run
  each_process: $rows$ a run in each process
  to_the_end: $rows$, if read to the end
  rejected: Pairs rejected
  fetches: Checked in the table
  removed: Rows filtered out
  own_time: Own time
  time: With all under it
  part: $time$ ($share$)
  cost: Estimated cost
  cost_value: $cost$ (the planner's units, not time)
  workers: Workers
  planned: $planned$ planned
  launched: $launched$ started of $planned$ planned
  pruned: Inputs ruled out
  method: Sort method
  memory: Memory
  disk: Disk
  size: $size$
  peak: $size$, the most that one process reported
  batches: Batches
  pages: Pages
  pages_value: $cached$ cached and $read$ read
  inclusive: $value$, with all under it
  members: Folded here
  members_value: $count$ alike inputs, with their figures added up
