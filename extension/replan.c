/*
 * replan.c
 *		Plans a statement as the caller, with hypothetical indexes and other
 *		settings. It is never run, and all that the planning did is undone.
 *
 * Trial and Planned in worker/lantern/database/planner.py are the request and
 * the answer.
 */
#include "postgres.h"

#include "commands/prepare.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/analyze.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/json.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timeout.h"

#include "lantern.h"

typedef struct Replan
{
	const char *request;
	const Capture *capture;		/* NULL outside a narration */
	StringInfoData answer;
	MemoryContext scratch;
} Replan;

const Capture *narrated_capture = NULL;

static bool in_replan = false;
static Query *replanned = NULL;
static volatile sig_atomic_t ran_out_of_time = false;

/* Is this the planning that was asked for, or one of its subqueries? */
bool
is_replanned(PlannerInfo *root)
{
	while (root->parent_root)
		root = root->parent_root;
	return root->parse == replanned;
}

/* The members of the request's array `key`, which are strings. */
static List *
strings_of(Jsonb *request, const char *key)
{
	JsonbValue *array = getKeyJsonValueFromContainer(&request->root, key, strlen(key), NULL);
	List	   *strings = NIL;
	JsonbValue *item;

	if (array == NULL || array->type != jbvBinary || !JsonContainerIsArray(array->val.binary.data))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("the request has no array \"%s\"", key)));
	while ((item = getIthJsonbValueFromContainer(array->val.binary.data, list_length(strings))) &&
		   item->type == jbvString)
		strings = lappend(strings, pnstrdup(item->val.string.val, item->val.string.len));
	return strings;
}

/* Rolling the subtransaction back restores them. */
static void
apply_settings(List *pairs)
{
	for (int i = 0; i + 1 < list_length(pairs); i += 2)
		set_config_option(list_nth(pairs, i), list_nth(pairs, i + 1), PGC_USERSET, PGC_S_SESSION,
						  GUC_ACTION_LOCAL, true, 0, false);
}

/*
 * Planning calls functions, and a tuner plans other people's statements under
 * their roles. Until the rollback, those functions cannot take another role.
 */
static void
keep_role(void)
{
	Oid			user;
	int			context;

	GetUserIdAndSecContext(&user, &context);
	SetUserIdAndSecContext(user, context | SECURITY_LOCAL_USERID_CHANGE);
}

static Query *
analyze(const char *text, ParamListInfo params, QueryEnvironment *environment)
{
	List	   *statements = raw_parser(text, RAW_PARSE_DEFAULT);
	List	   *queries = NIL;

	if (list_length(statements) == 1 && params && params->parserSetup)
		queries = pg_analyze_and_rewrite_withcb(linitial(statements), text, params->parserSetup,
												params->parserSetupArg, environment);
	else if (list_length(statements) == 1)
		queries = pg_analyze_and_rewrite_fixedparams(linitial(statements), text, NULL, 0,
													 environment);
	if (list_length(queries) != 1 || linitial_node(Query, queries)->commandType == CMD_UTILITY)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("the text does not have exactly one plan")));

	/* Without an identifier, pg_stat_statements does not count it. */
	linitial_node(Query, queries)->queryId = 0;
	return linitial(queries);
}

static void
append_columns(StringInfo out, Query *query)
{
	ListCell   *cell;
	const char *comma = "";

	appendStringInfoString(out, "\"columns\":[");
	foreach(cell, query->commandType == CMD_SELECT ? query->targetList : query->returningList)
	{
		TargetEntry *column = lfirst(cell);

		if (column->resjunk)
			continue;
		appendStringInfo(out, "%s[", comma);
		escape_json(out, column->resname ? column->resname : "");
		appendStringInfo(out, ",%u]", exprType((Node *) column->expr));
		comma = ",";
	}
	appendStringInfoString(out, "],");
}

/* As the plan cache chose, unless a setting of the request overrules it. */
static bool
ignores_parameters(const Capture *capture)
{
	return capture && capture->is_generic && plan_cache_mode != PLAN_CACHE_MODE_FORCE_CUSTOM_PLAN;
}

static void
plan_and_print(StringInfo out, const char *text, const Capture *capture)
{
	ParamListInfo params = capture ? capture->params : NULL;
	QueryEnvironment *environment = capture ? capture->environment : NULL;
	TimestampTz start = GetCurrentTimestamp();
	Query	   *query = analyze(text, params, environment);
	PlannedStmt *plan;

	append_columns(out, query);
	replanned = query;
	plan = pg_plan_query(query, text, CURSOR_OPT_PARALLEL_OK,
						 ignores_parameters(capture) ? NULL : params);
	replanned = NULL;
	appendStringInfo(out, "\"time\":%.3f,", (GetCurrentTimestamp() - start) / 1000.0);

	append_unrun(out, plan, text, GetActiveSnapshot(), params, environment, false);
}

static void
plan_request(Replan *replan)
{
	Jsonb	   *request = DatumGetJsonbP(DirectFunctionCall1(jsonb_in,
															 CStringGetDatum(replan->request)));
	JsonbValue *text = JB_ROOT_IS_OBJECT(request) ?
		getKeyJsonValueFromContainer(&request->root, "statement", strlen("statement"), NULL) : NULL;
	List	   *indexes = NIL;
	ListCell   *cell;

	if (text == NULL || text->type != jbvString)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("the request has no statement")));
	keep_role();
	apply_settings(strings_of(request, "settings"));
	foreach(cell, strings_of(request, "indexes"))
		indexes = lappend(indexes, parse_hypothetical_index(lfirst(cell)));
	set_hypothetical_indexes(indexes);

	PushActiveSnapshot(GetTransactionSnapshot());
	appendStringInfoChar(&replan->answer, '{');
	plan_and_print(&replan->answer, pnstrdup(text->val.string.val, text->val.string.len),
				   replan->capture);
	PopActiveSnapshot();

	appendStringInfoString(&replan->answer, ",\"sizes\":[");
	foreach(cell, indexes)
		appendStringInfo(&replan->answer, "%s%.0f", foreach_current_index(cell) ? "," : "",
						 ((HypotheticalIndex *) lfirst(cell))->bytes);
	appendStringInfoString(&replan->answer, "]}");
}

/* The planner can be stopped only by a cancel. One that is pending already is not ours. */
static void
stop_planning(void)
{
	if (QueryCancelPending)
		return;
	ran_out_of_time = QueryCancelPending = InterruptPending = true;
}

/* Half of the time is kept for the narration itself. */
static void
plan_in_time(void *argument)
{
	static TimeoutId timer = MAX_TIMEOUTS;
	Replan	   *replan = argument;
	int			allowed = request_time_left() - lantern_timeout / 2;
	volatile bool planned = false;

	if (timer == MAX_TIMEOUTS)
		timer = RegisterTimeout(USER_TIMEOUT, stop_planning);
	MemoryContextSwitchTo(replan->scratch);
	ran_out_of_time = false;
	in_replan = true;
	PG_TRY();
	{
		if (allowed > 0)
		{
			enable_timeout_after(timer, allowed);
			plan_request(replan);
			disable_timeout(timer, false);
			CHECK_FOR_INTERRUPTS();
			planned = true;
		}
	}
	PG_CATCH();
	{
		disable_timeout(timer, false);
		set_hypothetical_indexes(NIL);
		in_replan = false;
		replanned = NULL;
		if (!ran_out_of_time)
			PG_RE_THROW();
		if (geterrcode() != ERRCODE_QUERY_CANCELED)
			QueryCancelPending = false;
		MemoryContextSwitchTo(replan->scratch);
		FlushErrorState();
	}
	PG_END_TRY();
	set_hypothetical_indexes(NIL);
	in_replan = false;

	/* This ends the subtransaction, which has to follow the error that was caught. */
	if (!planned)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("planning would outlast lantern.timeout")));
}

static void
append_refusal(StringInfo out, ErrorData *error)
{
	resetStringInfo(out);
	appendStringInfo(out, "{\"sqlstate\":\"%s\",\"position\":%d,\"error\":",
					 unpack_sql_state(error->sqlerrcode), Max(error->cursorpos, error->internalpos));
	escape_json(out, error->message);
	appendStringInfoChar(out, '}');
}

/* A request that cannot be planned is an answer too, and costs the caller no warning. */
static char *
replan_for(const char *request, const Capture *capture)
{
	Replan		replan = {request, capture};
	Capture    *outer = current_capture;
	ErrorData  *error;

	if (in_replan)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot plan a statement again while another is being planned again")));
	initStringInfo(&replan.answer);
	replan.scratch = AllocSetContextCreate(CurrentMemoryContext, "Lantern replan",
										   ALLOCSET_DEFAULT_SIZES);
	current_capture = NULL;
	PG_TRY();
	{
		error = attempt_and_undo(plan_in_time, &replan);
	}
	PG_FINALLY();
	{
		current_capture = outer;
	}
	PG_END_TRY();
	MemoryContextDelete(replan.scratch);

	if (error)
		append_refusal(&replan.answer, error);
	return replan.answer.data;
}

const char *
answer_replan(const char *request, int encoding)
{
	return to_worker_encoding(replan_for(request, narrated_capture), encoding);
}

static void
infer_parameter_types(void *argument)
{
	Replan	   *replan = argument;
	List	   *statements = raw_parser(replan->request, RAW_PARSE_DEFAULT);
	Oid		   *types = NULL;
	int			count = 0;

	if (list_length(statements) != 1)
		ereport(ERROR,
				(errcode(ERRCODE_SYNTAX_ERROR),
				 errmsg("the text has more than one statement"),
				 errhint("Give one statement at a time.")));
	PushActiveSnapshot(GetTransactionSnapshot());
	pg_analyze_and_rewrite_varparams(linitial(statements), replan->request, &types, &count, NULL);
	PopActiveSnapshot();

	for (int i = 0; i < count; i++)
	{
		appendStringInfoString(&replan->answer, i ? "," : "");
		escape_json(&replan->answer, format_type_with_typemod(types[i], -1));
	}
	appendStringInfoChar(&replan->answer, ']');
}

/* As PREPARE would infer them. */
const char *
answer_parameter_types(const char *statement, int encoding)
{
	Replan		replan = {statement};
	ErrorData  *error;

	initStringInfo(&replan.answer);
	appendStringInfoChar(&replan.answer, '[');
	if ((error = attempt_and_undo(infer_parameter_types, &replan)))
		append_refusal(&replan.answer, error);
	return to_worker_encoding(replan.answer.data, encoding);
}

/* The EXPLAIN that is being narrated, or the PREPARE of the statement that it executes. */
const char *
answer_statement(const char *argument, int encoding)
{
	const Capture *capture = narrated_capture;
	StringInfo	out = makeStringInfo();
	const char *text;
	int			location;
	int			length;

	if (capture == NULL || list_length(capture->plans) != 1 || capture->creates)
		return "";
	if (capture->prepared)
	{
		PreparedStatement *prepared = FetchPreparedStatement(capture->prepared, false);

		if (prepared == NULL || prepared->plansource->query_string != capture->source_text)
			return "";
		text = capture->source_text;
		location = Max(prepared->plansource->raw_parse_tree->stmt_location, 0);
		length = prepared->plansource->raw_parse_tree->stmt_len;
	}
	else
	{
		text = capture->query_string;
		location = capture->location;
		length = capture->length;
	}
	if (location > strlen(text))
		return "";

	appendStringInfo(out, "{\"prepared\":%s,\"generic\":%s,\"text\":",
					 capture->prepared ? "true" : "false", capture->is_generic ? "true" : "false");
	escape_json(out, length > 0 ? pnstrdup(text + location, length) : text + location);
	appendStringInfoChar(out, '}');
	return encoding_of((const char *const *) &out->data, 1) == encoding ?
		to_worker_encoding(out->data, encoding) : "";
}

PG_FUNCTION_INFO_V1(lantern_replan);

Datum
lantern_replan(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(replan_for(text_to_cstring(PG_GETARG_TEXT_PP(0)), NULL)));
}
