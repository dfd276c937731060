# A learned model's row count. It is a guess, so it only ever "suggests".

sentence: " A learned model disagrees: $contrast$."
contrast: from $table$ the planner expects $expected$; the data suggests $learned$
contrast_shared: >-
  from $table$ the planner expects $expected$ in each process; the data suggests $learned$ in all
row: $count$ row
rows: $count$ rows
about: about $count$
hardly_any: hardly any
