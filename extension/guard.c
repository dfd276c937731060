/*
 * guard.c
 *		Doing Lantern's work so that its failure costs the user nothing.
 */
#include "postgres.h"

#include <signal.h>

#include "access/xact.h"
#include "access/xlog.h"
#include "miscadmin.h"
#include "storage/procsignal.h"
#include "utils/resowner.h"

#include "lantern.h"

/* How long recovery may be kept waiting for an attempt to end or to wait. */
#define LONGEST_DEFERRAL_MS 1000

typedef struct Attempt
{
	MemoryContext context;
	ResourceOwner owner;
	bool		waits;			/* it may leave its subtransaction while it waits */
	bool		defers;			/* SIGUSR1 is held back while it is inside */
	volatile bool inside;
} Attempt;

static Attempt *innermost = NULL;
static volatile sig_atomic_t signal_deferred = false;
static volatile TimestampTz deferred_since;

/* Is it about Lantern or the server? Any other error can quote the user's values. */
bool
concerns_the_operator(int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_CONNECTION_EXCEPTION:
		case ERRCODE_INSUFFICIENT_RESOURCES:
		case ERRCODE_PROGRAM_LIMIT_EXCEEDED:
		case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
		case ERRCODE_SYSTEM_ERROR:
		case ERRCODE_INTERNAL_ERROR:
			return true;
		default:
			return false;
	}
}

/* Inside a function, the context would put the narrated statement in the log. */
static void
warn(ErrorData *error, const char *what)
{
	ereport(concerns_the_operator(error->sqlerrcode) ? WARNING : WARNING_CLIENT_ONLY,
			(errcode(error->sqlerrcode),
			 errhidecontext(true),
			 errmsg("could not %s: %s", what, error->message),
			 error->detail ? errdetail_internal("%s", error->detail) : 0,
			 error->hint ? errhint("%s", error->hint) : 0));
}

/*
 * On a standby, a conflict with recovery cancels a statement, but ends the
 * connection if it finds a subtransaction. Ours must not make that difference,
 * so the signal is handled once we have left it. The startup process repeats
 * its signal every few milliseconds, and an attempt that goes on has to give way.
 */
static void
defer_signal(SIGNAL_ARGS)
{
	int			saved_errno = errno;
	TimestampTz now = GetCurrentTimestamp();

	if (!signal_deferred)
		deferred_since = now;
	signal_deferred = true;
	if (TimestampDifferenceExceeds(deferred_since, now, LONGEST_DEFERRAL_MS))
		procsignal_sigusr1_handler(SIGUSR1);
	SetLatch(MyLatch);
	errno = saved_errno;
}

static void
enter(Attempt *attempt)
{
	if (attempt->defers)
	{
		pqsignal(SIGUSR1, defer_signal);
		CHECK_FOR_INTERRUPTS();
	}
	BeginInternalSubTransaction(NULL);
	attempt->inside = true;
	MemoryContextSwitchTo(attempt->context);
}

static void
leave(Attempt *attempt, void (*end_subtransaction) (void))
{
	if (attempt->inside)
		end_subtransaction();
	attempt->inside = false;
	MemoryContextSwitchTo(attempt->context);
	CurrentResourceOwner = attempt->owner;

	if (!attempt->defers)
		return;
	pqsignal(SIGUSR1, procsignal_sigusr1_handler);
	if (signal_deferred)
		raise(SIGUSR1);
	signal_deferred = false;
}

/* CHECK_FOR_INTERRUPTS(), for the waits of attempt_with_waits(). */
void
check_for_interrupts_in_wait(void)
{
	if (signal_deferred && innermost->defers && innermost->waits)
	{
		leave(innermost, ReleaseCurrentSubTransaction);
		enter(innermost);
	}
	CHECK_FOR_INTERRUPTS();
}

/* Gives the error, if there was one. `end` ends the subtransaction after a success. */
static ErrorData *
run_attempt(void (*action) (void *), void *argument, bool waits, void (*end) (void))
{
	Attempt		attempt = {CurrentMemoryContext, CurrentResourceOwner, waits};
	Attempt    *outer = innermost;
	ErrorData  *volatile error = NULL;

	attempt.defers = RecoveryInProgress() && !IsSubTransaction();
	innermost = &attempt;
	PG_TRY();
	{
		enter(&attempt);
		action(argument);
		leave(&attempt, end);
		innermost = outer;
	}
	PG_CATCH();
	{
		innermost = outer;
		MemoryContextSwitchTo(attempt.context);
		if (attempt.inside)
		{
			error = CopyErrorData();
			FlushErrorState();
		}
		leave(&attempt, RollbackAndReleaseCurrentSubTransaction);
		if (error == NULL)
			PG_RE_THROW();
	}
	PG_END_TRY();

	if (error && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);
	if (attempt.defers)
		CHECK_FOR_INTERRUPTS();
	return error;
}

static bool
attempt_or_warn(void (*action) (void *), void *argument, const char *what, bool waits)
{
	ErrorData  *error;

	if (IsInParallelMode())
	{
		ereport(WARNING, (errmsg("could not %s during a parallel operation", what),
						  errhidecontext(true)));
		return false;
	}
	if ((error = run_attempt(action, argument, waits, ReleaseCurrentSubTransaction)) != NULL)
		warn(error, what);
	return error == NULL;
}

/*
 * Run `action` in a subtransaction and in the caller's memory context. An error
 * becomes the warning "could not <what>" and a false result; only a cancel,
 * statement_timeout or a conflict with recovery still ends the statement.
 */
bool
attempt(void (*action) (void *), void *argument, const char *what)
{
	return attempt_or_warn(action, argument, what, false);
}

/* The same, for an action that waits for the worker, with no query or snapshot open. */
bool
attempt_with_waits(void (*action) (void *), void *argument, const char *what)
{
	return attempt_or_warn(action, argument, what, true);
}

/* As attempt(), but all that the action did is undone, and its error is the caller's to tell. */
ErrorData *
attempt_and_undo(void (*action) (void *), void *argument)
{
	return run_attempt(action, argument, false, RollbackAndReleaseCurrentSubTransaction);
}
