/*
 * statement.c
 *		EXPLAIN (NARRATE) from start to end: PostgreSQL's own EXPLAIN runs once,
 *		into a buffer, and the user gets the narration or, failing that, the buffer.
 *
 * This is a ProcessUtility hook because version 18's API for EXPLAIN options
 * can add to the output but not replace it.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "lantern.h"

/* ProcessUtility's arguments. */
typedef struct UtilityCall
{
	PlannedStmt *pstmt;
	const char *query_string;
	bool		read_only_tree;
	ProcessUtilityContext context;
	ParamListInfo params;
	QueryEnvironment *environment;
	DestReceiver *dest;
	QueryCompletion *completion;
} UtilityCall;

typedef struct LineCollector
{
	DestReceiver receiver;
	StringInfoData lines;		/* each ends with a newline */
} LineCollector;

typedef struct Narration
{
	Capture    *capture;
	char	   *explained;
	char	   *times;
	char	   *text;
} Narration;

static ProcessUtility_hook_type next_utility_hook;

static void
pass_on(void *argument)
{
	const UtilityCall *call = argument;

	(next_utility_hook ? next_utility_hook : standard_ProcessUtility)
		(call->pstmt, call->query_string, call->read_only_tree, call->context,
		 call->params, call->environment, call->dest, call->completion);
}

/* An EXPLAIN inside a narrated statement gets a capture of its own, or none. */
static void
pass_on_capturing(UtilityCall *call, Capture *capture)
{
	Capture    *outer = current_capture;

	current_capture = capture;
	PG_TRY();
	{
		pass_on(call);
	}
	PG_FINALLY();
	{
		current_capture = outer;
	}
	PG_END_TRY();
}

static bool
collect_line(TupleTableSlot *slot, DestReceiver *self)
{
	StringInfo	lines = &((LineCollector *) self)->lines;
	bool		is_null;
	text	   *line = DatumGetTextPP(slot_getattr(slot, 1, &is_null));

	appendBinaryStringInfo(lines, VARDATA_ANY(line), VARSIZE_ANY_EXHDR(line));
	appendStringInfoChar(lines, '\n');
	return true;
}

static void
collector_startup(DestReceiver *self, int operation, TupleDesc description)
{
}

static void
collector_cleanup(DestReceiver *self)
{
}

static char *
collect_explain(UtilityCall call, Capture *capture)
{
	LineCollector collector = {
		{collect_line, collector_startup, collector_cleanup, collector_cleanup, DestNone}
	};
	MemoryContext caller = MemoryContextSwitchTo(capture->context);

	initStringInfo(&collector.lines);
	MemoryContextSwitchTo(caller);

	capture->location = Max(call.pstmt->stmt_location, 0);
	capture->length = call.pstmt->stmt_len;
	capture->environment = call.environment;
	capture->params = capture->prepared ? NULL : call.params;

	call.query_string = capture->query_string;
	call.dest = &collector.receiver;
	pass_on_capturing(&call, capture);

	if (capture->options->json && collector.lines.len > 0)
		collector.lines.data[collector.lines.len - 1] = '\0';
	return collector.lines.data;
}

static void
ask_for_narration(void *argument)
{
	Narration  *narration = argument;
	const NarrateOptions *options = narration->capture->options;
	StringInfo	request = &narration->capture->json;
	const Capture *outer = narrated_capture;

	appendStringInfo(request, "],\"times\":[%s],\"format\":\"%s\",\"options\":",
					 narration->times, options->json ? "json" : "text");
	append_options(request, options);
	appendStringInfoChar(request, '}');

	narrated_capture = narration->capture;
	PG_TRY();
	{
		narration->text = request_narration(request->data, narration->explained);
	}
	PG_FINALLY();
	{
		narrated_capture = outer;
	}
	PG_END_TRY();
}

static void
complete_explained(void *argument)
{
	Narration  *narration = argument;

	narration->explained = with_unprinted_plans(narration->capture, narration->explained);
}

static char *
narration_or_plan(Capture *capture, char *explained)
{
	Narration	narration = {capture, explained, take_times(explained, capture)};

	if (capture->failed || !attempt_with_waits(ask_for_narration, &narration, "narrate the plan"))
	{
		if (capture->unprinted)
			attempt(complete_explained, &narration, "print the plan");
		return narration.explained;
	}
	if (capture->options->plan && !capture->options->json && explained[0])
		return psprintf("%s\n\n%s", narration.text, explained);
	return narration.text;
}

static void
narrate(const UtilityCall *call, ExplainStmt *stmt, const NarrateOptions *options)
{
	Capture    *capture = create_capture(stmt, call->query_string, options);
	char	   *explained = collect_explain(*call, capture);
	MemoryContext caller = MemoryContextSwitchTo(capture->context);
	char	   *result = narration_or_plan(capture, explained);
	TupOutputState *output;

	MemoryContextSwitchTo(caller);
	output = begin_tup_output_tupdesc(call->dest, ExplainResultDesc(stmt), &TTSOpsVirtual);
	if (options->json)
		do_text_output_oneline(output, result);
	else
		do_text_output_multiline(output, result);
	end_tup_output(output);

	MemoryContextDelete(capture->context);
}

static void
explain(UtilityCall call)
{
	ExplainStmt stmt = *castNode(ExplainStmt, call.pstmt->utilityStmt);
	PlannedStmt wrapper = *call.pstmt;
	NarrateOptions options;

	/* The original may belong to a cached plan, so only the copies change. */
	if (read_options(&stmt, call.query_string, &options))
	{
		stmt.options = options.passed_on;
		wrapper.utilityStmt = (Node *) &stmt;
		call.pstmt = &wrapper;
	}

	if (options.narrate)
		narrate(&call, &stmt, &options);
	else
		pass_on_capturing(&call, NULL);
}

static void
utility_hook(PlannedStmt *pstmt, const char *query_string, bool read_only_tree,
			 ProcessUtilityContext context, ParamListInfo params,
			 QueryEnvironment *environment, DestReceiver *dest,
			 QueryCompletion *completion)
{
	UtilityCall call = {pstmt, query_string, read_only_tree, context, params,
	environment, dest, completion};

	if (IsA(pstmt->utilityStmt, ExplainStmt))
		explain(call);
	else if (IsA(pstmt->utilityStmt, TruncateStmt))
		truncate_with_models(pass_on, &call);
	else
		pass_on(&call);
}

void
install_statement_hook(void)
{
	next_utility_hook = ProcessUtility_hook;
	ProcessUtility_hook = utility_hook;
}
