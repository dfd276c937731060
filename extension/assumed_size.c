/*
 * assumed_size.c
 *		lantern.assume_rows: plans as though small tables had grown.
 *
 * A test fixture is so small that reading it whole is the best plan, which
 * hides every missing index.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/catalog.h"
#include "catalog/pg_class.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "optimizer/plancat.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"

#include "lantern.h"

/* Fewer values than this are states, of which a larger table has no more. lookup.sql agrees. */
#define FEWEST_GROWING_VALUES	10
#define UNKNOWN_DISTINCT_SHARE	0.1
#define ENTRIES_PER_INDEX_PAGE	300

double		lantern_assume_rows = 0;

static get_relation_info_hook_type next_relation_hook;
static get_relation_stats_hook_type next_stats_hook;

static bool
may_grow(Oid table)
{
	return lantern_assume_rows > 0 && !IsCatalogRelationOid(table) &&
		strchr("rm", get_rel_relkind(table)) != NULL;
}

static BlockNumber
pages_for(double entries, double per_page)
{
	return Min(ceil(entries / per_page) + 1, MaxBlockNumber);
}

static void
relation_hook(PlannerInfo *root, Oid table, bool is_parent, RelOptInfo *rel)
{
	ListCell   *cell;
	double		width;

	if (next_relation_hook)
		next_relation_hook(root, table, is_parent, rel);
	if (is_parent || !may_grow(table) || rel->tuples >= lantern_assume_rows)
		return;

	foreach(cell, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);
		double		share = index->indpred && rel->tuples > 0 ? index->tuples / rel->tuples : 1;

		index->tuples = share * lantern_assume_rows;
		index->pages = pages_for(index->tuples, ENTRIES_PER_INDEX_PAGE);
		if (index->tree_height >= 0)
			index->tree_height = floor(log(index->pages) / log(ENTRIES_PER_INDEX_PAGE)) + 1;
	}
	width = get_relation_data_width(table, NULL) + SizeofHeapTupleHeader + sizeof(ItemIdData);
	rel->tuples = lantern_assume_rows;
	rel->pages = pages_for(rel->tuples, Max(1, BLCKSZ / width));
}

static float4
measured_rows(Oid table)
{
	HeapTuple	tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	float4		rows = ((Form_pg_class) GETSTRUCT(tuple))->reltuples;

	ReleaseSysCache(tuple);
	return rows;
}

/* A row of pg_statistic that has only the fixed fields. With no slot in use, no other is read. */
HeapTuple
bare_statistics(double distinct_share)
{
	Size		header = MAXALIGN(SizeofHeapTupleHeader);
	HeapTuple	tuple = palloc0(HEAPTUPLESIZE + header + sizeof(FormData_pg_statistic));

	tuple->t_len = header + sizeof(FormData_pg_statistic);
	tuple->t_data = (HeapTupleHeader) ((char *) tuple + HEAPTUPLESIZE);
	tuple->t_data->t_hoff = header;
	((Form_pg_statistic) GETSTRUCT(tuple))->stadistinct = -distinct_share;
	return tuple;
}

/* Each value of a fixture is a common one. In a grown table there would be more values instead. */
static bool
stats_hook(PlannerInfo *root, RangeTblEntry *entry, AttrNumber column, VariableStatData *data)
{
	HeapTuple	tuple;
	Form_pg_statistic stats;
	Oid			type;

	if (column <= 0 || entry->rtekind != RTE_RELATION || !may_grow(entry->relid) ||
		measured_rows(entry->relid) >= lantern_assume_rows)
		return next_stats_hook && next_stats_hook(root, entry, column, data);

	type = get_atttype(entry->relid, column);
	if (type == BOOLOID || type_is_enum(type))
		return false;
	tuple = SearchSysCacheCopy3(STATRELATTINH, ObjectIdGetDatum(entry->relid), Int16GetDatum(column),
								BoolGetDatum(entry->inh));
	tuple = tuple ? tuple : bare_statistics(UNKNOWN_DISTINCT_SHARE);
	stats = (Form_pg_statistic) GETSTRUCT(tuple);
	if (stats->stadistinct >= 0 && stats->stadistinct < FEWEST_GROWING_VALUES)
		return false;

	if (stats->stadistinct > 0)
		stats->stadistinct /= -Max(measured_rows(entry->relid), stats->stadistinct);
	for (int slot = 0; slot < STATISTIC_NUM_SLOTS; slot++)
		if ((&stats->stakind1)[slot] == STATISTIC_KIND_MCV)
			(&stats->stakind1)[slot] = 0;

	/* With acl_ok left false, the planner shows these values only to leakproof operators. */
	data->statsTuple = tuple;
	data->freefunc = heap_freetuple;
	return true;
}

void
install_size_hooks(void)
{
	next_relation_hook = get_relation_info_hook;
	get_relation_info_hook = relation_hook;
	next_stats_hook = get_relation_stats_hook;
	get_relation_stats_hook = stats_hook;
}
