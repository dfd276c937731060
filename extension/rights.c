/*
 * rights.c
 *		Whether a plan's execution knows more than its caller may.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/rls.h"

#include "lantern.h"

typedef bool (*TableTest) (RangeTblEntry *table, bool borrowed);

static bool
any_table(PlannedStmt *plan, TableTest test)
{
	ListCell   *cell;

	foreach(cell, plan->rtable)
	{
		RangeTblEntry *entry = lfirst_node(RangeTblEntry, cell);
		Oid			role;

		if (is_checked_as(plan, entry, &role) && test(entry, OidIsValid(role)))
			return true;
	}
	return false;
}

static bool
has_policies(RangeTblEntry *table)
{
	return check_enable_rls(table->relid, InvalidOid, true) == RLS_ENABLED;
}

static bool
brings_text(RangeTblEntry *table, bool borrowed)
{
	return borrowed || table->relkind == RELKIND_VIEW || has_policies(table);
}

static bool
hides_rows(RangeTblEntry *table, bool borrowed)
{
	return has_policies(table) ||
		(borrowed && pg_class_aclcheck(table->relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK);
}

/* That of a view, a rule or a policy, which can name what the caller cannot. */
bool
runs_others_text(PlannedStmt *plan)
{
	return any_table(plan, brings_text);
}

/* Rows that the caller could not select and count. */
bool
reads_hidden_rows(PlannedStmt *plan)
{
	return any_table(plan, hides_rows);
}
