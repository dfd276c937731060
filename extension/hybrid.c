/*
 * hybrid.c
 *		lantern.extract, and the window function that does the same for a hybrid query.
 *
 * A window function may look at the rows that follow the current one, so it can
 * send their documents to the worker together. It reads no further than that,
 * and a LIMIT above it still ends the work early.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "windowapi.h"

#include "lantern.h"

enum
{
	ARG_MODEL, ARG_DOCUMENT, ARG_KNOWN, ARG_WANTED
};

/* The fields of _Check in worker/lantern/extras/hybrid/service.py. */
enum
{
	CHECK_TYPE, CHECK_LITERAL, CHECK_INSTEAD, CHECK_DETAIL
};

#define FIRST_BATCH_ROWS	8
#define MAX_BATCH_ROWS		128
#define FULL_BATCH_BYTES	(256 * 1024)

typedef struct Batch
{
	int64		start;			/* the position of its first row */
	int			rows;
	Jsonb	   *answers;		/* an array, with an element for each row */
} Batch;

/* The values that a query could not read. */
typedef struct Unread
{
	MemoryContextCallback at_end;
	int64		count;
	char	   *first;
} Unread;

/* It quotes a document, so it stays out of the log. */
static void
report_unread(void *argument)
{
	Unread	   *unread = argument;

	ereport(WARNING_CLIENT_ONLY,
			(errcode(ERRCODE_WARNING),
			 errmsg_plural("%lld extracted value could not be read, and is NULL",
						   "%lld extracted values could not be read, and are NULL",
						   unread->count, (long long) unread->count),
			 errdetail_internal("%s", unread->first),
			 errhidecontext(true)));
}

/* All calls in a query share its memory, whose release is the only sign of its end. */
static void
count_unread(MemoryContext query, const char *detail)
{
	MemoryContextCallback *callback = query->reset_cbs;

	while (callback && callback->func != report_unread)
		callback = callback->next;
	if (!callback)
	{
		Unread	   *unread = MemoryContextAllocZero(query, sizeof(Unread));

		unread->first = MemoryContextStrdup(query, detail);
		callback = &unread->at_end;
		callback->func = report_unread;
		callback->arg = unread;
		MemoryContextRegisterResetCallback(query, callback);
	}
	((Unread *) callback->arg)->count++;
}

/* PostgreSQL 15 has no way to ask this but to catch the error. */
static bool
is_valid_input(char *literal, const char *type_name)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	Oid			type = DatumGetObjectId(DirectFunctionCall1(regtypein, CStringGetDatum(type_name)));
	Oid			input;
	Oid			parameter;
	ErrorData  *volatile error = NULL;

	getTypeInputInfo(type, &input, &parameter);
	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		OidInputFunctionCall(input, literal, parameter, -1);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION &&
		error->sqlerrcode != ERRCODE_SYNTAX_ERROR)
		ReThrowError(error);
	return error == NULL;
}

static JsonbValue *
element(JsonbContainer *array, int index)
{
	JsonbValue *value = getIthJsonbValueFromContainer(array, index);

	if (!value)
		elog(ERROR, "the Lantern worker left out a part of its answer");
	return value;
}

static char *
string_element(JsonbContainer *array, int index)
{
	JsonbValue *value = element(array, index);

	return value->type == jbvString ? pnstrdup(value->val.string.val, value->val.string.len) : NULL;
}

/* One document's answer, without the values that fail the checks which follow it. */
static Datum
checked_answer(FunctionCallInfo fcinfo, Jsonb *answers, int position)
{
	JsonbContainer *row = element(&answers->root, position)->val.binary.data;
	Datum		answer = JsonbPGetDatum(JsonbValueToJsonb(element(row, 0)));

	for (int i = 1; i < JsonContainerSize(row); i++)
	{
		JsonbContainer *check = element(row, i)->val.binary.data;
		char	   *literal = string_element(check, CHECK_LITERAL);

		if (literal && is_valid_input(literal, string_element(check, CHECK_TYPE)))
			continue;
		count_unread(fcinfo->flinfo->fn_mcxt, string_element(check, CHECK_DETAIL));
		answer = DirectFunctionCall2(jsonb_concat, answer,
									 JsonbPGetDatum(JsonbValueToJsonb(element(check, CHECK_INSTEAD))));
	}
	return answer;
}

static void
append_text(StringInfo out, Datum value, bool isnull)
{
	if (isnull)
		appendStringInfoString(out, "null");
	else
		escape_json(out, TextDatumGetCString(value));
}

static void
append_jsonb(StringInfo out, Datum value, bool isnull)
{
	if (isnull)
		appendStringInfoString(out, "null");
	else
		JsonbToCString(out, &DatumGetJsonbP(value)->root, 0);
}

static StringInfo
start_request(Datum model, bool isnull)
{
	StringInfo	request = makeStringInfo();

	appendStringInfoString(request, "{\"checks\":true,\"model\":");
	append_text(request, model, isnull);
	return request;
}

static Jsonb *
send_request(StringInfo request)
{
	char	   *reply = call_service("extract", request->data);

	return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(reply)));
}

PG_FUNCTION_INFO_V1(lantern_extract);

Datum
lantern_extract(PG_FUNCTION_ARGS)
{
	StringInfo	request = start_request(PG_GETARG_DATUM(ARG_MODEL), PG_ARGISNULL(ARG_MODEL));

	appendStringInfoString(request, ",\"documents\":[[");
	append_text(request, PG_GETARG_DATUM(ARG_DOCUMENT), PG_ARGISNULL(ARG_DOCUMENT));
	appendStringInfoChar(request, ',');
	append_jsonb(request, PG_GETARG_DATUM(ARG_KNOWN), PG_ARGISNULL(ARG_KNOWN));
	appendStringInfoString(request, "]]}");
	return checked_answer(fcinfo, send_request(request), 0);
}

/* Returns false if there is no row so far ahead. */
static bool
append_row(StringInfo out, WindowObject window, int ahead)
{
	bool		isnull;
	bool		isout;
	Datum		value = WinGetFuncArgInPartition(window, ARG_DOCUMENT, ahead, WINDOW_SEEK_CURRENT,
												 false, &isnull, &isout);

	if (isout)
		return false;
	appendStringInfoString(out, ahead ? ",[" : "[");
	append_text(out, value, isnull);
	appendStringInfoChar(out, ',');
	value = WinGetFuncArgInPartition(window, ARG_KNOWN, ahead, WINDOW_SEEK_CURRENT,
									 false, &isnull, &isout);
	append_jsonb(out, value, isnull);
	appendStringInfoChar(out, ']');
	return true;
}

/* Batches grow, so that a query for a few rows reads few documents. */
static void
next_batch(Batch *batch, WindowObject window)
{
	int			most = Max(Min(2 * batch->rows, MAX_BATCH_ROWS), FIRST_BATCH_ROWS);
	bool		isnull;
	Datum		model = WinGetFuncArgCurrent(window, ARG_MODEL, &isnull);
	StringInfo	request = start_request(model, isnull);
	Datum		wanted = WinGetFuncArgCurrent(window, ARG_WANTED, &isnull);
	Jsonb	   *answers;

	if (!isnull)
		appendStringInfo(request, ",\"wanted\":%s",
						 TextDatumGetCString(DirectFunctionCall1(array_to_json, wanted)));
	appendStringInfo(request, ",\"continues\":%s,\"documents\":[", batch->answers ? "true" : "false");
	batch->start = WinGetCurrentPosition(window);
	batch->rows = 0;
	while (batch->rows < most && request->len < FULL_BATCH_BYTES &&
		   append_row(request, window, batch->rows))
		batch->rows++;
	appendStringInfoString(request, "]}");

	answers = send_request(request);
	if (batch->answers)
		pfree(batch->answers);
	batch->answers = MemoryContextAlloc(GetMemoryChunkContext(batch), VARSIZE(answers));
	memcpy(batch->answers, answers, VARSIZE(answers));
}

PG_FUNCTION_INFO_V1(lantern_hybrid);

Datum
lantern_hybrid(PG_FUNCTION_ARGS)
{
	WindowObject window = PG_WINDOW_OBJECT();
	Batch	   *batch = WinGetPartitionLocalMemory(window, sizeof(Batch));
	int64		position = WinGetCurrentPosition(window);
	bool		isnull;

	WinSetMarkPosition(window, position);
	WinGetFuncArgCurrent(window, ARG_DOCUMENT, &isnull);
	if (isnull)
		PG_RETURN_NULL();

	if (position >= batch->start + batch->rows)
		next_batch(batch, window);
	return checked_answer(fcinfo, batch->answers, position - batch->start);
}
