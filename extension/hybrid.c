/*
 * hybrid.c
 *		The window function that extracts attributes for a hybrid query.
 *
 * A window function may look at the rows that follow the current one, so it can
 * send their documents to the worker together. It reads no further than that,
 * and a LIMIT above it still ends the work early.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"
#include "windowapi.h"

#include "lantern.h"

enum
{
	ARG_MODEL, ARG_DOCUMENT, ARG_KNOWN, ARG_WANTED
};

#define FIRST_BATCH_ROWS	8
#define MAX_BATCH_ROWS		128
#define FULL_BATCH_BYTES	(256 * 1024)

typedef struct Batch
{
	int64		start;			/* the position of its first row */
	int			rows;
	Jsonb	   *answers;		/* an array, with an object for each row */
} Batch;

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
	StringInfo	request = makeStringInfo();
	bool		isnull;
	Datum		model = WinGetFuncArgCurrent(window, ARG_MODEL, &isnull);
	Jsonb	   *answers;

	appendStringInfoString(request, "{\"model\":");
	append_text(request, model, isnull);
	appendStringInfo(request, ",\"continues\":%s,\"documents\":[", batch->answers ? "true" : "false");
	batch->start = WinGetCurrentPosition(window);
	batch->rows = 0;
	while (batch->rows < most && request->len < FULL_BATCH_BYTES &&
		   append_row(request, window, batch->rows))
		batch->rows++;
	appendStringInfoString(request, "]}");

	answers = DatumGetJsonbP(DirectFunctionCall1(jsonb_in,
												 CStringGetDatum(call_service("extract", request->data))));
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
	JsonbValue *answer;

	WinSetMarkPosition(window, position);
	WinGetFuncArgCurrent(window, ARG_DOCUMENT, &isnull);
	if (isnull)
		PG_RETURN_NULL();

	if (position >= batch->start + batch->rows)
		next_batch(batch, window);
	answer = getIthJsonbValueFromContainer(&batch->answers->root, position - batch->start);
	if (!answer)
		elog(ERROR, "the Lantern worker left out a document");
	PG_RETURN_JSONB_P(JsonbValueToJsonb(answer));
}
