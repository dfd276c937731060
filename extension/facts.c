/*
 * facts.c
 *		What the executor knows about each node and EXPLAIN does not print.
 *
 * The keys are the fields of `Facts` in worker/lantern/plan/facts.py, and
 * defaults are left out. No expression is evaluated here.
 */
#include "postgres.h"

#include "executor/execPartition.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/json.h"
#include "utils/ruleutils.h"

#include "lantern.h"

void
fact_key(FactPrinter *printer, const char *key)
{
	StringInfo	out = printer->out;

	appendStringInfoString(out, out->data[out->len - 1] == '{' ? "\"" : ",\"");
	appendStringInfoString(out, key);
	appendStringInfoString(out, "\":");
}

void
fact_text(FactPrinter *printer, const char *key, const char *value)
{
	if (value == NULL)
		return;
	fact_key(printer, key);
	escape_json(printer->out, value);
}

void
fact_list(FactPrinter *printer, const char *key, List *values)
{
	ListCell   *cell;

	if (values == NIL)
		return;
	fact_key(printer, key);
	foreach(cell, values)
	{
		appendStringInfoChar(printer->out, foreach_current_index(cell) ? ',' : '[');
		escape_json(printer->out, lfirst(cell));
	}
	appendStringInfoChar(printer->out, ']');
}

static void
fact_bool(FactPrinter *printer, const char *key, bool value)
{
	fact_key(printer, key);
	appendStringInfoString(printer->out, value ? "true" : "false");
}

static void
fact_count(FactPrinter *printer, const char *key, double value)
{
	fact_key(printer, key);
	appendStringInfo(printer->out, INT64_FORMAT, (int64) value);
}

char *
deparse_at(FactPrinter *printer, PlanPlace *place, Plan *plan, Node *expression)
{
	List	   *ancestors = place_ancestors(place);

	/* `plan` is the node itself or its input. */
	if (plan != place->state->plan)
		ancestors = lcons(place->state->plan, ancestors);
	return deparse_expression(expression,
							  set_deparse_context_plan(printer->es->deparse_cxt, plan, ancestors),
							  true, false);
}

static void
fact_input_columns(FactPrinter *printer, const char *key, PlanPlace *place,
				   AttrNumber *columns, int count)
{
	Plan	   *input = outerPlanState(place->state)->plan;
	List	   *names = NIL;

	for (int i = 0; i < count; i++)
	{
		TargetEntry *column = get_tle_by_resno(input->targetlist, columns[i]);

		if (column == NULL)
			elog(ERROR, "no target list entry for column %d", columns[i]);
		names = lappend(names, deparse_at(printer, place, input, (Node *) column->expr));
	}
	fact_list(printer, key, names);
}

/* "?" for one that does not show. */
static void
fact_directions(FactPrinter *printer, Plan *input, AttrNumber *columns, int count)
{
	List	   *directions = NIL;

	for (int i = 0; i < count; i++)
	{
		const char *direction = direction_of(input, columns[i]);

		directions = lappend(directions, (char *) (direction ? direction : "?"));
	}
	fact_list(printer, "directions", directions);
}

/* Only where NULLs would come first does it matter. */
static void
append_sort_facts(FactPrinter *printer, Plan *sort, int count, AttrNumber *columns, bool *nulls_first)
{
	if (memchr(nulls_first, true, count))
		append_not_null_fact(printer, sort, columns, count);
}

/* Before version 16, EXPLAIN prints such a value as $1 inside a WITH query or an InitPlan. */
static void
append_passed_value(FactPrinter *printer, PlanPlace *user, int number, Node *value, List **pairs)
{
	if (EXPLAIN_RESOLVES_ALL_PARAMS || IsA(user->state, ModifyTableState))
		return;
	*pairs = lappend(*pairs, psprintf("$%d", number));
	*pairs = lappend(*pairs, deparse_at(printer, user, user->state->plan, value));
}

static void
append_passed_values(FactPrinter *printer, PlanPlace *place)
{
	List	   *pairs = NIL;
	ListCell   *cell;
	ListCell   *value;

	if (IsA(place->state->plan, NestLoop) && printer->es->pstmt->subplans != NIL)
		foreach(cell, ((NestLoop *) place->state->plan)->nestParams)
			append_passed_value(printer, place, lfirst_node(NestLoopParam, cell)->paramno,
								(Node *) lfirst_node(NestLoopParam, cell)->paramval, &pairs);
	if (place->subplan && list_length(printer->es->pstmt->subplans) > 1)
		forboth(cell, place->subplan->parParam, value, place->subplan->args)
			append_passed_value(printer, place->parent, lfirst_int(cell), lfirst(value), &pairs);
	fact_list(printer, "passes", pairs);
}

static bool
runs_subplan(Node *node, SubPlan *subplan)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind == PARAM_EXEC &&
			list_member_int(subplan->setParam, ((Param *) node)->paramid);
	return (IsA(node, SubPlan) && ((SubPlan *) node)->plan_id == subplan->plan_id) ||
		expression_tree_walker(node, runs_subplan, subplan);
}

/* The output column that a subplan is for. Only the top node of a query has their names. */
static const char *
column_for(PlanPlace *subplan)
{
	TargetEntry *found = NULL;
	ListCell   *cell;

	foreach(cell, subplan->parent->state->plan->targetlist)
		if (found == NULL && runs_subplan(lfirst(cell), subplan->subplan))
			found = lfirst(cell);
	for (PlanPlace *place = subplan->parent; found && !found->resname; place = place->parent)
	{
		AttrNumber	column = found->resno;

		found = NULL;
		if (place->parent == NULL || place->subplan || outerPlanState(place->parent->state) != place->state)
			break;
		foreach(cell, place->parent->state->plan->targetlist)
		{
			Var		   *var = (Var *) lfirst_node(TargetEntry, cell)->expr;

			if (IsA(var, Var) && var->varno == OUTER_VAR && var->varattno == column)
				found = lfirst(cell);
		}
	}
	return found && !found->resjunk && strcmp(found->resname, "?column?") != 0 ? found->resname : NULL;
}

static void
append_counters(FactPrinter *printer, PlanState *state)
{
	Instrumentation *counted = state->instrument;
	Plan	   *plan = state->plan;
	bool		join = IsA(plan, NestLoop) || IsA(plan, MergeJoin) || IsA(plan, HashJoin);

	/* EXPLAIN's rounded averages can hide how many rows there are that the caller may not see. */
	if (counted->nloops > 1 && !printer->tells_totals)
		return;
	fact_count(printer, "rows", counted->ntuples);
	if (printer->es->timing)
	{
		/* As whole nanoseconds, which are quicker to print than a fraction. */
		fact_count(printer, "time", counted->total * 1e9);
		appendStringInfoString(printer->out, "e-6");
	}

	/* A write counts its conflict filter here, which EXPLAIN prints exactly. */
	if (counted->nfiltered1 > 0 && !IsA(plan, ModifyTable))
		fact_count(printer, join ? "removed_by_join_filter" : "removed_by_filter",
				   counted->nfiltered1);
	if (counted->nfiltered2 > 0)
		fact_count(printer, join ? "removed_by_filter" : "removed_by_recheck",
				   counted->nfiltered2);
}

static void
append_subquery_test(FactPrinter *printer, PlanPlace *place)
{
	PlanPlace  *user = place->parent;
	List	   *outputs = NIL;
	ListCell   *cell;

	/* EXPLAIN never deparses the RETURNING list or the checks of a write. */
	if (IsA(user->state, ModifyTableState))
		return;
	fact_text(printer, "test",
			  deparse_at(printer, user, user->state->plan, place->subplan->testexpr));
	foreach(cell, place->subplan->paramIds)
		outputs = lappend(outputs, psprintf("$%d", lfirst_int(cell)));
	fact_list(printer, "outputs", outputs);
}

static void
append_subquery(FactPrinter *printer, PlanPlace *place)
{
	static const char *const links[] = {
		[EXISTS_SUBLINK] = "exists",
		[ALL_SUBLINK] = "all",
		[ANY_SUBLINK] = "any",
		[ROWCOMPARE_SUBLINK] = "rowcompare",
		[EXPR_SUBLINK] = "expr",
		[MULTIEXPR_SUBLINK] = "multiexpr",
		[ARRAY_SUBLINK] = "array",
		[CTE_SUBLINK] = "cte",
	};
	SubPlan    *subplan = place->subplan;

	fact_key(printer, "subquery");
	appendStringInfoChar(printer->out, '{');
	fact_text(printer, "link", links[subplan->subLinkType]);
	fact_text(printer, "column", column_for(place));
	if (subplan->parParam != NIL)
		fact_bool(printer, "correlated", true);
	if (subplan->useHashTable)
		fact_bool(printer, "hashed", true);
	if (subplan->subLinkType == ANY_SUBLINK && !subplan->unknownEqFalse)
		fact_bool(printer, "heeds_nulls", true);
	if (subplan->testexpr && !EXPLAIN_PRINTS_SUBPLAN_TEST)
		append_subquery_test(printer, place);
	appendStringInfoChar(printer->out, '}');
}

/*
 * A node that ran more than once holds only its last values, and under a view
 * they may come from a table that the user cannot read.
 */
static bool
may_tell_evaluated(FactPrinter *printer, LimitState *state)
{
	return printer->tells_values && state->lstate != LIMIT_INITIAL &&
		state->ps.instrument->nloops == 1;
}

/* A LIMIT or OFFSET as a number if that is known, and NULL if it equals `neutral`. */
static char *
bound(FactPrinter *printer, PlanPlace *place, Node *expression, int64 evaluated, int64 neutral)
{
	int64		value = evaluated;

	if (expression == NULL)
		return NULL;
	if (IsA(expression, Const))
		value = ((Const *) expression)->constisnull ?
			neutral : DatumGetInt64(((Const *) expression)->constvalue);
	else if (!may_tell_evaluated(printer, (LimitState *) place->state))
		return deparse_at(printer, place, place->state->plan, expression);
	return value == neutral ? NULL : psprintf(INT64_FORMAT, value);
}

static void
append_limit(FactPrinter *printer, PlanPlace *place)
{
	LimitState *state = (LimitState *) place->state;
	Limit	   *limit = (Limit *) state->ps.plan;
	int64		count = state->noCount ? PG_INT64_MIN : state->count;

	fact_text(printer, "limit", bound(printer, place, limit->limitCount, count, PG_INT64_MIN));
	fact_text(printer, "offset", bound(printer, place, limit->limitOffset, state->offset, 0));
	if (limit->limitOption == LIMIT_OPTION_WITH_TIES)
		fact_bool(printer, "with_ties", true);
	if (place->subplan)
	{
		AttrNumber	first = 1;

		fact_directions(printer, &limit->plan, &first, 1);
		append_not_null_fact(printer, &limit->plan, &first, 1);
	}
}

static void
append_pruning(FactPrinter *printer, PartitionPruneState *pruning)
{
	if (pruning && pruning->do_exec_prune)
		fact_bool(printer, "prunes", true);
}

static void
append_operator_facts(FactPrinter *printer, PlanPlace *place)
{
	Plan	   *plan = place->state->plan;

	switch (nodeTag(plan))
	{
		case T_SeqScan:
		case T_SampleScan:
		case T_BitmapHeapScan:
		case T_TidScan:
		case T_TidRangeScan:
		case T_ForeignScan:
		case T_CustomScan:
			append_parent_fact(printer, place);
			break;
		case T_IndexScan:
			append_parent_fact(printer, place);
			append_predicate_fact(printer, ((IndexScan *) plan)->indexid);
			break;
		case T_IndexOnlyScan:
			append_parent_fact(printer, place);
			append_predicate_fact(printer, ((IndexOnlyScan *) plan)->indexid);
			break;
		case T_BitmapIndexScan:
			append_predicate_fact(printer, ((BitmapIndexScan *) plan)->indexid);
			break;
		case T_Append:
			append_pruning(printer, ((AppendState *) place->state)->as_prune_state);
			break;
		case T_MergeAppend:
			append_pruning(printer, ((MergeAppendState *) place->state)->ms_prune_state);
			append_sort_facts(printer, plan, ((MergeAppend *) plan)->numCols,
							  ((MergeAppend *) plan)->sortColIdx, ((MergeAppend *) plan)->nullsFirst);
			break;
		case T_Sort:
		case T_IncrementalSort:
			append_sort_facts(printer, plan, ((Sort *) plan)->numCols, ((Sort *) plan)->sortColIdx,
							  ((Sort *) plan)->nullsFirst);
			break;
		case T_Limit:
			append_limit(printer, place);
			break;
		case T_Unique:
			fact_input_columns(printer, "keys", place, ((Unique *) plan)->uniqColIdx,
							   ((Unique *) plan)->numCols);
			break;
		case T_WindowAgg:
			fact_input_columns(printer, "keys", place, ((WindowAgg *) plan)->partColIdx,
							   ((WindowAgg *) plan)->partNumCols);
			fact_input_columns(printer, "order", place, ((WindowAgg *) plan)->ordColIdx,
							   ((WindowAgg *) plan)->ordNumCols);
			fact_directions(printer, outerPlan(plan), ((WindowAgg *) plan)->ordColIdx,
							((WindowAgg *) plan)->ordNumCols);
			append_not_null_fact(printer, outerPlan(plan), ((WindowAgg *) plan)->ordColIdx,
								 ((WindowAgg *) plan)->ordNumCols);
			append_frame_fact(printer, place);
			break;
		case T_RecursiveUnion:
			fact_bool(printer, "union_all", ((RecursiveUnion *) plan)->numCols == 0);
			break;
		case T_LockRows:
			append_lock_fact(printer, (LockRows *) plan);
			break;
		case T_ModifyTable:
			append_write_facts(printer, (ModifyTable *) plan);
			if (printer->es->analyze && ((ModifyTable *) plan)->canSetTag)
				fact_count(printer, "written", printer->query->estate->es_processed);
			break;
		default:
			break;
	}
}

/* Before version 17, a statement's own $1 and an InitPlan's are printed alike. */
static void
append_parameter_count(FactPrinter *printer)
{
	QueryDesc  *query = printer->query;

	if (query->estate->es_top_eflags & GENERIC_PLAN_FLAG)
		fact_count(printer, "parameters", PG_UINT16_MAX);
	else if (query->params && query->params->numParams > 0)
		fact_count(printer, "parameters", query->params->numParams);
}

/* Appends a JSON array with an object for each place. */
void
append_facts(ExplainState *es, QueryDesc *query, Lineage *lineage, List *places,
			 const char *creates)
{
	FactPrinter printer = {es->str, es, query, lineage};
	ListCell   *cell;

	if (es->analyze)
	{
		printer.tells_values = !runs_others_text(es->pstmt);
		printer.tells_totals = printer.tells_values || !reads_hidden_rows(es->pstmt);
	}
	foreach(cell, places)
	{
		PlanPlace  *place = lfirst(cell);

		appendStringInfoString(printer.out, foreach_current_index(cell) ? ",{" : "[{");
		if (es->analyze && place->state->instrument)
			append_counters(&printer, place->state);
		if (lineage->labels || lineage->parts)
			fact_count(&printer, "id", place->state->plan->plan_node_id);
		if (place->subplan)
			append_subquery(&printer, place);
		append_passed_values(&printer, place);
		if (place->parent == NULL)
		{
			fact_text(&printer, "creates", creates);
			append_parameter_count(&printer);
			append_cast_fact(&printer, places);
			append_lineage_facts(&printer);
			fact_count(&printer, "returns", ExecCleanTargetListLength(place->state->plan->targetlist));
		}
		append_operator_facts(&printer, place);
		appendStringInfoChar(printer.out, '}');
	}
	appendStringInfoChar(printer.out, ']');
}
