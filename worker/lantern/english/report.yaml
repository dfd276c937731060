# What every format puts around a narration.

report:
  title: What happened
  time: time
  share: share
  timed: "[$time$, $share$]  $text$"
  outside: Outside these steps (starting up, shutting down).
  outside_triggers: Outside these steps (triggers, starting up, shutting down).
  wrong: What is wrong
  remedy: What to do
  run: "Run this:"
  outline: Where the time went
  parts: The parts of the query
  part_step: "$title$: step $numbers$"
  part_steps: "$title$: steps $numbers$"
  alternatives: What else the planner could have done
  definitions: Definitions
  step: Step
  planned: What would happen

# What introduces a saved plan.
intro:
  plan: Plan $number$ of $count$
  shape: Shape $number$ of $count$
  before: "Before: $source$"
  after: "After: $source$"
  in_file: "$source$: $title$"
  run: 1 run, logged at line $line$, took $total$ ($share$ of the logged time).
  runs: >-
    $count$ runs took $total$ in all ($share$ of the logged time), $mean$ on average. This is the
    slowest, which took $slowest$ and is logged at line $line$.
  procedure: This statement is inside $name$.
  then: It runs only if the test of "$name$" holds.
  else: It runs only if the test of "$name$" does not hold.
  cursor:
    PopulateQuery: This plan fills the cursor.
    FetchQuery: This plan runs for each fetch from the cursor.
    RefreshQuery: This plan reads the cursor's current rows again.
  cut: ...

# Of statements that do not have exactly one plan.
statement:
  one_of_several: "Statement $number$ of the $count$ that rules make of this one:"
  notify: A rule makes this statement send a notification (NOTIFY), which has no plan.
  rewritten_to_nothing: A rule replaces this statement with nothing, so it has no plan and does no work.
  already_exists: A relation of that name already exists, so the query is neither planned nor run.
  no_plan: This is a utility statement, which has no plan.
