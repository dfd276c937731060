/*
 * print.c
 *		The private print of a plan: verbose JSON with costs, whatever the user
 *		asked to see, and the facts of its nodes beside it.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/memutils.h"

#include "lantern.h"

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

static void
print_plan(ExplainState *es, QueryDesc *query, Lineage *lineage, List *places, const char *creates)
{
	appendStringInfoString(es->str, "\"plan\":");
	ExplainOpenGroup("Query", NULL, true, es);
	ExplainPrintPlan(es, query);
	if (es->analyze)
		ExplainPrintTriggers(es, query);
	ExplainPrintJITSummary(es, query);
	ExplainCloseGroup("Query", NULL, true, es);

	appendStringInfoString(es->str, ",\"facts\":");
	append_facts(es, query, lineage, places, creates);
}

/* Appends the members "plan" and "facts" of a JSON object. */
void
append_plan(StringInfo out, QueryDesc *query, bool analyze, bool timing, const char *creates)
{
	MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "Lantern print",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	List	   *places = plan_places(query);
	Lineage    *lineage = palloc(sizeof(Lineage));
	int			start = out->len;
	PlannedStmt plan = *query->plannedstmt;
	QueryDesc	printed = *query;

	printed.plannedstmt = &plan;
	start_lineage(lineage, &plan);
	PG_TRY();
	{
		limit_expansion(lineage, start);
		print_plan(private_state(out, query, analyze, timing), &printed, lineage, places, creates);
	}
	PG_FINALLY();
	{
		end_lineage(lineage);
	}
	PG_END_TRY();
	spell_labels(lineage, out, start);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/*
 * The same, for a plan that is not to run. Starting the executor checks the
 * caller's privileges. Its hooks are passed by: to other extensions, the end of
 * this plan would be the end of the user's EXPLAIN. HypoPG would forget its indexes.
 */
void
append_unrun(StringInfo out, PlannedStmt *plan, const char *text, Snapshot snapshot,
			 ParamListInfo params, QueryEnvironment *environment, bool generic)
{
	QueryDesc  *query = CreateQueryDesc(plan, text, snapshot, InvalidSnapshot, None_Receiver,
										params, environment, 0);

	/* A high cost would start the JIT compiler for nothing. */
	plan->jitFlags = 0;
	standard_ExecutorStart(query, EXPLAIN_ONLY_FLAGS(generic));
	append_plan(out, query, false, false, NULL);
	standard_ExecutorEnd(query);
	FreeQueryDesc(query);
}
