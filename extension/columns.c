/*
 * columns.c
 *		The columns that a SELECT would give, without running it.
 *
 * The query is analyzed as the caller and with their search_path, as PREPARE
 * would do it. It needs no privilege on the columns that it names.
 */
#include "postgres.h"

#include "access/transam.h"
#include "executor/spi.h"
#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "lantern.h"

static TupleDesc
describe(const char *sql)
{
	SPIPlanPtr	plan = SPI_prepare(sql, 0, NULL);
	List	   *sources = plan ? SPI_plan_get_plan_sources(plan) : NIL;
	CachedPlanSource *source = list_length(sources) == 1 ? linitial(sources) : NULL;

	if (!source || source->commandTag != CMDTAG_SELECT || !source->resultDesc ||
		linitial_node(Query, source->query_list)->hasModifyingCTE)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("a hybrid query must be a single SELECT that changes no table")));
	return source->resultDesc;
}

/*
 * Without a length or a domain, so that a cast to it cuts nothing and accepts
 * NULL. A view may keep the name as a string, and meet another search_path.
 */
static char *
type_name(Oid type)
{
	Oid			base = getBaseType(type);

	if (base >= FirstNormalObjectId)
		return format_type_be_qualified(base);
	return format_type_with_typemod(base, -1);
}

/* In JSON: a name and a type for each. */
static char *
result_columns(const char *sql)
{
	StringInfo	out = makeStringInfo();
	TupleDesc	columns;

	SPI_connect();
	columns = describe(sql);
	appendStringInfoChar(out, '[');
	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		appendStringInfoString(out, i ? ",[" : "[");
		escape_json(out, NameStr(column->attname));
		appendStringInfoChar(out, ',');
		escape_json(out, type_name(column->atttypid));
		appendStringInfoChar(out, ']');
	}
	appendStringInfoChar(out, ']');
	SPI_finish();
	return out->data;
}

const char *
answer_columns(const char *argument, int encoding)
{
	return to_worker_encoding(result_columns(argument), encoding);
}

PG_FUNCTION_INFO_V1(lantern_result_columns);

Datum
lantern_result_columns(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(result_columns(text_to_cstring(PG_GETARG_TEXT_PP(0)))));
}
