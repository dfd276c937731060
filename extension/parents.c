/*
 * parents.c
 *		Which table the query named, when a scan reads a partition or a child.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "nodes/pathnodes.h"
#include "parser/parsetree.h"
#include "partitioning/partdesc.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "lantern.h"

static void
index_parents(FactPrinter *printer)
{
	int			slots = list_length(printer->es->rtable) + 1;
	ListCell   *cell;

	printer->parents = palloc0(slots * sizeof(Index));
	printer->parent_json = palloc0(slots * sizeof(char *));
	foreach(cell, printer->es->pstmt->appendRelations)
	{
		AppendRelInfo *link = lfirst_node(AppendRelInfo, cell);

		/* The branches of a UNION ALL are in this list too, with no table above them. */
		if (OidIsValid(link->parent_reloid))
			printer->parents[link->child_relid] = link->parent_relid;
	}
}

/* A pruned partition is not locked, so it is looked up and never opened. */
static int
count_leaves_unlocked(Oid table)
{
	int			leaves = 0;
	ListCell   *cell;

	foreach(cell, find_all_inheritors(table, NoLock, NULL))
		leaves += get_rel_relkind(lfirst_oid(cell)) != RELKIND_PARTITIONED_TABLE;
	return leaves;
}

static int
count_members(RangeTblEntry *parent)
{
	Relation	table;
	PartitionDesc partitions;
	int			leaves = 0;

	if (parent->relkind != RELKIND_PARTITIONED_TABLE)
		return count_leaves_unlocked(parent->relid);

	table = table_open(parent->relid, AccessShareLock);
	partitions = RelationGetPartitionDesc(table, true);
	for (int i = 0; i < partitions->nparts; i++)
		leaves += partitions->is_leaf[i] ? 1 : count_leaves_unlocked(partitions->oids[i]);
	table_close(table, AccessShareLock);
	return leaves;
}

/* Above an Append of the parent, EXPLAIN uses the parent's name; else the first member's. */
static Index
named_above(PlanPlace *scan, Index parent)
{
	for (PlanPlace *place = scan->parent; place; place = place->parent)
	{
		Plan	   *plan = place->state->plan;

		if ((IsA(plan, Append) && bms_is_member(parent, ((Append *) plan)->apprelids)) ||
			(IsA(plan, MergeAppend) && bms_is_member(parent, ((MergeAppend *) plan)->apprelids)))
			return parent;
	}
	return ((Scan *) scan->state->plan)->scanrelid;
}

/* The query's own alias, unless EXPLAIN has given that to another table. */
static const char *
family_alias(FactPrinter *printer, PlanPlace *scan, Index parent)
{
	const char *own = rt_fetch(parent, printer->es->rtable)->eref->aliasname;
	const char *printed = list_nth(printer->es->rtable_names, named_above(scan, parent) - 1);
	ListCell   *cell;

	foreach(cell, printer->es->rtable_names)
	{
		Index		holder = foreach_current_index(cell) + 1;

		if (lfirst(cell) == NULL || strcmp(lfirst(cell), own) != 0)
			continue;
		while (printer->parents[holder] != 0)
			holder = printer->parents[holder];
		return holder == parent || printed == NULL ? own : printed;
	}
	return own;
}

static char *
describe_parent(FactPrinter *printer, PlanPlace *scan, Index parent)
{
	RangeTblEntry *entry = rt_fetch(parent, printer->es->rtable);
	StringInfo	json = makeStringInfo();

	appendStringInfoString(json, "{\"schema\":");
	escape_json(json, get_namespace_name_or_temp(get_rel_namespace(entry->relid)));
	appendStringInfoString(json, ",\"name\":");
	escape_json(json, get_rel_name(entry->relid));
	appendStringInfoString(json, ",\"alias\":");
	escape_json(json, family_alias(printer, scan, parent));
	appendStringInfo(json, ",\"partitioned\":%s,\"members\":%d}",
					 entry->relkind == RELKIND_PARTITIONED_TABLE ? "true" : "false",
					 count_members(entry));
	return json->data;
}

void
append_parent_fact(FactPrinter *printer, PlanPlace *place)
{
	Index		scanned = ((Scan *) place->state->plan)->scanrelid;
	Index		parent = scanned;

	if (printer->es->pstmt->appendRelations == NIL)
		return;
	if (printer->parents == NULL)
		index_parents(printer);

	while (printer->parents[parent] != 0)
		parent = printer->parents[parent];
	if (parent == scanned)
		return;

	if (printer->parent_json[parent] == NULL)
		printer->parent_json[parent] = describe_parent(printer, place, parent);
	fact_key(printer, "parent");
	appendStringInfoString(printer->out, printer->parent_json[parent]);
}
