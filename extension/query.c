/*
 * query.c
 *		Running Lantern's own fixed queries inside a user's statement.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

#include "lantern.h"

static void
set_for_now(const char *name, const char *value)
{
	set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

/*
 * The first value that a fixed query gives, or NULL. $1 is `argument`, as text.
 *
 * It runs as the caller, safe from their search_path, and waits for no lock
 * longer than lantern.timeout. It sees the latest commits, because what it
 * reads may be cached beyond an old transaction's end.
 */
char *
select_text(const char *sql, const char *argument)
{
	return select_with_plan(NULL, sql, argument, lantern_timeout);
}

static SPIPlanPtr
prepare(SPIPlanPtr *kept, const char *sql)
{
	Oid			type = TEXTOID;
	SPIPlanPtr	plan = kept ? *kept : NULL;

	if (plan)
		return plan;
	plan = SPI_prepare_cursor(sql, 1, &type, kept ? CURSOR_OPT_GENERIC_PLAN : 0);
	if (kept && SPI_keepplan(plan) == 0)
		*kept = plan;
	return plan;
}

/* The same, with the plan kept in `kept` if that is given, and milliseconds to wait for a lock. */
char *
select_with_plan(SPIPlanPtr *kept, const char *sql, const char *argument, int lock_wait)
{
	MemoryContext caller = CurrentMemoryContext;
	int			level = NewGUCNestLevel();
	Datum		value = argument ? CStringGetTextDatum(argument) : (Datum) 0;
	char	   *result = NULL;

	set_for_now("search_path", "pg_catalog, pg_temp");
	set_for_now("lock_timeout", psprintf("%d", lock_wait));
	set_for_now("jit", "off");
	SPI_connect();
	PushActiveSnapshot(GetLatestSnapshot());

	if (SPI_execute_plan(prepare(kept, sql), &value, argument ? " " : "n", true, 1) != SPI_OK_SELECT)
		elog(ERROR, "could not run \"%s\"", sql);
	if (SPI_processed > 0)
		result = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	if (result)
		result = MemoryContextStrdup(caller, result);

	PopActiveSnapshot();
	SPI_finish();
	AtEOXact_GUC(true, level);
	return result;
}
