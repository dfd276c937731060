/*
 * scopes.c
 *		Facts about which rows a node looks at: a window's frame, and the
 *		predicate of a partial index.
 */
#include "postgres.h"

#include "catalog/pg_index.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "lantern.h"

static char *
frame_bound(FactPrinter *printer, PlanPlace *place, Node *offset, bool current, bool preceding)
{
	if (current)
		return "CURRENT ROW";
	return psprintf("%s %s",
					offset ? deparse_at(printer, place, place->state->plan, offset) : "UNBOUNDED",
					preceding ? "PRECEDING" : "FOLLOWING");
}

void
append_frame_fact(FactPrinter *printer, PlanPlace *place)
{
	WindowAgg  *window = (WindowAgg *) place->state->plan;
	int			options = window->frameOptions;
	char	   *start;
	char	   *end;

	if (!(options & FRAMEOPTION_NONDEFAULT))
		return;
	start = frame_bound(printer, place, window->startOffset,
						options & FRAMEOPTION_START_CURRENT_ROW,
						options & (FRAMEOPTION_START_UNBOUNDED_PRECEDING |
								   FRAMEOPTION_START_OFFSET_PRECEDING));
	end = frame_bound(printer, place, window->endOffset,
					  options & FRAMEOPTION_END_CURRENT_ROW,
					  options & FRAMEOPTION_END_OFFSET_PRECEDING);
	fact_text(printer, "frame",
			  psprintf("%s BETWEEN %s AND %s%s",
					   options & FRAMEOPTION_ROWS ? "ROWS" :
					   options & FRAMEOPTION_GROUPS ? "GROUPS" : "RANGE",
					   start, end,
					   options & FRAMEOPTION_EXCLUDE_CURRENT_ROW ? " EXCLUDE CURRENT ROW" :
					   options & FRAMEOPTION_EXCLUDE_GROUP ? " EXCLUDE GROUP" :
					   options & FRAMEOPTION_EXCLUDE_TIES ? " EXCLUDE TIES" : ""));
}

/* The planner leaves out of the plan whatever conditions the predicate implies. */
void
append_predicate_fact(FactPrinter *printer, Oid index)
{
	HeapTuple	row = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	Datum		predicate;
	bool		is_null;

	if (!HeapTupleIsValid(row))
		return;					/* a hypothetical index */
	predicate = SysCacheGetAttr(INDEXRELID, row, Anum_pg_index_indpred, &is_null);
	if (!is_null)
	{
		Datum		table = ObjectIdGetDatum(((Form_pg_index) GETSTRUCT(row))->indrelid);

		fact_text(printer, "predicate",
				  TextDatumGetCString(DirectFunctionCall2(pg_get_expr, predicate, table)));
	}
	ReleaseSysCache(row);
}
