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
#include "utils/varlena.h"

#include "lantern.h"

/* Those that, at 0, discourage a method of this plan. The worker has the table of them. */
List *
settings_to_try(QueryDesc *chosen)
{
	StringInfo	request = makeStringInfo();
	List	   *settings;
	char	   *reply;

	appendStringInfoString(request, "{\"plans\":[{");
	append_plan(request, chosen, false, false, NULL);
	appendStringInfoString(request, "}]}");

	/* It is one JSON string, of names with commas between them. */
	reply = call_service("alternatives", request->data);
	SplitIdentifierString(pnstrdup(reply + 1, strlen(reply) - 2), ',', &settings);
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
	return plan;
}

/* The members "penalty" and "alternatives" of a JSON object. */
char *
plan_alternatives(QueryDesc *chosen, const PlannerInput *input, List *settings, bool generic)
{
	StringInfo	out = makeStringInfo();
	MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "Lantern alternative",
												  ALLOCSET_DEFAULT_SIZES);
	ListCell   *cell;

	if (DISCOURAGES_BY_COST)
		appendStringInfo(out, "\"penalty\":%g,", disable_cost);
	appendStringInfoString(out, "\"alternatives\":{");
	foreach(cell, settings)
	{
		const char *setting = lfirst(cell);
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		appendStringInfo(out, "%s\"%s\":{", foreach_current_index(cell) ? "," : "", setting);
		append_unrun(out, plan_without(setting, input, chosen->sourceText), chosen->sourceText,
					 chosen->snapshot, chosen->params, chosen->queryEnv, generic);
		appendStringInfoChar(out, '}');

		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
	}
	appendStringInfoChar(out, '}');
	return out->data;
}
