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
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planmain.h"

#include "lantern.h"

#define BYTES_PER_NODE		10
#define LONGEST_UNNAMED		100

/* Passing through a node costs the deparser time, and prints nothing. */
#define PASSING_SIZE		0.05

/* What the text may be beside the expressions as they stand in the plan. */
#define MOST_GROWTH			8
#define FREE_SIZE			500000

/* For each entry of a node's target list, its printed size and where its value comes from. */
typedef struct Columns
{
	Plan	   *node;
	int			count;
	double	   *sizes;
	Source	   *sources;
} Columns;

typedef struct Measurer
{
	Lineage    *lineage;
	double	   *params;			/* by PARAM_EXEC number */
	Plan	  **recursions;		/* by the PARAM_EXEC number of their work tables */
	bool	   *seen;			/* by subplan number */
	Columns    *subplans;
	double		written;		/* all expressions, as they stand */
	double		printed;
} Measurer;

/* An expression of one plan node. */
typedef struct Scope
{
	Measurer   *measurer;
	Plan	   *node;
	Columns		outer;
	Columns		inner;
	Columns		index;
	double		size;
} Scope;

static Columns measure_node(Measurer *measurer, Plan *node);
static double measure(Scope scope, Node *expression);

/* The input that has the Var's column, if it is an input's. */
static Columns *
input_of(Scope *scope, Var *var)
{
	Columns    *input = var->varno == OUTER_VAR ? &scope->outer :
		var->varno == INNER_VAR ? &scope->inner :
		var->varno == INDEX_VAR ? &scope->index : NULL;

	return input && var->varattno >= 1 && var->varattno <= input->count ? input : NULL;
}

static Source
source_of(Scope *scope, Columns *input, Var *var)
{
	Source		source = input->sources[var->varattno - 1];

	source.is_padded |= pads(scope->node, var->varno);
	return source;
}

static void
note_scanned(Scope *scope, Var *var)
{
	Measurer   *measurer = scope->measurer;
	Plan	   *node = scope->node;
	Columns    *scanned = IsA(node, SubqueryScan) ? &scope->outer :
		IsA(node, CteScan) ? &measurer->subplans[((CteScan *) node)->ctePlanId] : NULL;

	if (IsA(node, WorkTableScan))
	{
		Source		source = {measurer->recursions[((WorkTableScan *) node)->wtParam], var->varattno - 1};

		note_scanned_value(measurer->lineage, var, NULL, source);
	}
	else if (scanned && var->varattno >= 1 && var->varattno <= scanned->count)
		note_scanned_value(measurer->lineage, var, IsA(node, SubqueryScan) ? scanned->node : NULL,
						   scanned->sources[var->varattno - 1]);
}

static double
var_size(Scope *scope, Var *var)
{
	Columns    *input = input_of(scope, var);
	double		size;

	if (input == NULL)
	{
		if (!IS_SPECIAL_VARNO(var->varno))
			note_scanned(scope, var);
		return 1;
	}
	size = input->sizes[var->varattno - 1] + PASSING_SIZE;
	return name_value(scope->measurer->lineage, var, input == &scope->index ? NULL : input->node,
					  source_of(scope, input, var), size > LONGEST_UNNAMED) ? 1 : size;
}

static void
measure_subplan(Measurer *measurer, int number)
{
	if (measurer->seen[number])
		return;
	measurer->seen[number] = true;
	measurer->subplans[number] =
		measure_node(measurer, list_nth(measurer->lineage->plan->subplans, number - 1));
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

/* This comes before the entry is measured, which may point its Var elsewhere. */
static Source
source_of_entry(Scope *scope, Expr *expression, int column)
{
	Source		source = {scope->node, column, !IsA(expression, Var)};
	Columns    *input = IsA(expression, Var) ? input_of(scope, (Var *) expression) : NULL;

	if (input && input != &scope->index)
		source = source_of(scope, input, (Var *) expression);
	/* A node that only passes rows on has a copy of its input's constants. */
	else if (IsA(expression, Const) && column < scope->outer.count &&
			 !is_projection_capable_plan(scope->node))
		return scope->outer.sources[column];
	source.known_as = IsA(expression, Var) ? ((Var *) expression)->varnosyn : 0;
	return source;
}

static Columns
measure_columns(Scope scope, List *targets)
{
	int			count = list_length(targets);
	Columns		columns = {scope.node, count, palloc(count * sizeof(double)), palloc(count * sizeof(Source))};
	ListCell   *cell;

	foreach(cell, targets)
	{
		Expr	   *expression = lfirst_node(TargetEntry, cell)->expr;
		int			column = foreach_current_index(cell);

		columns.sources[column] = source_of_entry(&scope, expression, column);
		columns.sizes[column] = measure(scope, (Node *) expression);
	}
	return columns;
}

/* As the node itself sees its first input. */
static Columns
combined(Plan *node, Columns first)
{
	Source	   *sources = palloc0(first.count * sizeof(Source));

	for (int i = 0; i < first.count; i++)
	{
		sources[i].node = node;
		sources[i].column = i;
		sources[i].is_made = true;
	}
	first.node = node;
	first.sources = sources;
	return first;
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
	Scope		scope = {measurer, node};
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
	if (IsA(node, RecursiveUnion))
		measurer->recursions[((RecursiveUnion *) node)->wtParam] = node;
	scope.inner = measure_node(measurer, innerPlan(node));
	foreach(cell, members_of(node))
	{
		Columns		columns = measure_node(measurer, lfirst(cell));

		/* An Append's columns are printed as those of its first member. */
		if (scope.outer.sizes == NULL)
			scope.outer = columns;
	}
	if (combines_queries(measurer->lineage->plan, node))
		scope.outer = combined(node, scope.outer);
	scope.index = measure_columns(scope, scan_targets(node));

	measure(scope, (Node *) node->qual);
	measure(scope, (Node *) own_conditions(node));
	return measure_columns(scope, node->targetlist);
}

/*
 * Get the lineage's plan ready to be printed after `before` bytes; it is an error
 * if that would still take too much.
 */
void
limit_expansion(Lineage *lineage, int before)
{
	PlannedStmt *plan = lineage->plan;
	int			subplans = list_length(plan->subplans);
	int			params = list_length(plan->paramExecTypes);
	Measurer	measurer = {
		lineage,
		palloc0(params * sizeof(double)), palloc0(params * sizeof(Plan *)),
		palloc0((subplans + 1) * sizeof(bool)), palloc0((subplans + 1) * sizeof(Columns))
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
