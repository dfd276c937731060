/*
 * alternatives.c
 *		The plans that the planner makes when each method of the chosen plan is
 *		discouraged in turn. None of them is run.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "optimizer/cost.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "lantern.h"

/* The setting that, at 0, discourages this node; or NULL. */
static char *
discouraging_setting(Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_SeqScan:
			return "enable_seqscan";
		case T_IndexScan:
		case T_IndexOnlyScan:
			return "enable_indexscan";
		case T_BitmapHeapScan:
			return "enable_bitmapscan";
		case T_TidScan:
		case T_TidRangeScan:
			return "enable_tidscan";
		case T_NestLoop:
			return "enable_nestloop";
		case T_MergeJoin:
			return "enable_mergejoin";
		case T_HashJoin:
			return "enable_hashjoin";
		case T_Agg:
			return ((Agg *) plan)->aggstrategy == AGG_HASHED ||
				((Agg *) plan)->aggstrategy == AGG_MIXED ? "enable_hashagg" : NULL;
		case T_SetOp:
			return ((SetOp *) plan)->strategy == SETOP_HASHED ? "enable_hashagg" : NULL;
		case T_Sort:
			return "enable_sort";
		case T_IncrementalSort:
			return "enable_incremental_sort";
		case T_Memoize:
			return "enable_memoize";
		case T_Gather:
		case T_GatherMerge:
			return "max_parallel_workers_per_gather";
		default:
			return NULL;
	}
}

static List *
settings_to_try(QueryDesc *chosen)
{
	List	   *settings = NIL;
	ListCell   *cell;

	foreach(cell, plan_places(chosen))
	{
		char	   *setting = discouraging_setting(((PlanPlace *) lfirst(cell))->state->plan);

		if (setting)
			settings = list_append_unique(settings, makeString(setting));
	}
	return settings;
}

/* After an error, aborting the caller's subtransaction restores the setting. */
static PlannedStmt *
plan_without(const char *setting, const PlannerInput *input, const char *source_text)
{
	int			level = NewGUCNestLevel();
	Query	   *query = copyObject(input->query);
	PlannedStmt *plan;

	/* Without an identifier, pg_stat_statements does not count it. */
	query->queryId = 0;
	set_config_option(setting, "0", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	plan = pg_plan_query(query, source_text, input->cursor_options, input->params);
	AtEOXact_GUC(true, level);

	/* A penalty cost would start the JIT compiler for nothing. */
	plan->jitFlags = 0;
	return plan;
}

/*
 * The executor's hooks are passed by: to other extensions, the end of this plan
 * would be the end of the user's EXPLAIN. HypoPG would forget its indexes.
 */
static void
append_unchosen(StringInfo out, PlannedStmt *plan, QueryDesc *chosen, bool generic)
{
	QueryDesc  *query = CreateQueryDesc(plan, chosen->sourceText, chosen->snapshot,
										InvalidSnapshot, None_Receiver, chosen->params,
										chosen->queryEnv, 0);

	standard_ExecutorStart(query, EXPLAIN_ONLY_FLAGS(generic));
	append_plan(out, query, false, false, NULL);
	standard_ExecutorEnd(query);
	FreeQueryDesc(query);
}

/* The members "penalty" and "alternatives" of a JSON object. */
char *
plan_alternatives(QueryDesc *chosen, const PlannerInput *input, bool generic)
{
	StringInfo	out = makeStringInfo();
	MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "Lantern alternative",
												  ALLOCSET_DEFAULT_SIZES);
	ListCell   *cell;

	if (DISCOURAGES_BY_COST)
		appendStringInfo(out, "\"penalty\":%g,", disable_cost);
	appendStringInfoString(out, "\"alternatives\":{");
	foreach(cell, settings_to_try(chosen))
	{
		const char *setting = strVal(lfirst(cell));
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		appendStringInfo(out, "%s\"%s\":{", foreach_current_index(cell) ? "," : "", setting);
		append_unchosen(out, plan_without(setting, input, chosen->sourceText), chosen, generic);
		appendStringInfoChar(out, '}');

		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
	}
	appendStringInfoChar(out, '}');
	return out->data;
}
