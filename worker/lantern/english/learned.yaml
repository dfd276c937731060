# What learned models add. A row count is a guess, so it only ever "suggests".

opinion:
  summary: "Plan only: the query was not run, so every row count is an estimate."
  sentence: " A learned model of $table$ disagrees: $contrast$."
  contrast: the planner expects $expected$; the data suggests $learned$
  contrast_shared: the planner expects $expected$ in each process; the data suggests $learned$ in all
  hardly_any: hardly any

prediction.likely:
  between: likely about $time$ ($low$ to $high$)
  beyond: likely more than $low$
  instant: likely under 0.1 ms

prediction.summary:
  predicted: "Predicted run time, from earlier runs: $likely$."
  unfamiliar: "There is no prediction of the run time: $reason$."

prediction.alternative:
  both: "Predicted run time: $likely$, against about $chosen$ for the chosen plan."
  alone: "Predicted run time: $likely$."
  unfamiliar: It is too unlike the earlier runs to predict its time.

prediction.reason:
  large: this plan is unlike those that the model learned from, being far larger than any
  small: this plan is unlike those that the model learned from, being far smaller than any
  shape: this plan is unlike those that the model learned from
  table: this plan is unlike those that the model learned from, none of which read $name$
  operator: this plan is unlike those that the model learned from, none of which used its $name$ step
  function: this plan is unlike those that the model learned from, none of which called $name$()
  write: this plan is unlike those that the model learned from, none of which made such a write
