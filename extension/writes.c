/*
 * writes.c
 *		Facts about the nodes that change or lock rows.
 */
#include "postgres.h"

#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "lantern.h"

/* Every partition is assigned the same columns, so the first target stands for all. */
static List *
first_target(List *per_target)
{
	return per_target ? linitial(per_target) : NIL;
}

static void
append_columns(FactPrinter *printer, ModifyTable *write, List *numbers)
{
	Oid			table = rt_fetch(linitial_int(write->resultRelations), printer->es->rtable)->relid;
	List	   *names = NIL;
	ListCell   *cell;

	foreach(cell, numbers)
		names = lappend(names, pstrdup(quote_identifier(get_attname(table, lfirst_int(cell), false))));
	fact_list(printer, "columns", names);
}

void
append_write_facts(FactPrinter *printer, ModifyTable *write)
{
	static char *const verbs[CMD_NOTHING + 1] = {
		[CMD_INSERT] = "insert",
		[CMD_UPDATE] = "update",
		[CMD_DELETE] = "delete",
	};
	List	   *assigned = list_concat_copy(first_target(write->updateColnosLists),
											write->onConflictCols);
	List	   *actions = NIL;
	ListCell   *cell;

	foreach(cell, first_target(write->mergeActionLists))
	{
		MergeAction *action = lfirst_node(MergeAction, cell);

		if (verbs[action->commandType])
			actions = list_append_unique_ptr(actions, verbs[action->commandType]);
		assigned = list_concat_unique_int(assigned, action->updateColnos);
	}
	fact_list(printer, "actions", actions);
	append_columns(printer, write, assigned);
}

static void
append_lock_clause(StringInfo clause, PlanRowMark *mark, const char *table)
{
	static const char *const strengths[] = {
		[LCS_FORKEYSHARE] = "FOR KEY SHARE",
		[LCS_FORSHARE] = "FOR SHARE",
		[LCS_FORNOKEYUPDATE] = "FOR NO KEY UPDATE",
		[LCS_FORUPDATE] = "FOR UPDATE",
	};
	static const char *const waits[] = {
		[LockWaitBlock] = "",
		[LockWaitSkip] = " SKIP LOCKED",
		[LockWaitError] = " NOWAIT",
	};

	appendStringInfo(clause, "%s%s%s%s%s", clause->len ? " " : "", strengths[mark->strength],
					 table ? " OF " : "", table ? quote_identifier(table) : "",
					 waits[mark->waitPolicy]);
}

/* Tables are named only when they are not all locked alike. */
void
append_lock_fact(FactPrinter *printer, LockRows *lock)
{
	StringInfo	clause = makeStringInfo();
	PlanRowMark *last = NULL;
	bool		alike = true;
	ListCell   *cell;

	foreach(cell, lock->rowMarks)
	{
		PlanRowMark *mark = lfirst_node(PlanRowMark, cell);
		RangeTblEntry *entry = rt_fetch(mark->rti, printer->es->rtable);

		if (mark->rti != mark->prti)
			continue;
		if (mark->strength == LCS_NONE)
		{
			alike &= entry->rtekind != RTE_RELATION;
			continue;
		}
		alike &= !last || (mark->strength == last->strength && mark->waitPolicy == last->waitPolicy);
		append_lock_clause(clause, last = mark, entry->eref->aliasname);
	}
	if (last == NULL)
		return;
	if (alike)
	{
		resetStringInfo(clause);
		append_lock_clause(clause, last, NULL);
	}
	fact_text(printer, "lock", clause->data);
}
