/*
 * walk.c
 *		A plan's nodes in the order in which EXPLAIN prints them, and their conditions.
 *
 * planstate_tree_walker() has the same order, but does not say which subplan
 * it enters, and enters one as often as it is referred to.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "lantern.h"

typedef struct Walk
{
	List	   *places;
	Bitmapset  *subplans_seen;
} Walk;

static void visit(Walk *walk, PlanState *state, SubPlan *subplan, PlanPlace *parent);

static void
visit_subplans(Walk *walk, List *subplans, PlanPlace *parent)
{
	ListCell   *cell;

	foreach(cell, subplans)
	{
		SubPlanState *state = lfirst_node(SubPlanState, cell);

		if (bms_is_member(state->subplan->plan_id, walk->subplans_seen))
			continue;
		walk->subplans_seen = bms_add_member(walk->subplans_seen, state->subplan->plan_id);
		visit(walk, state->planstate, state->subplan, parent);
	}
}

static void
visit_all(Walk *walk, PlanState **states, int count, PlanPlace *parent)
{
	for (int i = 0; i < count; i++)
		visit(walk, states[i], NULL, parent);
}

static void
visit_members(Walk *walk, PlanPlace *place)
{
	PlanState  *state = place->state;
	ListCell   *cell;

	switch (nodeTag(state->plan))
	{
		case T_Append:
			visit_all(walk, ((AppendState *) state)->appendplans,
					  ((AppendState *) state)->as_nplans, place);
			break;
		case T_MergeAppend:
			visit_all(walk, ((MergeAppendState *) state)->mergeplans,
					  ((MergeAppendState *) state)->ms_nplans, place);
			break;
		case T_BitmapAnd:
			visit_all(walk, ((BitmapAndState *) state)->bitmapplans,
					  ((BitmapAndState *) state)->nplans, place);
			break;
		case T_BitmapOr:
			visit_all(walk, ((BitmapOrState *) state)->bitmapplans,
					  ((BitmapOrState *) state)->nplans, place);
			break;
		case T_SubqueryScan:
			visit(walk, ((SubqueryScanState *) state)->subplan, NULL, place);
			break;
		case T_CustomScan:
			foreach(cell, ((CustomScanState *) state)->custom_ps)
				visit(walk, lfirst(cell), NULL, place);
			break;
		default:
			break;
	}
}

static PlanPlace *
add_place(Walk *walk, PlanState *state, SubPlan *subplan, PlanPlace *parent)
{
	PlanPlace  *place = palloc(sizeof(PlanPlace));

	place->state = state;
	place->subplan = subplan;
	place->parent = parent;
	place->depth = parent ? parent->depth + 1 : 1;
	walk->places = lappend(walk->places, place);

	if (place->depth > MAX_PLAN_DEPTH)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("the plan is more than %d levels deep", MAX_PLAN_DEPTH)));
	if (list_length(walk->places) > MAX_PLAN_NODES)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("the plan has more than %d nodes", MAX_PLAN_NODES)));
	return place;
}

static void
visit(Walk *walk, PlanState *state, SubPlan *subplan, PlanPlace *parent)
{
	PlanPlace  *place;

	if (state == NULL)
		return;
	check_stack_depth();

	place = add_place(walk, state, subplan, parent);
	visit_subplans(walk, state->initPlan, place);
	visit(walk, outerPlanState(state), NULL, place);
	visit(walk, innerPlanState(state), NULL, place);
	visit_members(walk, place);
	visit_subplans(walk, state->subPlan, place);
}

/* A list of PlanPlace. A plan past Lantern's limits is an error. */
List *
plan_places(QueryDesc *query)
{
	PlanState  *top = query->planstate;
	Walk		walk = {NIL, NULL};

	if (IsA(top, GatherState) && ((Gather *) top->plan)->invisible)
		top = outerPlanState(top);
	visit(&walk, top, NULL, NULL);
	return walk.places;
}

/* The plans and subplans above a node, nearest first, as deparsing wants them. */
List *
place_ancestors(PlanPlace *place)
{
	List	   *ancestors = NIL;

	for (; place->parent; place = place->parent)
	{
		if (place->subplan)
			ancestors = lappend(ancestors, place->subplan);
		ancestors = lappend(ancestors, place->parent->state->plan);
	}
	return ancestors;
}

/* The conditions that a node has besides its filter. */
List *
own_conditions(Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_NestLoop:
			return ((Join *) plan)->joinqual;
		case T_HashJoin:
			return list_make2(((Join *) plan)->joinqual, ((HashJoin *) plan)->hashclauses);
		case T_MergeJoin:
			return list_make2(((Join *) plan)->joinqual, ((MergeJoin *) plan)->mergeclauses);
		case T_IndexScan:
			return ((IndexScan *) plan)->indexqualorig;
		case T_IndexOnlyScan:
			return list_make2(((IndexOnlyScan *) plan)->indexqual,
							  ((IndexOnlyScan *) plan)->indextlist);
		case T_BitmapIndexScan:
			return ((BitmapIndexScan *) plan)->indexqualorig;
		case T_Result:
			return list_make1(((Result *) plan)->resconstantqual);
		default:
			return NIL;
	}
}

/* The inputs other than the outer and the inner one. */
List *
members_of(Plan *node)
{
	switch (nodeTag(node))
	{
		case T_Append:
			return ((Append *) node)->appendplans;
		case T_MergeAppend:
			return ((MergeAppend *) node)->mergeplans;
		case T_BitmapAnd:
			return ((BitmapAnd *) node)->bitmapplans;
		case T_BitmapOr:
			return ((BitmapOr *) node)->bitmapplans;
		case T_SubqueryScan:
			return list_make1(((SubqueryScan *) node)->subplan);
		case T_CustomScan:
			return ((CustomScan *) node)->custom_plans;
		default:
			return NIL;
	}
}
