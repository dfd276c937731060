# What is said about statements that do not have exactly one plan.
one_of_several: "Statement $number$ of the $count$ that rules make of this one:"
notify: A rule makes this statement send a notification (NOTIFY), which has no plan.
rewritten_to_nothing: A rule replaces this statement with nothing, so it has no plan and does no work.
already_exists: A relation of that name already exists, so the query is neither planned nor run.
no_plan: This is a utility statement, which has no plan.
