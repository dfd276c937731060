/*
 * print.c
 *		The private print of a plan: verbose JSON with costs, whatever the user
 *		asked to see, and the facts of its nodes beside it.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "lantern.h"

/* Set up a plan as EXPLAIN without ANALYZE does, which checks privileges too. */
QueryDesc *
start_without_running(PlannedStmt *plan, const char *source_text, ParamListInfo params,
					  QueryEnvironment *environment, bool generic)
{
	QueryDesc  *query = CreateQueryDesc(plan, source_text, GetActiveSnapshot(),
										InvalidSnapshot, None_Receiver, params,
										environment, 0);

	ExecutorStart(query, EXEC_FLAG_EXPLAIN_ONLY | (generic ? GENERIC_PLAN_FLAG : 0));
	return query;
}

void
end_without_running(QueryDesc *query)
{
	ExecutorEnd(query);
	FreeQueryDesc(query);
}

static ExplainState *
private_state(StringInfo out, QueryDesc *query, bool analyze, bool timing)
{
	ExplainState *es = NewExplainState();

	es->str = out;
	es->format = EXPLAIN_FORMAT_JSON;
	es->verbose = true;
	es->analyze = analyze;
	es->timing = timing;
	es->buffers = analyze && (query->instrument_options & INSTRUMENT_BUFFERS);
	es->grouping_stack = list_make1_int(0);

	/* Indentation would be most of a deep plan's text; a negative one prints nothing. */
	es->indent = -4 * MAX_PLAN_DEPTH;
	return es;
}

/* Appends the members "plan" and "facts" of a JSON object. */
void
append_plan(StringInfo out, QueryDesc *query, bool analyze, bool timing, const char *creates)
{
	MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "Lantern print",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	List	   *places = plan_places(query);
	ExplainState *es = private_state(out, query, analyze, timing);

	appendStringInfoString(out, "\"plan\":");
	ExplainOpenGroup("Query", NULL, true, es);
	ExplainPrintPlan(es, query);
	if (analyze)
		ExplainPrintTriggers(es, query);
	ExplainPrintJITSummary(es, query);
	ExplainCloseGroup("Query", NULL, true, es);

	appendStringInfoString(out, ",\"facts\":");
	append_facts(es, query, places, creates);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
