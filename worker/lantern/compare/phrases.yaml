# A change is told as a fact about the second plan, in words that fit one that ran or only might.

kind:
  scan: Scans
  join: Joins
  order: Order
  operator: Other steps
  rows: Rows
  time: Time

list:
  and: $most$ and $last$
  cut: $some$ and $count$ more

table:
  aliased: $name$ ($alias$)
  many: $count$ tables ($names$)
  group: ($names$)

method:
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

scan:
  changed: Reads $table$ with $after$ instead of $before$.
  added: Also reads $table$, with $after$.
  removed: Does not read $table$.
  searched: Searches the index on $table$ for $after$ instead of $before$.
  whole: all its entries

join:
  changed: Joins $left$ to $right$ with $after$ instead of $before$.
  hashed: Puts $after$ in the hash table instead of $before$.
  looped: Loops over $after$ instead of $before$.
  methods: Uses $after$ instead of $before$.
  added: Adds $after$.
  removed: Does without $before$.

order:
  joins: Joins the tables in the order $after$ instead of $before$.
  then: ", "
  added: Adds $after$.
  removed: Does without $before$.

operator:
  changed: Uses $after$ instead of $before$.
  added: Adds $after$.
  removed: Does without $before$.
  workers: Plans $after$ parallel workers instead of $before$.
  arranged: Arranges the same steps in another way.

rows:
  row: $count$ row
  rows: $count$ rows
  about: about $amount$
  returned: Returned $after$ instead of $before$, so the query or the data is not the same.
  expected: Expects $after$ instead of $before$.
  examined: Examined $after$ of $table$ instead of $before$.

time:
  table: Reading $table$ took $after$ instead of $before$.
  rest: The steps other than reading took $after$ instead of $before$.
  outside: Work outside the steps took $after$ instead of $before$.
  planning: Planning took $after$ instead of $before$.
  spills: Ran out of memory and used disk for $steps$, which the first plan did not.
  fits: Did not use disk for $steps$, as the first plan did.

verdict:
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
