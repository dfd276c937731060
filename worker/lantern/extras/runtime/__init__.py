"""Run times, predicted from a statement's plan or else from its text."""

PLAN_KIND = "runtime"
TEXT_KIND = "runtime_text"
