/*
 * order.c
 *		Facts about order that EXPLAIN leaves out: which way a window runs, and
 *		whether NULLs can come first.
 */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "catalog/pg_index.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "lantern.h"

/* So that a long chain of computed columns is not followed through. */
#define MOST_VISITS 500

typedef struct NullSearch
{
	List	   *rtable;
	Plan	   *node;
	int		   *visits;
} NullSearch;

static Expr *
output_of(Plan *node, AttrNumber column)
{
	TargetEntry *entry = node ? get_tle_by_resno(node->targetlist, column) : NULL;
	Expr	   *expression = entry ? entry->expr : NULL;

	return expression && IsA(expression, RelabelType) ? ((RelabelType *) expression)->arg : expression;
}

static const char *
spelled(bool descending, bool nulls_first)
{
	return descending ? (nulls_first ? " DESC" : " DESC NULLS LAST") : nulls_first ? " NULLS FIRST" : "";
}

static const char *
among_keys(AttrNumber column, int count, AttrNumber *columns, Oid *operators, bool *nulls_first)
{
	bool		descending;

	for (int i = 0; i < count; i++)
		if (columns[i] == column)
			return get_equality_op_for_ordering_op(operators[i], &descending) ?
				spelled(descending, nulls_first[i]) : NULL;
	return NULL;
}

static const char *
in_index(Oid index, ScanDirection direction, Var *var)
{
	HeapTuple	row = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	const char *found = NULL;
	bool		backward = ScanDirectionIsBackward(direction);
	Form_pg_index form;
	int2vector *options;
	bool		is_null;

	if (!HeapTupleIsValid(row))
		return NULL;			/* a hypothetical index */
	form = (Form_pg_index) GETSTRUCT(row);
	options = (int2vector *) DatumGetPointer(SysCacheGetAttr(INDEXRELID, row,
															 Anum_pg_index_indoption, &is_null));
	for (int i = 0; i < form->indnkeyatts && found == NULL; i++)
		if (var->varattno == (var->varno == INDEX_VAR ? i + 1 : form->indkey.values[i]))
			found = spelled(((options->values[i] & INDOPTION_DESC) != 0) != backward,
							((options->values[i] & INDOPTION_NULLS_FIRST) != 0) != backward);
	ReleaseSysCache(row);
	return found;
}

#define AMONG_KEYS(type) \
	among_keys(column, ((type *) node)->numCols, ((type *) node)->sortColIdx, \
			   ((type *) node)->sortOperators, ((type *) node)->nullsFirst)

/*
 * How a column that the planner takes to be in order is ordered, as a sort key's
 * ending. NULL if that does not show, as when it only equals a sorted one.
 */
const char *
direction_of(Plan *node, AttrNumber column)
{
	Var		   *var = (Var *) output_of(node, column);

	check_stack_depth();
	if (var == NULL)
		return NULL;
	if (IsA(node, Sort) || IsA(node, IncrementalSort))
		return AMONG_KEYS(Sort);
	if (IsA(node, MergeAppend))
		return AMONG_KEYS(MergeAppend);
	if (IsA(node, GatherMerge))
		return AMONG_KEYS(GatherMerge);
	if (IsA(node, Append))
		return ((Append *) node)->appendplans ?
			direction_of(linitial(((Append *) node)->appendplans), column) : NULL;
	if (!IsA(var, Var))
		return NULL;
	if (IsA(node, IndexScan))
		return in_index(((IndexScan *) node)->indexid, ((IndexScan *) node)->indexorderdir, var);
	if (IsA(node, IndexOnlyScan))
		return in_index(((IndexOnlyScan *) node)->indexid, ((IndexOnlyScan *) node)->indexorderdir, var);
	if (IsA(node, SubqueryScan) && var->varno == ((Scan *) node)->scanrelid)
		return direction_of(((SubqueryScan *) node)->subplan, var->varattno);
	return var->varno == OUTER_VAR ? direction_of(outerPlan(node), var->varattno) : NULL;
}

static bool may_be_null(Node *expression, NullSearch *search);

static bool
output_may_be_null(NullSearch search, Plan *node, AttrNumber column)
{
	Expr	   *output = output_of(node, column);

	search.node = node;
	return output == NULL || may_be_null((Node *) output, &search);
}

static bool
column_may_be_null(Var *var, NullSearch *search)
{
	Plan	   *node = search->node;
	RangeTblEntry *entry;
	HeapTuple	row;
	bool		nullable = true;

	if (IsA(node, Append) || IsA(node, MergeAppend))
	{
		ListCell   *cell;

		foreach(cell, members_of(node))
			if (output_may_be_null(*search, lfirst(cell), var->varattno))
				return true;
		return var->varno != OUTER_VAR;
	}
	if (var->varno == OUTER_VAR || var->varno == INNER_VAR)
		return pads(node, var->varno) || IsA(node, RecursiveUnion) ||
			(IsA(node, Agg) && ((Agg *) node)->groupingSets) ||
			output_may_be_null(*search, var->varno == OUTER_VAR ? outerPlan(node) : innerPlan(node),
							   var->varattno);
	if (var->varno == INDEX_VAR)
		return !IsA(node, IndexOnlyScan) ||
			may_be_null((Node *) get_tle_by_resno(((IndexOnlyScan *) node)->indextlist,
												  var->varattno)->expr, search);
	if (IS_SPECIAL_VARNO(var->varno))
		return true;

	entry = rt_fetch(var->varno, search->rtable);
	if (entry->rtekind == RTE_RELATION &&
		(row = SearchSysCache2(ATTNUM, ObjectIdGetDatum(entry->relid), Int16GetDatum(var->varattno))))
	{
		nullable = !((Form_pg_attribute) GETSTRUCT(row))->attnotnull;
		ReleaseSysCache(row);
	}
	return nullable;
}

static bool
is_arithmetic(Oid operator)
{
	char	   *name = operator < FirstNormalObjectId ? get_opname(operator) : NULL;

	return name && name[1] == '\0' && strchr("+-*/", name[0]);
}

/* A group has at least one row, so these give NULL only for NULL. */
static bool
gives_a_value(Aggref *aggregate, Plan *node)
{
	char	   *name = aggregate->aggfnoid < FirstNormalObjectId ? get_func_name(aggregate->aggfnoid) : "";

	return IsA(node, Agg) && ((Agg *) node)->numCols > 0 && !aggregate->aggfilter &&
		(!strcmp(name, "sum") || !strcmp(name, "min") || !strcmp(name, "max") || !strcmp(name, "avg"));
}

static bool
may_be_null(Node *expression, NullSearch *search)
{
	if (expression == NULL)
		return false;
	if (++*search->visits > MOST_VISITS)
		return true;
	switch (nodeTag(expression))
	{
		case T_Var:
			return column_may_be_null((Var *) expression, search);
		case T_Const:
			return ((Const *) expression)->constisnull;
		case T_CoalesceExpr:
			return may_be_null(llast(((CoalesceExpr *) expression)->args), search);
		case T_Aggref:
			if (((Aggref *) expression)->aggfnoid == F_COUNT_ || ((Aggref *) expression)->aggfnoid == F_COUNT_ANY)
				return false;
			return !gives_a_value((Aggref *) expression, search->node) ||
				may_be_null((Node *) ((Aggref *) expression)->args, search);
		case T_OpExpr:
			if (!is_arithmetic(((OpExpr *) expression)->opno))
				return true;
			break;
		case T_FuncExpr:
			if (((FuncExpr *) expression)->funcformat != COERCE_IMPLICIT_CAST)
				return true;
			break;
		case T_List:
		case T_TargetEntry:
		case T_RelabelType:
			break;
		default:
			return true;
	}
	return expression_tree_walker(expression, may_be_null, search);
}

/* The places, among `columns` of the node's output, of those that are never NULL. */
void
append_not_null_fact(FactPrinter *printer, Plan *node, AttrNumber *columns, int count)
{
	const char *separator = "";

	fact_key(printer, "not_null");
	appendStringInfoChar(printer->out, '[');
	for (int i = 0; i < count; i++)
	{
		int			visits = 0;
		NullSearch	search = {printer->es->rtable, node, &visits};

		if (output_may_be_null(search, node, columns[i]))
			continue;
		appendStringInfo(printer->out, "%s%d", separator, i);
		separator = ",";
	}
	appendStringInfoChar(printer->out, ']');
}
