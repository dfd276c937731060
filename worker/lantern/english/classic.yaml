# Where the LANTERN paper's wording differs from that of steps.yaml.

classic.variant:
  sort.implied: sort $R1$
  result.row: compute one row
  result.empty: produce no rows
  result.pass: pass on $R1$
  result.project: perform projection on $R1$

classic.rest:
  unknown: perform $operator$
  index: " using index $index$"
  keys: " on attribute $keys$"
  groupaggregate.keys: " with grouping on attribute $keys$"
  hashaggregate.keys: " with grouping on attribute $keys$"
  mixedaggregate.keys: " with grouping $keys$"
  aggregate.values: " computing $values$"
  windowagg.values: " computing $values$"
  projectset.values: " computing $values$"
  insert.values: " into $values$"
  update.values: " in $values$"
  delete.values: " from $values$"
  merge.values: " into $values$"
  gather.values: " from $values$"
  gathermerge.values: " from $values$"
  subqueryscan.values: " as $values$"

classic.scan:
  filter: " and filtering on ($cond$)"
  filter_more: " and filtering on ($cond$)"
  early: " (only as far as needed)"
  early_more: " (only as far as needed)"

classic.join:
  filter: " and filtering on ($cond$)"
  filter_more: " and ($cond$)"
  also: " and ($cond$)"
  Left: ", also keeping the rows of $kept$ that have no match (padded with NULLs)"
  Full: ", also keeping the rows of either side that have no match (padded with NULLs)"
  Semi: ", keeping only the rows of $kept$ that have at least one match in $other$"
  Anti: ", keeping only the rows of $kept$ that have no match in $other$"
  then: " and filtering on ($cond$)"

classic.group:
  computing: " computing $values$"
  having: " and filtering on ($cond$)"
  having_one: " and filtering on ($cond$)"

classic.write:
  returning: ", returning values from the changed rows"
  NOTHING: ", skipping any row that conflicts with an existing one$on$"
  UPDATE: ", updating the existing row when there is a conflict$on$"
  other: ", doing $action$ when there is a conflict$on$"

classic.end:
  count: ". ($amount$)"
  result: ". ($amount$)"

classic.condition:
  number: {">": "> $value$", ">=": ">= $value$", "<": < $value$, "<=": <= $value$}
  like:
    "~~": {contains: containing $value$, starts: starting with $value$, ends: ending with $value$}
    "!~~":
      contains: not containing $value$
      starts: not starting with $value$
      ends: not ending with $value$
