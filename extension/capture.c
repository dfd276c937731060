/*
 * capture.c
 *		Hooks that see each plan of a narrated EXPLAIN go by, and print it for
 *		the worker while its executor state is still there.
 */
#include "postgres.h"

#include <time.h>

#include "commands/prepare.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "lantern.h"

/* A plan that EXPLAIN would have printed at `offset` of its output. */
typedef struct UnprintedPlan
{
	PlannedStmt *plan;
	ParamListInfo params;
	QueryEnvironment *environment;
	ExplainState es;
	int			offset;
} UnprintedPlan;

Capture    *current_capture = NULL;

static ExplainOneQuery_hook_type next_explain_hook;
static ExecutorStart_hook_type next_start_hook;
static ExecutorEnd_hook_type next_end_hook;

/* Look through CREATE TABLE AS and EXECUTE, which may come together. */
static void
note_utility(Capture *capture, Node *utility)
{
	if (utility && IsA(utility, CreateTableAsStmt))
	{
		CreateTableAsStmt *create = (CreateTableAsStmt *) utility;

		capture->creates = quote_qualified_identifier(create->into->rel->schemaname,
													  create->into->rel->relname);
		note_utility(capture, castNode(Query, create->query)->utilityStmt);
	}
	else if (utility && IsA(utility, DeclareCursorStmt))
		capture->is_cursor = true;
	else if (utility && IsA(utility, ExecuteStmt))
	{
		PreparedStatement *found;

		capture->prepared = ((ExecuteStmt *) utility)->name;
		if ((found = FetchPreparedStatement(capture->prepared, false)) != NULL)
			capture->source_text = found->plansource->query_string;
	}
}

Capture *
create_capture(ExplainStmt *stmt, const char *query_string, const NarrateOptions *options)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "Lantern narration",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Capture    *capture = palloc0(sizeof(Capture));

	capture->context = context;
	capture->options = options;
	capture->user = GetUserId();
	capture->source_text = capture->query_string = pstrdup(query_string);
	note_utility(capture, castNode(Query, stmt->query)->utilityStmt);
	initStringInfo(&capture->json);
	appendStringInfoString(&capture->json, "{\"plans\":[");

	MemoryContextSwitchTo(caller);
	return capture;
}

/*
 * Functions, triggers and constant folding run statements of their own. Those of
 * a recursive function may share their text, so ours is a copy that no other has.
 */
static bool
is_captured(QueryDesc *query)
{
	return current_capture && query->sourceText == current_capture->source_text;
}

static void
capture_settings(void *query)
{
	((CapturedPlan *) llast(current_capture->plans))->settings = settings_to_try(query);
}

/* Do some of our work on the plan in hand, and keep the time that it took. */
static bool
attempt_on_plan(void (*action) (void *), QueryDesc *query, const char *what)
{
	CapturedPlan *plan = llast(current_capture->plans);
	MemoryContext caller = MemoryContextSwitchTo(current_capture->context);
	instr_time	start;
	instr_time	duration;
	bool		done;

	INSTR_TIME_SET_CURRENT(start);
	done = (action == capture_settings ? attempt_with_waits : attempt) (action, query, what);
	INSTR_TIME_SET_CURRENT(duration);
	INSTR_TIME_SUBTRACT(duration, start);
	plan->overhead += INSTR_TIME_GET_MILLISEC(duration);

	MemoryContextSwitchTo(caller);
	return done;
}

/* The values of EXECUTE are freed when it ends. */
static void
keep_parameters(Capture *capture, QueryDesc *query)
{
	PreparedStatement *prepared = FetchPreparedStatement(capture->prepared, false);
	CachedPlan *generic = prepared ? prepared->plansource->gplan : NULL;

	capture->is_generic = generic && list_member_ptr(generic->stmt_list, query->plannedstmt);
	capture->params = copyParamList(query->params);
}

/*
 * EXPLAIN EXECUTE does not pass through the ExplainOneQuery hook. Any function
 * that runs may deallocate or revalidate the statement, so nothing of it is held.
 */
static PlannerInput
prepared_input(Capture *capture, QueryDesc *query)
{
	CachedPlanSource *source = FetchPreparedStatement(capture->prepared, true)->plansource;
	PlannerInput input = {NULL, source->cursor_options, capture->is_generic ? NULL : query->params};
	int			remaining = list_length(capture->plans);
	ListCell   *cell;

	foreach(cell, source->query_list)
		if (lfirst_node(Query, cell)->commandType != CMD_UTILITY && --remaining == 0)
			input.query = copyObject(lfirst_node(Query, cell));
	return input;
}

static void
capture_alternatives(void *query)
{
	Capture    *capture = current_capture;
	PlannerInput input = capture->prepared ? prepared_input(capture, query) : capture->input;
	CapturedPlan *plan = llast(capture->plans);

	if (input.query == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("another extension has taken over planning for EXPLAIN")));
	plan->alternatives = plan_alternatives(query, &input, plan->settings, capture->options->generic);
}

/* The milliseconds for which this process has had a CPU. The rest of a run was spent waiting. */
static double
cpu_time(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * 1000.0 + used.tv_nsec / 1e6;
}

static void
capture_plan(void *query)
{
	const NarrateOptions *options = current_capture->options;
	CapturedPlan *plan = llast(current_capture->plans);
	StringInfo	out = &current_capture->json;

	appendStringInfoString(out, list_length(current_capture->plans) > 1 ? ",{" : "{");
	if (options->analyze && options->timing)
		appendStringInfo(out, "\"cpu_time\":%.3f,", cpu_time() - current_capture->cpu_at_start);
	if (current_capture->is_cursor && !options->analyze)
		appendStringInfoString(out, "\"is_cursor\":true,");
	append_plan(out, query, options->analyze, options->analyze && options->timing,
				current_capture->creates);
	if (plan->alternatives)
		appendStringInfo(out, ",%s", plan->alternatives);
	appendStringInfoChar(out, '}');
}

static void
print_for_worker(QueryDesc *query)
{
	if (!current_capture->failed)
		current_capture->failed = !attempt_on_plan(capture_plan, query, "narrate the plan");
}

static void
start_hook(QueryDesc *query, int eflags)
{
	bool		captured = is_captured(query);
	bool		nested = !captured && current_capture && current_capture->is_running &&
		start_nested(query, eflags);

	/* Time spent waiting for the disk is counted with the buffers. */
	if (captured && track_io_timing && (query->instrument_options & INSTRUMENT_TIMER))
		query->instrument_options |= INSTRUMENT_BUFFERS;

	(next_start_hook ? next_start_hook : standard_ExecutorStart) (query, eflags);

	if (nested)
		time_nested(query);
	if (captured)
	{
		MemoryContext caller = MemoryContextSwitchTo(current_capture->context);

		current_capture->plans = lappend(current_capture->plans, palloc0(sizeof(CapturedPlan)));
		if (current_capture->prepared)
			keep_parameters(current_capture, query);
		MemoryContextSwitchTo(caller);

		/* Privileges have been checked by now, and nothing has run yet. */
		if (current_capture->options->alternatives && !current_capture->failed)
			current_capture->failed = !attempt_on_plan(capture_settings, query, "narrate the plan");
		if (current_capture->options->alternatives && !current_capture->failed)
			attempt_on_plan(capture_alternatives, query, "plan the alternatives");

		/* By the end, another extension may have forgotten its hypothetical indexes. */
		if (!current_capture->options->analyze)
			print_for_worker(query);
		else
			current_capture->cpu_at_start = cpu_time();
		current_capture->is_running = current_capture->options->analyze;
	}
}

static void
end_hook(QueryDesc *query)
{
	if (is_captured(query) && current_capture->is_running)
	{
		current_capture->is_running = false;
		print_for_worker(query);
	}
	else if (current_capture && current_capture->is_running)
		end_nested(query);

	(next_end_hook ? next_end_hook : standard_ExecutorEnd) (query);
}

/*
 * Printing costs as much as planning a simple query. When the user is not to
 * see PostgreSQL's print and nothing runs, it can wait until narration fails,
 * unless another extension has a hand in it.
 */
static bool
can_leave_unprinted(const NarrateOptions *options)
{
	return !next_explain_hook && !others_name_indexes() && !options->analyze &&
		!options->json && !options->plan && !options->measures_planning;
}

static void
capture_unprinted(PlannedStmt *plan, ExplainState *es, ParamListInfo params,
				  QueryEnvironment *environment)
{
	Capture    *capture = current_capture;
	UnprintedPlan *unprinted = palloc(sizeof(UnprintedPlan));
	QueryDesc  *query = CreateQueryDesc(plan, capture->source_text, GetActiveSnapshot(),
										InvalidSnapshot, None_Receiver, params, environment, 0);

	*unprinted = (UnprintedPlan)
	{
		plan, params, environment, *es, es->str->len
	};
	capture->unprinted = lappend(capture->unprinted, unprinted);

	ExecutorStart(query, EXPLAIN_ONLY_FLAGS(capture->options->generic));
	ExecutorEnd(query);
	FreeQueryDesc(query);
}

/* EXPLAIN's output as it would have been without capture_unprinted(). */
char *
with_unprinted_plans(Capture *capture, char *explained)
{
	StringInfo	whole = makeStringInfo();
	int			copied = 0;
	ListCell   *cell;

	foreach(cell, capture->unprinted)
	{
		UnprintedPlan *unprinted = lfirst(cell);

		appendBinaryStringInfo(whole, explained + copied, unprinted->offset - copied);
		copied = unprinted->offset;
		unprinted->es.str = whole;
		explain_planned(unprinted->plan, &unprinted->es, capture->query_string,
						unprinted->params, unprinted->environment);
	}
	appendStringInfoString(whole, explained + copied);
	return whole->data;
}

static void
explain_hook(Query *query, int cursor_options, IntoClause *into, ExplainState *es,
			 const char *query_string, ParamListInfo params, QueryEnvironment *environment)
{
	Capture    *capture = current_capture;
	bool		captured = capture && query_string == capture->source_text;

	/* The planner scribbles on its input. */
	if (captured && capture->options->alternatives)
		capture->input = (PlannerInput)
	{
		copyObject(query), cursor_options, params
	};

	if (captured && can_leave_unprinted(capture->options))
		capture_unprinted(pg_plan_query(query, query_string, cursor_options, params),
						  es, params, environment);
	else
		(next_explain_hook ? next_explain_hook : plan_and_explain)
			(query, cursor_options, into, es, query_string, params, environment);
}

void
install_capture_hooks(void)
{
	next_explain_hook = ExplainOneQuery_hook;
	ExplainOneQuery_hook = explain_hook;
	next_start_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_hook;
	next_end_hook = ExecutorEnd_hook;
	ExecutorEnd_hook = end_hook;
}
