/*
 * launch.c
 *		Making sure that the cluster has exactly one supervisor.
 *
 * A library that is not preloaded has no shared memory, so two bytes of a file
 * serve as locks. The kernel releases them when their holder dies.
 */
#include "postgres.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "catalog/pg_authid.h"
#include "common/string.h"
#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "storage/fd.h"
#include "utils/acl.h"

#include "lantern.h"

#define SUPERVISING	0			/* held by the supervisor */
#define LAUNCHING	1			/* held by the backend that is starting one */

static struct flock
byte_lock(int byte)
{
	struct flock lock = {.l_type = F_WRLCK,.l_whence = SEEK_SET,.l_start = byte,.l_len = 1};

	return lock;
}

static bool
take_lock(int file, int byte)
{
	struct flock lock = byte_lock(byte);

	return fcntl(file, F_SETLK, &lock) == 0;
}

static bool
is_supervised(int file)
{
	struct flock lock = byte_lock(SUPERVISING);

	return fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static int
opened_lock_file(int file)
{
	if (file < 0)
		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not open file \"%s\": %m", LOCK_FILE)));
	return file;
}

/* For the supervisor, which keeps the file open for the rest of its life. */
bool
claim_supervision(struct stat *identity)
{
	int			file = opened_lock_file(BasicOpenFile(LOCK_FILE, O_RDWR | O_CREAT));

	return take_lock(file, SUPERVISING) && fstat(file, identity) == 0;
}

/* The library may have been loaded by its path, from outside dynamic_library_path. */
static const char *
library_name(void)
{
	Dl_info		library;

	if (dladdr(&lantern_python, &library) && strlen(library.dli_fname) < BGW_MAXLEN)
		return library.dli_fname;
	return "lantern";
}

/* It is never restarted by the postmaster: the next backend that needs it does that. */
static BackgroundWorker
supervisor_description(void)
{
	BackgroundWorker description = {
		.bgw_name = "lantern supervisor",
		.bgw_type = "lantern supervisor",
		.bgw_flags = BGWORKER_SHMEM_ACCESS,
		.bgw_start_time = BgWorkerStart_ConsistentState,
		.bgw_restart_time = BGW_NEVER_RESTART,
		.bgw_function_name = "lantern_supervise",
	};

	strlcpy(description.bgw_library_name, library_name(), sizeof(description.bgw_library_name));
	return description;
}

void
register_supervisor(void)
{
	BackgroundWorker description = supervisor_description();

	RegisterBackgroundWorker(&description);
}

static void
launch_supervisor(int file, TimestampTz deadline)
{
	BackgroundWorker description = supervisor_description();
	BackgroundWorkerHandle *handle;
	pid_t		pid;

	if (!RegisterDynamicBackgroundWorker(&description, &handle))
		ereport(ERROR,
				(errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
				 errmsg("no background worker slot is free for the Lantern worker"),
				 errhint("Raise max_worker_processes by one.")));

	while (GetBackgroundWorkerPid(handle, &pid) != BGWH_STOPPED && !is_supervised(file))
		pause_before(deadline);
	if (!is_supervised(file))
		ereport(ERROR,
				(errcode(ERRCODE_CONNECTION_FAILURE),
				 errmsg("the Lantern supervisor could not start"),
				 errhint("The server log says why.")));
}

/* The same roles that may see lantern.python. */
static bool
may_see_paths(void)
{
	return has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_SETTINGS);
}

/* While the supervisor waits to try again, there is no point in waiting with it. */
static void
report_start_failure(void)
{
	FILE	   *file = AllocateFile(FAILURE_FILE, "r");
	char	   *reason;

	if (file == NULL)
		return;
	reason = pg_get_line(file, NULL);
	FreeFile(file);

	ereport(ERROR,
			(errcode(ERRCODE_CONNECTION_FAILURE),
			 errmsg("the Lantern worker could not start"),
			 reason && may_see_paths() ? errdetail_internal("%s", reason) : 0,
			 errhint(START_FAILURE_HINT)));
}

/* Called when nothing listens on the socket. */
void
require_supervisor(TimestampTz deadline)
{
	int			file = opened_lock_file(OpenTransientFile(LOCK_FILE, O_RDWR | O_CREAT));
	bool		launching = take_lock(file, LAUNCHING);

	/* The wait may leave the subtransaction, whose end would otherwise close the file. */
	PG_TRY();
	{
		if (is_supervised(file))
			report_start_failure();
		else if (launching)
			launch_supervisor(file, deadline);
	}
	PG_FINALLY();
	{
		CloseTransientFile(file);
	}
	PG_END_TRY();
}
