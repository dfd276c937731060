/*
 * catalog.c
 *		The facts about tables that findings ask for, as the caller may see them.
 *
 * The query is worker/lantern/database/lookup.sql, compiled in. The worker only
 * chooses its argument.
 */
#include "postgres.h"

#include "lantern.h"

/* Advice is not worth waiting for, and the narration's own deadline is running. */
#define LOCK_WAIT_MS 100

static const char lookup_sql[] =
#include "lookup_sql.h"
;

typedef struct Lookup
{
	const char *request;
	const char *answer;
} Lookup;

static void
look_up(void *argument)
{
	/* Planning this query takes much longer than running it. */
	static SPIPlanPtr plan = NULL;
	Lookup	   *lookup = argument;
	char	   *answer = select_with_plan(&plan, lookup_sql, lookup->request, LOCK_WAIT_MS);

	lookup->answer = to_worker_encoding(answer, encoding_of((const char *const *) &answer, 1));
}

/* After a failure, which costs the user a warning and some advice, the answer is empty. */
const char *
answer_catalog(const char *request, int encoding)
{
	Lookup		lookup = {request, ""};

	attempt(look_up, &lookup, "read the catalog for advice");
	return lookup.answer;
}
