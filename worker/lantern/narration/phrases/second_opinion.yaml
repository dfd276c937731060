# A learned model's row count. It is a guess, so it only ever "suggests".

summary: "Plan only: the query was not run, so every row count is an estimate."
sentence: " A learned model of $table$ disagrees: $contrast$."
contrast: the planner expects $expected$; the data suggests $learned$
contrast_shared: >-
  the planner expects $expected$ in each process; the data suggests $learned$ in all
row: $count$ row
rows: $count$ rows
about: about $count$
hardly_any: hardly any
