/*
 * hypothetical.c
 *		Indexes that only the planner sees, for the length of one planning.
 *
 * CREATE INDEX's own parser and checks are used, so an index is refused here if
 * its definition would be refused there. Nothing is built, or locked beyond
 * what planning locks.
 */
#include "postgres.h"

#include <math.h>

#include "access/amapi.h"
#include "access/itup.h"
#include "access/nbtree.h"
#include "catalog/namespace.h"
#include "catalog/partition.h"
#include "catalog/pg_am.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "optimizer/tlist.h"
#include "parser/parse_utilcmd.h"
#include "parser/parser.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "lantern.h"

/* initdb's objects stay well below this range, and users' start above it. */
#define HYPOTHETICAL_OID(place) ((Oid) (FirstNormalObjectId - 1 - (place)))

/* Bytes for each byte of a value: GIN has an entry for each trigram, word or element. */
#define GIN_EXPANSION		1.5
#define PAGES_PER_BRIN_PAGE	(128 * 256)

static List *indexes = NIL;		/* of HypotheticalIndex */
static get_relation_info_hook_type next_relation_hook;
static explain_get_index_name_hook_type next_name_hook;
static get_index_stats_hook_type next_stats_hook;

static void
refuse(const char *reason)
{
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
			 errmsg("the index cannot be built: %s", reason)));
}

HypotheticalIndex *
parse_hypothetical_index(const char *definition)
{
	List	   *statements = raw_parser(definition, RAW_PARSE_DEFAULT);
	HypotheticalIndex *index = palloc0(sizeof(HypotheticalIndex));

	if (list_length(statements) != 1 || !IsA(linitial_node(RawStmt, statements)->stmt, IndexStmt))
		refuse("the text is not one CREATE INDEX");
	index->definition = definition;
	index->statement = (IndexStmt *) linitial_node(RawStmt, statements)->stmt;
	index->table = RangeVarGetRelid(index->statement->relation, NoLock, false);
	if (!strchr("rmp", get_rel_relkind(index->table)))
		refuse("its relation is not a table");
	return index;
}

/* The key as the planner matches it, with the table's place in the query. */
static Expr *
key_expression(IndexElem *element, Oid table, Index varno)
{
	Node	   *key = element->expr;

	if (key == NULL)
	{
		AttrNumber	number = get_attnum(table, element->name);
		Oid			type;
		int32		typmod;
		Oid			collation;

		if (number <= 0)
			refuse("it names a column that the table does not have");
		get_atttypetypmodcoll(table, number, &type, &typmod, &collation);
		return (Expr *) makeVar(varno, number, type, typmod, collation, 0);
	}
	key = (Node *) expression_planner((Expr *) key);
	if (contain_mutable_functions(key))
		refuse("a key is not immutable");
	ChangeVarNodes(key, 1, varno, 0);
	return (Expr *) key;
}

static void
describe_key(IndexOptInfo *info, int place, IndexElem *element, Expr *key, IndexStmt *statement)
{
	Oid			class = ResolveOpClass(element->opclass, exprType((Node *) key),
									   statement->accessMethod, info->relam);
	bool		descending = element->ordering == SORTBY_DESC;

	info->opfamily[place] = get_opclass_family(class);
	info->opcintype[place] = get_opclass_input_type(class);
	info->indexcollations[place] = element->collation ?
		get_collation_oid(element->collation, false) : exprCollation((Node *) key);
	if (info->sortopfamily == NULL)
	{
		if (element->ordering != SORTBY_DEFAULT || element->nulls_ordering != SORTBY_NULLS_DEFAULT)
			refuse("its access method has no order");
		return;
	}
	info->reverse_sort[place] = descending;
	info->nulls_first[place] = element->nulls_ordering == SORTBY_NULLS_DEFAULT ?
		descending : element->nulls_ordering == SORTBY_NULLS_FIRST;
}

static void
describe_columns(IndexOptInfo *info, IndexStmt *statement, Oid table, IndexAmRoutine *method)
{
	List	   *elements = list_concat_copy(statement->indexParams, statement->indexIncludingParams);
	int			count = list_length(elements);
	ListCell   *cell;

	info->ncolumns = count;
	info->nkeycolumns = list_length(statement->indexParams);
	if (count > INDEX_MAX_KEYS || (info->nkeycolumns > 1 && !method->amcanmulticol) ||
		(count > info->nkeycolumns && !method->amcaninclude))
		refuse("its access method cannot hold these columns");

	info->indexkeys = palloc0(count * sizeof(int));
	info->indexcollations = palloc0(count * sizeof(Oid));
	info->opfamily = palloc0(count * sizeof(Oid));
	info->opcintype = palloc0(count * sizeof(Oid));
	info->opclassoptions = palloc0(count * sizeof(bytea *));
	info->canreturn = palloc0(count * sizeof(bool));
	if (info->relam == BTREE_AM_OID)
	{
		info->sortopfamily = info->opfamily;
		info->reverse_sort = palloc0(count * sizeof(bool));
		info->nulls_first = palloc0(count * sizeof(bool));
	}

	foreach(cell, elements)
	{
		int			place = foreach_current_index(cell);
		Expr	   *key = key_expression(lfirst(cell), table, info->rel->relid);

		if (IsA(key, Var) && ((Var *) key)->varattno > 0)
			info->indexkeys[place] = ((Var *) key)->varattno;
		else if (place < info->nkeycolumns)
			info->indexprs = lappend(info->indexprs, key);
		else
			refuse("an included column is an expression");
		if (place < info->nkeycolumns)
			describe_key(info, place, lfirst(cell), key, statement);
		info->canreturn[place] = info->relam == BTREE_AM_OID || place >= info->nkeycolumns;
		info->indextlist = lappend(info->indextlist, makeTargetEntry(key, place + 1, NULL, false));
	}
}

static void
describe_predicate(IndexOptInfo *info, Node *predicate)
{
	predicate = (Node *) expression_planner((Expr *) predicate);
	if (contain_mutable_functions(predicate))
		refuse("its predicate is not immutable");
	ChangeVarNodes(predicate, 1, info->rel->relid, 0);
	info->indpred = make_ands_implicit(canonicalize_qual((Expr *) predicate, false));
}

static void
describe_method(IndexOptInfo *info, IndexAmRoutine *method)
{
	info->amcanorderbyop = method->amcanorderbyop;
	info->amoptionalkey = method->amoptionalkey;
	info->amsearcharray = method->amsearcharray;
	info->amsearchnulls = method->amsearchnulls;
	info->amcanparallel = method->amcanparallel;
	info->amhasgettuple = method->amgettuple != NULL;
	info->amhasgetbitmap = method->amgetbitmap != NULL;
	info->amcanmarkpos = method->ammarkpos != NULL;
	info->amcostestimate = method->amcostestimate;
}

/* An expression has no statistics, and is taken to be as wide as the columns that it uses. */
static int
key_width(Node *key, Oid table)
{
	int			width = 0;
	ListCell   *cell;

	if (get_typlen(exprType(key)) > 0)
		return get_typlen(exprType(key));
	foreach(cell, pull_var_clause(key, 0))
	{
		Var		   *column = lfirst(cell);
		int			measured = get_attavgwidth(table, column->varattno);

		width += measured ? measured : get_typavgwidth(column->vartype, column->vartypmod);
	}
	return IsA(key, Var) ? width : Min(width, 40);
}

/* A B-tree stores a repeated key once, unless it has included columns or values may differ. */
static double
stored_keys(PlannerInfo *root, IndexOptInfo *info, List *keys)
{
	double		combinations = 1;

	if (info->indexprs || info->ncolumns > info->nkeycolumns)
		return info->tuples;
	for (int i = 0; i < info->ncolumns; i++)
	{
		if (!get_opfamily_proc(info->opfamily[i], info->opcintype[i], info->opcintype[i],
							   BTEQUALIMAGE_PROC))
			return info->tuples;

		/* Given several columns, the planner would cap their groups at a tenth of the rows. */
		combinations *= estimate_num_groups(root, list_make1(list_nth(keys, i)), info->rel->tuples,
											NULL, NULL);
	}
	return Min(info->tuples, combinations);
}

static double
estimate_bytes(PlannerInfo *root, IndexOptInfo *info, Oid table)
{
	List	   *keys = get_tlist_exprs(info->indextlist, false);
	int			width = 0;
	double		entry;
	double		stored;
	ListCell   *cell;

	foreach(cell, keys)
		width += key_width(lfirst(cell), table);
	entry = MAXALIGN(sizeof(IndexTupleData) + width) + sizeof(ItemIdData);

	switch (info->relam)
	{
		case BTREE_AM_OID:
			stored = stored_keys(root, info, keys);
			return Min(info->tuples * entry, stored * entry + info->tuples * sizeof(ItemPointerData))
				* 100 / BTREE_DEFAULT_FILLFACTOR;
		case HASH_AM_OID:
			return info->tuples * 32;
		case GIN_AM_OID:
			return info->tuples * (sizeof(ItemPointerData) + GIN_EXPANSION * width);
		case BRIN_AM_OID:
			return BLCKSZ * (2.0 + info->rel->pages / PAGES_PER_BRIN_PAGE);
		default:
			return info->tuples * entry * 1.5;
	}
}

/* The estimators look the table up in the planner's array, which may not have it yet. */
static void
estimate_size(PlannerInfo *root, IndexOptInfo *info, Oid table)
{
	RelOptInfo *rel = info->rel;
	RelOptInfo *listed = root->simple_rel_array[rel->relid];

	root->simple_rel_array[rel->relid] = rel;
	rel->rows = rel->tuples;
	info->tuples = rel->tuples *
		clauselist_selectivity(root, info->indpred, rel->relid, JOIN_INNER, NULL);
	info->pages = 1 + Min(ceil(estimate_bytes(root, info, table) / BLCKSZ), MaxBlockNumber - 1);
	info->tree_height = info->relam == BTREE_AM_OID ? ceil(log(info->pages - 0.5) / log(300)) : -1;
	rel->rows = 0;
	root->simple_rel_array[rel->relid] = listed;
}

/* Each partition gets its own, by the columns' names, as from CREATE INDEX. */
static void
add_index(PlannerInfo *root, RelOptInfo *rel, Oid table, HypotheticalIndex *index, Oid oid)
{
	IndexStmt  *statement = transformIndexStmt(table, copyObject(index->statement),
											   index->definition);
	IndexOptInfo *info = makeNode(IndexOptInfo);
	IndexAmRoutine *method;

	info->indexoid = oid;
	info->rel = rel;
	info->reltablespace = rel->reltablespace;
	info->hypothetical = true;
	info->immediate = true;
	info->relam = get_index_am_oid(statement->accessMethod, false);
	if (info->relam >= FirstNormalObjectId)
		refuse("the cost of an extension's access method needs a real index");
	method = GetIndexAmRoutineByAmId(info->relam, false);

	describe_method(info, method);
	describe_columns(info, statement, table, method);
	if (statement->whereClause)
		describe_predicate(info, statement->whereClause);
	estimate_size(root, info, table);

	if (!list_member_oid(index->sized, table))
	{
		index->sized = lappend_oid(index->sized, table);
		index->bytes += (double) info->pages * BLCKSZ;
	}
	rel->indexlist = lappend(rel->indexlist, info);
}

static bool
belongs_to(Oid table, Oid indexed)
{
	return table == indexed ||
		(get_rel_relispartition(table) && list_member_oid(get_partition_ancestors(table), indexed));
}

static void
relation_hook(PlannerInfo *root, Oid table, bool is_parent, RelOptInfo *rel)
{
	ListCell   *cell;

	if (next_relation_hook)
		next_relation_hook(root, table, is_parent, rel);

	/* A function that the planner calls has queries of its own, which really run. */
	if (indexes == NIL || is_parent || !is_replanned(root) || !strchr("rm", get_rel_relkind(table)))
		return;
	foreach(cell, indexes)
		if (belongs_to(table, ((HypotheticalIndex *) lfirst(cell))->table))
			add_index(root, rel, table, lfirst(cell), HYPOTHETICAL_OID(foreach_current_index(cell)));
}

static const char *
name_hook(Oid oid)
{
	Oid			place = HYPOTHETICAL_OID(0) - oid;

	if (place < list_length(indexes))
		return psprintf("<hypothetical %u>", place);
	return next_name_hook ? next_name_hook(oid) : NULL;
}

static bool
only_respells(Node *key)
{
	Oid			function = IsA(key, FuncExpr) ? ((FuncExpr *) key)->funcid : InvalidOid;

	return function == F_LOWER_TEXT || function == F_UPPER_TEXT || function == F_BTRIM_TEXT ||
		function == F_MD5_TEXT;
}

/* ANALYZE would find about as many values of lower(email) as of email. The default is 200. */
static bool
stats_hook(PlannerInfo *root, Oid oid, AttrNumber column, VariableStatData *data)
{
	VariableStatData argument;
	bool		is_default;
	double		distinct;

	if (HYPOTHETICAL_OID(0) - oid >= list_length(indexes))
		return next_stats_hook && next_stats_hook(root, oid, column, data);
	if (data->var == NULL || data->rel == NULL || !only_respells(data->var))
		return false;

	examine_variable(root, linitial(((FuncExpr *) data->var)->args), 0, &argument);
	distinct = get_variable_numdistinct(&argument, &is_default);
	ReleaseVariableStats(argument);
	if (is_default)
		return false;
	data->statsTuple = bare_statistics(distinct / Max(data->rel->tuples, distinct));
	data->freefunc = heap_freetuple;
	return true;
}

/* The hooks are set at the first use, so that a session that never tries an index pays nothing. */
void
set_hypothetical_indexes(List *wanted)
{
	static bool hooked = false;

	indexes = wanted;
	if (hooked || wanted == NIL)
		return;
	hooked = true;
	next_relation_hook = get_relation_info_hook;
	get_relation_info_hook = relation_hook;
	next_name_hook = explain_get_index_name_hook;
	explain_get_index_name_hook = name_hook;
	next_stats_hook = get_index_stats_hook;
	get_index_stats_hook = stats_hook;
}

/* HypoPG's indexes have names only for the length of an EXPLAIN. */
bool
others_name_indexes(void)
{
	return explain_get_index_name_hook == name_hook ?
		next_name_hook != NULL : explain_get_index_name_hook != NULL;
}
