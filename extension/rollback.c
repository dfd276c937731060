/*
 * rollback.c
 *		What a rollback does not undo, for a statement that lantern.findings runs:
 *		its session-level advisory locks are released, and setval is refused.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "compat.h"

PG_FUNCTION_INFO_V1(lantern_guard_rollback);

typedef struct AdvisoryLock
{
	LOCKTAG		tag;
	LOCKMODE	mode;
	int64		count;			/* times held at session level; may be 0 */
} AdvisoryLock;

typedef struct Guard
{
	SubTransactionId subtransaction;
	List	   *locks;			/* as they were when it began */
	struct Guard *outer;
} Guard;

static Guard *innermost;
static object_access_hook_type next_access_hook;

/*
 * pg_locks does not show counts, and the backend's own table of locks is
 * private. But taking a lock that we already hold gives its entry there.
 */
static int64
session_count(const LOCKTAG *tag, LOCKMODE mode)
{
	LOCALLOCK  *local = acquire_session_lock(tag, mode);
	int64		count = 0;

	for (int i = 0; i < local->numLockOwners; i++)
		if (local->lockOwners[i].owner == NULL)
			count = local->lockOwners[i].nLocks - 1;
	LockRelease(tag, mode, true);
	return count;
}

static List *
advisory_locks(void)
{
	LockData   *all = GetLockStatusData();
	List	   *locks = NIL;

	for (int i = 0; i < all->nelements; i++)
	{
		LockInstanceData *held = &all->locks[i];

		if (held->pid != MyProcPid || held->locktag.locktag_type != LOCKTAG_ADVISORY)
			continue;
		for (LOCKMODE mode = 1; mode <= MaxLockMode; mode++)
			if (held->holdMask & LOCKBIT_ON(mode))
			{
				AdvisoryLock *lock = palloc(sizeof(AdvisoryLock));

				*lock = (AdvisoryLock) {held->locktag, mode, session_count(&held->locktag, mode)};
				locks = lappend(locks, lock);
			}
	}
	pfree(all->locks);
	return locks;
}

/* Nobody can take the caller's locks in between: the subtransaction still holds them too. */
static void
restore_locks(List *before)
{
	List	   *now = advisory_locks();
	ListCell   *cell;

	foreach(cell, now)
	{
		AdvisoryLock *lock = lfirst(cell);

		for (int64 i = 0; i < lock->count; i++)
			LockRelease(&lock->tag, lock->mode, true);
	}
	foreach(cell, before)
	{
		AdvisoryLock *lock = lfirst(cell);

		for (int64 i = 0; i < lock->count; i++)
			LockAcquire(&lock->tag, lock->mode, true, true);
	}
	list_free_deep(now);
}

/* An abort calls this after it has ended any wait for a lock, and before it releases its locks. */
static void
end_guard(SubXactEvent event, SubTransactionId subtransaction, SubTransactionId parent,
		  void *argument)
{
	if (event != SUBXACT_EVENT_ABORT_SUB && event != SUBXACT_EVENT_COMMIT_SUB)
		return;
	while (innermost && innermost->subtransaction == subtransaction)
	{
		List	   *before = innermost->locks;

		innermost = innermost->outer;
		if (event == SUBXACT_EVENT_ABORT_SUB)
			restore_locks(before);
	}
}

static void
refuse_setval(ObjectAccessType access, Oid catalog, Oid object, int part, void *argument)
{
	if (next_access_hook)
		next_access_hook(access, catalog, object, part, argument);
	if (innermost && access == OAT_FUNCTION_EXECUTE &&
		(object == F_SETVAL_REGCLASS_INT8 || object == F_SETVAL_REGCLASS_INT8_BOOL))
		ereport(ERROR,
				(errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				 errmsg("the statement may call setval(), which a rollback does not undo"),
				 errhint("To run it all the same, use EXPLAIN (NARRATE, ANALYZE).")));
}

/* The guard lasts until the current subtransaction ends, which a cancel cannot skip. */
Datum
lantern_guard_rollback(PG_FUNCTION_ARGS)
{
	static bool hooked = false;
	MemoryContext caller;
	Guard	   *guard;
	ListCell   *cell;

	if (!IsSubTransaction())
		ereport(ERROR,
				(errcode(ERRCODE_NO_ACTIVE_SQL_TRANSACTION),
				 errmsg("lantern.guard_rollback can only be used in a subtransaction")));
	if (!hooked)
	{
		RegisterSubXactCallback(end_guard, NULL);
		next_access_hook = object_access_hook;
		object_access_hook = refuse_setval;
		hooked = true;
	}

	caller = MemoryContextSwitchTo(CurTransactionContext);
	guard = palloc(sizeof(Guard));
	*guard = (Guard) {GetCurrentSubTransactionId(), advisory_locks(), innermost};
	MemoryContextSwitchTo(caller);

	/* The statement may unlock what the caller holds. */
	foreach(cell, guard->locks)
	{
		AdvisoryLock *lock = lfirst(cell);

		LockAcquire(&lock->tag, lock->mode, false, true);
	}
	innermost = guard;
	PG_RETURN_VOID();
}
