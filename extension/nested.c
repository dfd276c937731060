/*
 * nested.c
 *		The statements that functions and triggers run inside a narrated one.
 *
 * Each is counted and timed. Only its first few runs are measured node by node,
 * and the first of those that is slow is printed, so the user's statement takes
 * hardly longer for it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/json.h"

#include "lantern.h"

#define MAX_STATEMENTS		32
#define MEASURED_RUNS		8
#define SLOW_RUN_MS			0.2
#define MAX_TEXT_LENGTH		10000

typedef struct NestedStatement
{
	char	   *text;
	QueryDesc  *running;		/* an error leaves this behind, and it is only ever compared */
	bool		is_measured;
	int64		runs;
	double		time;			/* milliseconds, in all */
	char	   *plan;			/* as append_plan() gives it, or NULL */
} NestedStatement;

/*
 * A SECURITY DEFINER function and a foreign key's check run as another role, or
 * without row security. The caller learns nothing of what they do.
 */
static bool
runs_as_caller(void)
{
	return GetUserId() == current_capture->user && !InLocalUserIdChange() && !IsInParallelMode();
}

static NestedStatement *
find_statement(const char *text)
{
	NestedStatement *statement;
	MemoryContext caller;
	ListCell   *cell;

	foreach(cell, current_capture->nested)
		if (strcmp(((NestedStatement *) lfirst(cell))->text, text) == 0)
			return lfirst(cell);
	if (list_length(current_capture->nested) == MAX_STATEMENTS || strlen(text) > MAX_TEXT_LENGTH)
		return NULL;

	caller = MemoryContextSwitchTo(current_capture->context);
	statement = palloc0(sizeof(NestedStatement));
	statement->text = pstrdup(text);
	current_capture->nested = lappend(current_capture->nested, statement);
	MemoryContextSwitchTo(caller);
	return statement;
}

/* Before the executor starts: is this one to be timed? Of a recursion, the innermost runs are. */
bool
start_nested(QueryDesc *query, int eflags)
{
	const NarrateOptions *options = current_capture->options;
	NestedStatement *statement;

	if (!options->advice || !options->timing || (eflags & EXEC_FLAG_EXPLAIN_ONLY) ||
		query->sourceText == NULL || !runs_as_caller() ||
		(statement = find_statement(query->sourceText)) == NULL)
		return false;

	statement->is_measured = statement->plan == NULL && statement->runs < MEASURED_RUNS;
	if (statement->is_measured)
		query->instrument_options |= INSTRUMENT_ROWS;
	statement->running = query;
	return true;
}

/* After it has started. This timer is shared with pg_stat_statements, which needs all of it. */
void
time_nested(QueryDesc *query)
{
	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);

	if (query->totaltime == NULL)
		query->totaltime = InstrAlloc(1, INSTRUMENT_ALL, false);
	MemoryContextSwitchTo(caller);
}

typedef struct Print
{
	QueryDesc  *query;
	StringInfoData json;
} Print;

static void
print_nested(void *argument)
{
	Print	   *print = argument;

	append_plan(&print->json, print->query, true, false, NULL);
}

void
end_nested(QueryDesc *query)
{
	NestedStatement *statement = NULL;
	double		time;
	ListCell   *cell;

	foreach(cell, current_capture->nested)
		if (((NestedStatement *) lfirst(cell))->running == query)
			statement = lfirst(cell);
	if (statement == NULL)
		return;
	statement->running = NULL;
	if (query->sourceText == NULL || strcmp(query->sourceText, statement->text) != 0 ||
		query->totaltime == NULL || !runs_as_caller())
		return;

	InstrEndLoop(query->totaltime);
	time = query->totaltime->total * 1000;
	statement->time += time;
	statement->runs++;

	if (statement->is_measured && time >= SLOW_RUN_MS && query->planstate->instrument)
	{
		MemoryContext caller = MemoryContextSwitchTo(current_capture->context);
		Print		print = {query};

		initStringInfo(&print.json);
		if (attempt_and_undo(print_nested, &print) == NULL)
			statement->plan = print.json.data;
		MemoryContextSwitchTo(caller);
	}
}

const char *
answer_nested(const char *argument, int encoding)
{
	StringInfo	out = makeStringInfo();
	ListCell   *cell;

	appendStringInfoChar(out, '[');
	foreach(cell, narrated_capture ? narrated_capture->nested : NIL)
	{
		NestedStatement *statement = lfirst(cell);

		appendStringInfo(out, "%s{\"runs\":" INT64_FORMAT ",\"time\":%.3f,\"text\":",
						 foreach_current_index(cell) ? "," : "", statement->runs, statement->time);
		escape_json(out, statement->text);
		if (statement->plan)
			appendStringInfo(out, ",\"sample\":{%s}", statement->plan);
		appendStringInfoChar(out, '}');
	}
	appendStringInfoChar(out, ']');
	return encoding_of((const char *const *) &out->data, 1) == encoding ?
		to_worker_encoding(out->data, encoding) : "";
}
