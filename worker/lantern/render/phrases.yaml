# The titles that every format of a report shares.

title: What happened
time: time
share: share
outside: Outside these steps (starting up, shutting down).
outside_triggers: Outside these steps (triggers, starting up, shutting down).
wrong: What is wrong
remedy: What to do
alternatives: What else the planner could have done
definitions: Definitions
