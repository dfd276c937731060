/*
 * supervisor.c
 *		The background worker that keeps the Python worker running.
 *
 * Python runs in a child, because the postmaster answers the death of a
 * background worker by restarting the cluster. The supervisor owns the listening
 * socket, so that backends simply queue while the worker restarts.
 */
#include "postgres.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/string.h"
#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "lantern.h"

#define START_TIMEOUT_MS	60000
#define HEALTHY_LIFE_MS		10000
#define FILE_CHECK_MS		500

PGDLLEXPORT void lantern_supervise(Datum unused);

/* One life of the Python process. */
typedef struct Life
{
	char	   *settings;		/* those that it was started with */
	TimestampTz born;
	bool		ready;			/* it has written the zero byte that says so */
	StringInfoData output;		/* what it wrote and we have not logged */
	int			status;
} Life;

static int	listener = -1;
static pid_t child = 0;
static struct stat our_lock;
static struct stat our_socket;

static bool
is_still(const char *path, const struct stat *ours)
{
	struct stat found;

	return stat(path, &found) == 0 && found.st_dev == ours->st_dev && found.st_ino == ours->st_ino;
}

static void
stop_listening(void)
{
	if (listener >= 0 && is_still(SOCKET_FILE, &our_socket))
		unlink(SOCKET_FILE);
	if (listener >= 0)
		close(listener);
	listener = -1;
}

static void
start_listening(void)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX,.sun_path = SOCKET_FILE};

	if (listener >= 0)
		return;
	unlink(SOCKET_FILE);
	listener = socket(AF_UNIX, SOCK_STREAM, 0);
	if (listener < 0 ||
		bind(listener, (struct sockaddr *) &address, sizeof(address)) < 0 ||
		chmod(SOCKET_FILE, S_IRUSR | S_IWUSR) < 0 ||
		stat(SOCKET_FILE, &our_socket) < 0 ||
		listen(listener, SOMAXCONN) < 0)
		ereport(ERROR,
				(errcode_for_socket_access(),
				 errmsg("could not listen on \"%s\": %m", SOCKET_FILE)));
}

static void
clean_up(int code, Datum unused)
{
	if (child > 0)
		end_child(child);
	stop_listening();
	unlink(FAILURE_FILE);
}

/* Someone may clean out their folder. The next backend then starts a supervisor afresh. */
static void
exit_if_files_are_gone(void)
{
	if (is_still(LOCK_FILE, &our_lock) && (listener < 0 || is_still(SOCKET_FILE, &our_socket)))
		return;
	ereport(LOG,
			(errmsg("the Lantern supervisor is stopping because its socket or lock file was removed"),
			 errdetail("The next narration starts it again.")));
	proc_exit(0);
}

/* Wait for the channel, a signal or the time; returns true for the channel. */
static bool
wait_for(int channel, long timeout, bool *reloaded)
{
	int			wanted = WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | WL_TIMEOUT |
		(channel >= 0 ? WL_SOCKET_READABLE : 0);
	int			events = WaitLatchOrSocket(MyLatch, wanted, channel, timeout, PG_WAIT_EXTENSION);

	ResetLatch(MyLatch);
	if (ShutdownRequestPending)
		proc_exit(0);
	exit_if_files_are_gone();
	*reloaded = ConfigReloadPending;
	if (*reloaded)
	{
		ConfigReloadPending = false;
		ProcessConfigFile(PGC_SIGHUP);
	}
	return events & WL_SOCKET_READABLE;
}

static char *
worker_settings(void)
{
	return psprintf("%s %s", lantern_device(), lantern_python);
}

static long
age(const Life *life)
{
	return TimestampDifferenceMilliseconds(life->born, GetCurrentTimestamp());
}

/* What a starting worker writes is kept as the reason, should it fail. False at its end. */
static bool
read_output(Life *life, int channel)
{
	char		chunk[4096];
	ssize_t		length = read(channel, chunk, sizeof(chunk));

	if (length <= 0)
		return length < 0 && errno == EINTR;
	if (life->output.len > sizeof(chunk))
		resetStringInfo(&life->output);
	for (int i = 0; i < length; i++)
	{
		if (chunk[i] != '\0')
			appendStringInfoChar(&life->output, IS_HIGHBIT_SET(chunk[i]) ? '?' : chunk[i]);
		else if (!life->ready)
		{
			life->ready = true;
			unlink(FAILURE_FILE);
		}
	}
	if (life->ready && pg_strip_crlf(life->output.data) > 0)
		ereport(LOG, (errmsg("Lantern worker: %s", life->output.data)));
	if (life->ready)
		resetStringInfo(&life->output);
	return true;
}

/* Run the worker until it ends, which returns true, or until its settings change. */
static bool
live(Life *life)
{
	int			channel;
	bool		alive = true;
	bool		reconfigured = false;

	life->settings = worker_settings();
	life->born = GetCurrentTimestamp();
	initStringInfo(&life->output);
	start_listening();
	child = start_child(listener, &channel);

	while (alive && !reconfigured && (life->ready || age(life) < START_TIMEOUT_MS))
	{
		bool		reloaded;

		if (wait_for(channel, FILE_CHECK_MS, &reloaded))
			alive = read_output(life, channel);
		reconfigured = reloaded && strcmp(life->settings, worker_settings()) != 0;
	}

	life->status = end_child(child);
	child = 0;
	close(channel);
	return !reconfigured;
}

/* The last line that it wrote, which for Python is the exception; else its status. */
static const char *
cause_of_death(Life *life)
{
	char	   *newline;

	if (pg_strip_crlf(life->output.data) == 0)
		return wait_result_to_str(life->status);
	newline = strrchr(life->output.data, '\n');
	return newline ? newline + 1 : life->output.data;
}

/* Being killed while starting says nothing about the installation. */
static bool
failed_to_start(const Life *life)
{
	bool		killed = WIFSIGNALED(life->status) &&
		(WTERMSIG(life->status) == SIGKILL || WTERMSIG(life->status) == SIGTERM);

	return !life->ready && (!killed || age(life) >= START_TIMEOUT_MS);
}

/* Backends find the file when they find no socket, and give up at once. */
static void
publish_failure(const char *cause)
{
	FILE	   *file = fopen(FAILURE_FILE, "w");

	if (file)
	{
		fputs(cause, file);
		fclose(file);
	}
	stop_listening();
}

/* A run of like deaths is logged once. */
static void
log_death(const char *cause, bool at_start, int deaths)
{
	static char logged[1024];

	if (deaths > 1 && strncmp(cause, logged, sizeof(logged) - 1) == 0)
		return;
	strlcpy(logged, cause, sizeof(logged));
	ereport(LOG,
			(at_start ? errmsg("the Lantern worker could not start") :
			 errmsg("the Lantern worker ended and is being restarted"),
			 errdetail_internal("%s", cause),
			 at_start ? errhint(START_FAILURE_HINT) : 0));
}

/* The first restart is immediate. Backends wait out the others, unless it cannot start. */
static long
restart_delay(int deaths, bool at_start)
{
	int			doublings = Min(deaths - 1, 10);

	if (at_start)
		return Min(1000L << doublings, 60000);
	return deaths == 1 ? 0 : Min(10L << doublings, 500);
}

/* Returns the number of deaths in quick succession; a reload starts afresh. */
static int
recover(Life *life, int deaths)
{
	const char *cause = cause_of_death(life);
	bool		at_start = failed_to_start(life);
	bool		reloaded = false;

	deaths = life->ready && age(life) >= HEALTHY_LIFE_MS ? 1 : deaths + 1;
	log_death(cause, at_start, deaths);
	if (at_start)
		publish_failure(cause);
	wait_for(PGINVALID_SOCKET, restart_delay(deaths, at_start), &reloaded);
	return reloaded ? 0 : deaths;
}

void
lantern_supervise(Datum unused)
{
	MemoryContext context = AllocSetContextCreate(TopMemoryContext, "Lantern supervisor",
												  ALLOCSET_SMALL_SIZES);
	int			deaths = 0;

	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	pqsignal(SIGTERM, SignalHandlerForShutdownRequest);
	BackgroundWorkerUnblockSignals();

	if (!claim_supervision(&our_lock))
		proc_exit(0);
	unlink(FAILURE_FILE);
	on_proc_exit(clean_up, (Datum) 0);

	MemoryContextSwitchTo(context);
	for (;;)
	{
		Life		life = {0};

		deaths = live(&life) ? recover(&life, deaths) : 0;
		MemoryContextReset(context);
	}
}
