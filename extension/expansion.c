/*
 * expansion.c
 *		Keeping the private print in proportion to its plan.
 *
 * Where a node uses a column of its input, EXPLAIN spells out the expression
 * that made the column, and so on down. VERBOSE does that for every output, so
 * a chain of subqueries that each use a computed column three times triples the
 * text at each link. The text's size is therefore worked out first, in one pass,
 * and a long column is printed by the name that the query gave it.
 *
 * Sizes are counted in expression nodes, each of which prints about ten bytes.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"

#include "lantern.h"

#define BYTES_PER_NODE		10
#define LONGEST_UNNAMED		100

/* Passing through a node costs the deparser time, and prints nothing. */
#define PASSING_SIZE		0.05

/* What the text may be beside the expressions as they stand in the plan. */
#define MOST_GROWTH			8
#define FREE_SIZE			500000

/* The printed size of each entry of a target list. */
typedef struct Columns
{
	int			count;
	double	   *sizes;
} Columns;

typedef struct Measurer
{
	PlannedStmt *plan;
	List	  **renamed;
	double	   *params;			/* by PARAM_EXEC number */
	bool	   *seen;			/* by subplan number */
	double		written;		/* all expressions, as they stand */
	double		printed;
} Measurer;

/* An expression of one plan node. */
typedef struct Scope
{
	Measurer   *measurer;
	Columns		outer;
	Columns		inner;
	Columns		index;
	double		size;
} Scope;

typedef struct RenamedVar
{
	Var		   *var;
	Var			original;
} RenamedVar;

static Columns measure_node(Measurer *measurer, Plan *node);
static double measure(Scope scope, Node *expression);

/*
 * Point the Var at a new range table entry that nothing scans. EXPLAIN prints
 * such an entry's column without a prefix, so the name brings its own.
 */
static bool
print_by_name(Measurer *measurer, Var *var)
{
	Alias	   *source;
	char	   *name;
	RangeTblEntry *label;
	RenamedVar *renamed;

	/* The deparser needs a record's expression to name its fields. */
	if (var->varnosyn < 1 || var->varnosyn > list_length(measurer->plan->rtable) ||
		var->vartype == RECORDOID)
		return false;
	source = rt_fetch(var->varnosyn, measurer->plan->rtable)->eref;
	if (var->varattnosyn < 1 || var->varattnosyn > list_length(source->colnames))
		return false;
	name = psprintf("%s.%s", source->aliasname,
					strVal(list_nth(source->colnames, var->varattnosyn - 1)));

	label = makeNode(RangeTblEntry);
	label->rtekind = RTE_VALUES;
	label->eref = makeAlias(source->aliasname, list_make1(makeString(name)));
	if (*measurer->renamed == NIL)
		measurer->plan->rtable = list_copy(measurer->plan->rtable);
	measurer->plan->rtable = lappend(measurer->plan->rtable, label);

	renamed = palloc(sizeof(RenamedVar));
	*renamed = (RenamedVar)
	{
		var, *var
	};
	*measurer->renamed = lappend(*measurer->renamed, renamed);
	var->varno = list_length(measurer->plan->rtable);
	var->varattno = 1;
	return true;
}

static double
var_size(Scope *scope, Var *var)
{
	Columns    *source = var->varno == OUTER_VAR ? &scope->outer :
		var->varno == INNER_VAR ? &scope->inner :
		var->varno == INDEX_VAR ? &scope->index : NULL;
	double		size;

	if (source == NULL || var->varattno < 1 || var->varattno > source->count)
		return 1;
	size = source->sizes[var->varattno - 1] + PASSING_SIZE;
	return size > LONGEST_UNNAMED && print_by_name(scope->measurer, var) ? 1 : size;
}

static void
measure_subplan(Measurer *measurer, int number)
{
	if (measurer->seen[number])
		return;
	measurer->seen[number] = true;
	measure_node(measurer, list_nth(measurer->plan->subplans, number - 1));
}

static bool
count_node(Node *node, Scope *scope)
{
	Measurer   *measurer = scope->measurer;
	double		size = 1;

	if (node == NULL)
		return false;
	if (IsA(node, Const) && ((Const *) node)->constlen == -1 && !((Const *) node)->constisnull)
		size += toast_raw_datum_size(((Const *) node)->constvalue) / BYTES_PER_NODE;
	measurer->written += size;

	if (IsA(node, Var))
		size = var_size(scope, (Var *) node);
	else if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		size = Max(size, measurer->params[((Param *) node)->paramid]);
	scope->size += size;

	if (IsA(node, SubPlan))
	{
		SubPlan    *subplan = (SubPlan *) node;
		ListCell   *number;
		ListCell   *argument;

		forboth(number, subplan->parParam, argument, subplan->args)
			measurer->params[lfirst_int(number)] = measure(*scope, lfirst(argument));
		measure_subplan(measurer, subplan->plan_id);
		return count_node(subplan->testexpr, scope);
	}
	return expression_tree_walker(node, count_node, scope);
}

static double
measure(Scope scope, Node *expression)
{
	scope.size = 0;
	count_node(expression, &scope);
	scope.measurer->printed += scope.size;
	return scope.size;
}

static Columns
measure_columns(Scope scope, List *targets)
{
	Columns		columns = {list_length(targets), palloc(list_length(targets) * sizeof(double))};
	ListCell   *cell;

	foreach(cell, targets)
		columns.sizes[foreach_current_index(cell)] =
			measure(scope, (Node *) lfirst_node(TargetEntry, cell)->expr);
	return columns;
}

/* The inputs other than the outer and the inner one. */
static List *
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

/* What INDEX_VAR refers to. */
static List *
scan_targets(Plan *node)
{
	return IsA(node, IndexOnlyScan) ? ((IndexOnlyScan *) node)->indextlist :
		IsA(node, ForeignScan) ? ((ForeignScan *) node)->fdw_scan_tlist :
		IsA(node, CustomScan) ? ((CustomScan *) node)->custom_scan_tlist : NIL;
}

/* Inputs come first, and a parameter's value before the plans that use it. */
static Columns
measure_node(Measurer *measurer, Plan *node)
{
	Scope		scope = {measurer};
	ListCell   *cell;

	if (node == NULL)
		return scope.outer;
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	measure(scope, (Node *) node->initPlan);
	scope.outer = measure_node(measurer, outerPlan(node));
	if (IsA(node, NestLoop))
		foreach(cell, ((NestLoop *) node)->nestParams)
		{
			NestLoopParam *param = lfirst(cell);

			measurer->params[param->paramno] = measure(scope, (Node *) param->paramval);
		}
	scope.inner = measure_node(measurer, innerPlan(node));
	foreach(cell, members_of(node))
	{
		Columns		columns = measure_node(measurer, lfirst(cell));

		/* An Append's columns are printed as those of its first member. */
		if (scope.outer.sizes == NULL)
			scope.outer = columns;
	}
	scope.index = measure_columns(scope, scan_targets(node));

	measure(scope, (Node *) node->qual);
	measure(scope, (Node *) own_conditions(node));
	return measure_columns(scope, node->targetlist);
}

/*
 * Get `plan`, a shallow copy, ready to be printed after `before` bytes; it is an
 * error if that would still take too much. The plan's nodes may belong to the
 * plan cache, so the caller must pass `*renamed` to restore_columns(), even then.
 */
void
limit_expansion(PlannedStmt *plan, int before, List **renamed)
{
	int			subplans = list_length(plan->subplans);
	Measurer	measurer = {
		plan, renamed,
		palloc0(list_length(plan->paramExecTypes) * sizeof(double)),
		palloc0((subplans + 1) * sizeof(bool))
	};

	measure_node(&measurer, plan->planTree);
	for (int number = 1; number <= subplans; number++)
		measure_subplan(&measurer, number);

	if (measurer.printed > FREE_SIZE + MOST_GROWTH * measurer.written)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("the plan's expressions are too long when they are spelled out")));
	check_message_size(before + measurer.printed * BYTES_PER_NODE);
}

void
restore_columns(List *renamed)
{
	ListCell   *cell;

	foreach(cell, renamed)
	{
		RenamedVar *entry = lfirst(cell);

		*entry->var = entry->original;
	}
}
