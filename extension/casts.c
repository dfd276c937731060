/*
 * casts.c
 *		The types to which a plan's query converts values on purpose.
 *
 * EXPLAIN prints the cast that the parser puts on every varchar just as it
 * prints one that the user wrote. The first is noise; the second can change
 * what a comparison means.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"

#include "lantern.h"

static bool
find_casts(Node *node, List **types)
{
	if (node == NULL)
		return false;
	if ((IsA(node, FuncExpr) && ((FuncExpr *) node)->funcformat == COERCE_EXPLICIT_CAST) ||
		(IsA(node, CoerceViaIO) && ((CoerceViaIO *) node)->coerceformat == COERCE_EXPLICIT_CAST))
		*types = list_append_unique_oid(*types, exprType(node));
	return expression_tree_walker(node, find_casts, types);
}

void
append_cast_fact(FactPrinter *printer, List *places)
{
	List	   *types = NIL;
	List	   *names = NIL;
	ListCell   *cell;

	foreach(cell, places)
	{
		Plan	   *plan = ((PlanPlace *) lfirst(cell))->state->plan;

		find_casts((Node *) plan->targetlist, &types);
		find_casts((Node *) plan->qual, &types);
		find_casts((Node *) own_conditions(plan), &types);
	}
	foreach(cell, types)
		names = lappend(names, format_type_be(lfirst_oid(cell)));
	fact_list(printer, "casts", names);
}
