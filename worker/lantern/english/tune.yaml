# Advice for a whole workload.

tune:
  run: $count$ run
  runs: $count$ runs
  new: $count$ new index
  news: $count$ new indexes
  other: $count$ other statement
  others: $count$ other statements
  more: $count$ that is not listed
  mores: $count$ that are not listed
  other_time: Statements that have no plan, such as COPY and VACUUM, took another $time$.
  hidden: >-
    This is not everything: your role may not see $statements$ that other roles ran. A member of
    pg_read_all_stats sees them all.
  gain: Going by the planner's costs, $indexes$ of roughly $size$ would save $share$.
  of_time: $share$ of the time
  of_cost: $share$ of the cost
  no_index: No new index would be worth its price.
  no_planner: >-
    No index could be tried, because this database has neither Lantern's extension nor HypoPG. Run
    CREATE EXTENSION hypopg, which most hosts offer.
  over_budget: An index that would help does not fit in the budget.
  unplanned: $statements$ could not be planned.
  drawn: Parameters were given common and rare values from the statistics.

  index: Saves $share$ for $size$. In statement $number$, $gain$.
  also: It also helps $statements$.
  only_index: It takes $size$, and $gain$.
  roughly: roughly $size$
  one: statement $list$
  several: statements $list$
  costs: the cost falls from $before$ to $after$
  no_bet: the plan no longer counts on an early match
  loses_hot: Statement $number$ loses its HOT updates, which is allowed for.
  inferred: >-
    The statement's text hides the field's name. Lantern took it to be $key$, the only field that tells
    the documents apart, so check that first.
  hidden_key: >-
    It reads a whole table to test an expression, and its text hides a constant of that. An index on the
    expression may serve it; give lantern tune the statement with its real values.
  remedy: For statement $number$, this saves $share$.
  finding: "In statement $number$, whose steps lantern explain tells:"
  stepless: "Statement $number$:"
  only_finding: "With the steps that lantern explain tells:"

  measured: "Measured: $after$ a run, against $before$ before."
  measured_cut: "Measured: $after$ a run, against $before$ or more before, when a run timed out."
  same_rows: The rows were the same.
  other_rows: The rows differed.
  refused: An index $index$ would make the plan of statement $number$ worse.
  failed: "Statement $number$, $text$: $error$."
  rest: $count$ more are listed by --format json.

tune.source:
  statistics: pg_stat_statements has $runs$ of $statements$, which took $time$.
  log: The log has $runs$ of $statements$, which took $time$.
  file: The file has $statements$.
  statement: ""
  empty: There is no query to tune.

tune.title:
  time: Where the time goes
  cost: Where the estimated cost goes
  withdrawn: What was left out
  existing: Indexes that you may not need
  unplanned: What could not be planned

tune.column:
  number: "#"
  share: share
  calls: calls
  mean: mean
  line: line
  statement: statement

tune.unmeasured:
  writes: It was built but not timed, since it helps no statement that is safe to run.
  unused: >-
    It was built but not timed: after recent updates of its table, the transaction that builds an index
    cannot use it.
  error: "It could not be measured: $error$."

tune.withdrawn:
  index: An index $index$ is withdrawn.
  rewrite: A rewrite of statement $number$ is withdrawn.
  setting: $fix$ for statement $number$ is withdrawn.

tune.existing:
  invalid: $name$ is invalid, so no query uses it, though writes may keep it up. Rebuild it or drop it.
  duplicate: $name$ ($size$) is the same as $other$.
  redundant: $name$ ($size$) has only the first columns of $other$.
  superseded: $name$ ($size$) has only the first columns of the new index $other$.

# A statement with $1 in it.
parameters:
  value: $number$ = $value$
  unknown: any value
  common: "Lantern chose these values, common ones where the statistics have any: $values$."
  rare: "Lantern chose these rare values: $values$."
