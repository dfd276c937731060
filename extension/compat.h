/*
 * compat.h
 *		Everything that differs between the supported versions of PostgreSQL.
 */
#ifndef LANTERN_COMPAT_H
#define LANTERN_COMPAT_H

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "Lantern supports PostgreSQL 15 to 18"
#endif

#include "commands/explain.h"
#include "storage/latch.h"
#include "storage/lock.h"
#include "tcop/tcopprot.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

#if PG_VERSION_NUM >= 160000
#define GENERIC_PLAN_FLAG EXEC_FLAG_EXPLAIN_GENERIC
#else
#define GENERIC_PLAN_FLAG 0
#endif

/* How EXPLAIN without ANALYZE starts the executor. */
#define EXPLAIN_ONLY_FLAGS(generic) (EXEC_FLAG_EXPLAIN_ONLY | ((generic) ? GENERIC_PLAN_FLAG : 0))

/* From 18 on, the planner counts discouraged nodes and leaves their cost alone. */
#define DISCOURAGES_BY_COST (PG_VERSION_NUM < 180000)

/* From 17 on, EXPLAIN prints a subplan's test where the subplan is used. */
#define EXPLAIN_PRINTS_SUBPLAN_TEST (PG_VERSION_NUM >= 170000)

/* From 16 on, EXPLAIN finds the value of an outer query's parameter from inside an InitPlan. */
#define EXPLAIN_RESOLVES_ALL_PARAMS (PG_VERSION_NUM >= 160000)

/* What EXPLAIN does with a query when no hook is installed. */
static inline void
plan_and_explain(Query *query, int cursor_options, IntoClause *into,
				 ExplainState *es, const char *query_string,
				 ParamListInfo params, QueryEnvironment *environment)
{
#if PG_VERSION_NUM >= 170000
	standard_ExplainOneQuery(query, cursor_options, into, es, query_string,
							 params, environment);
#else
	BufferUsage before = pgBufferUsage;
	BufferUsage used = {0};
	instr_time	start;
	instr_time	duration;
	PlannedStmt *plan;

	INSTR_TIME_SET_CURRENT(start);
	plan = pg_plan_query(query, query_string, cursor_options, params);
	INSTR_TIME_SET_CURRENT(duration);
	INSTR_TIME_SUBTRACT(duration, start);
	BufferUsageAccumDiff(&used, &pgBufferUsage, &before);

	ExplainOnePlan(plan, into, es, query_string, params, environment,
				   &duration, es->buffers ? &used : NULL);
#endif
}

/* Print a finished plan, with nothing about what planning it took. */
static inline void
explain_planned(PlannedStmt *plan, ExplainState *es, const char *query_string,
				ParamListInfo params, QueryEnvironment *environment)
{
#if PG_VERSION_NUM >= 170000
	ExplainOnePlan(plan, NULL, es, query_string, params, environment, NULL, NULL, NULL);
#else
	ExplainOnePlan(plan, NULL, es, query_string, params, environment, NULL, NULL);
#endif
}

/* Are rights checked on this table of the plan, and whose? InvalidOid means the caller's. */
static inline bool
is_checked_as(PlannedStmt *plan, RangeTblEntry *entry, Oid *role)
{
#if PG_VERSION_NUM >= 160000
	if (entry->perminfoindex == 0)
		return false;
	*role = list_nth_node(RTEPermissionInfo, plan->permInfos, entry->perminfoindex - 1)->checkAsUser;
	return true;
#else
	*role = entry->checkAsUser;
	return entry->rtekind == RTE_RELATION && entry->requiredPerms != 0;
#endif
}

/* Take a lock once more, without waiting, and give this backend's entry for it. */
static inline LOCALLOCK *
acquire_session_lock(const LOCKTAG *tag, LOCKMODE mode)
{
	LOCALLOCK  *local;

#if PG_VERSION_NUM >= 180000
	LockAcquireExtended(tag, mode, true, true, true, &local, false);
#else
	LockAcquireExtended(tag, mode, true, true, true, &local);
#endif
	return local;
}

/* A wait set that outlives the transaction. */
static inline WaitEventSet *
create_session_wait_set(int events)
{
#if PG_VERSION_NUM >= 170000
	return CreateWaitEventSet(NULL, events);
#else
	return CreateWaitEventSet(TopMemoryContext, events);
#endif
}

#endif							/* LANTERN_COMPAT_H */
