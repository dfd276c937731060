# The forecast that opens a workload's report, and the ranking that closes it.

workload.statement: $count$ statement
workload.statements: $count$ statements
workload.connection: $count$ connection
workload.connections: $count$ connections
workload.title: Statement $number$ of $count$, at line $line$
workload.plan: "$title$: plan $number$ of $count$"
workload.took: "Predicted before it ran: $likely$."
workload.cut_short: It was cancelled before it could finish, so what follows is its plan alone.

workload.forecast:
  title: What to expect
  total: "Predicted run time of $statements$: about $total$ in all."
  spread: >-
    Predicted run time of $statements$: about $total$ in all, which is about $finish$ on
    $connections$.
  open: Some are likely to outlast every run that the model saw finish, so it may be far more.
  rough: That includes a rough guess for $statements$.
  unknown: That leaves out $statements$ with no prediction.
  failed: $statements$ could not be planned, and will not be run.
  no_model: >-
    There is no prediction of run times, since this database has no model for these statements
    (`lantern learn runtime` trains one). The planner's costs stand in.
  longest: "The longest:"
  dearest: "The dearest:"
  item: "Statement $number$ (line $line$), $likely$: $text$"
  plan: likely about $time$
  cost: perhaps $time$, by its cost alone
  text: perhaps $time$, by its text alone
  share: $share$ of the cost

workload.ranking:
  title: The workload as a whole
  planned: Planned $statements$ without running any.
  ran: Ran $statements$ in $elapsed$ on $connections$; their own times add up to $total$.
  failed: "$statements$ failed: see $lines$."
  skipped: Left out $statements$ with no plan.
  stopped: Interrupted, with $statements$ left.
  line: line $lines$
  lines: lines $lines$
  nothing: No statement has a finding.
  found: "What is wrong, the costliest first:"
  measured: $share$ of the run time ($time$)
  cut_short: perhaps $share$ of the run time
  predicted: $share$ of the predicted run time
  cost: $share$ of the estimated cost
  one: "Statement $number$ (line $line$), with $impact$ at stake: $text$"
  several: >-
    Statements $numbers$, with $impact$ at stake. In statement $number$ (line $line$): $text$
  index: A new index on $table$ would lead to its rows more directly.
  index_advice: >-
    Planned, not built: the estimated cost of statement $number$ falls from $before$ to $after$. The
    index would take roughly $size$.
  index_ends_bet: >-
    Planned, not built: the plan of statement $number$ no longer counts on an early match. The index
    would take roughly $size$.

workload.baseline:
  title: Since the baseline
  worse: $count$ plan got worse.
  worses: $count$ plans got worse.
  changed: $count$ plan changed, and is no worse.
  changeds: $count$ plans changed, and are no worse.
  same: $count$ plan is the same.
  sames: $count$ plans are the same.
  new: $count$ statement is new.
  news: $count$ statements are new.
  gone: $count$ statement is gone.
  gones: $count$ statements are gone.
  got_worse: "Worse: statement $number$ (line $line$), $text$"
  differs: Statement $number$ (line $line$), $text$
