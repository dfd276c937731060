/*
 * child.c
 *		Starting and ending the Python process.
 *
 * Its standard streams are all one socket to the supervisor, and descriptor 3
 * is the listening socket.
 */
#include "postgres.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "lantern.h"

#define LISTENER_FD 3

static void
reset_signals(void)
{
	sigset_t	none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static void
arrange_descriptors(int channel, int listener)
{
	long		limit = Min(sysconf(_SC_OPEN_MAX), 65536);

	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		dup2(channel, stream);
	dup2(listener, LISTENER_FD);
	for (int other = LISTENER_FD + 1; other < limit; other++)
		close(other);
}

static void
become_worker(int channel, int listener)
{
	/* Out of our process group, or an immediate shutdown would make it dump core. */
	setsid();
#ifdef __linux__
	/* It also exits when the channel closes, but not if it is stuck. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
	reset_signals();
	arrange_descriptors(channel, listener);

	/* glibc would give each of the worker's threads a heap of its own. */
	setenv("MALLOC_ARENA_MAX", "2", false);
	if (chdir("/") == 0)
		execlp(lantern_python, lantern_python, "-I", "-m", "lantern.server",
			   lantern_device(), NULL);
	dprintf(STDERR_FILENO, "could not run \"%s\": %s\n", lantern_python, strerror(errno));
	_exit(127);
}

pid_t
start_child(int listener, int *channel)
{
	int			ends[2];
	pid_t		child = -1;

	fflush(NULL);
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 || (child = fork()) < 0)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				 errmsg("could not start the Lantern worker: %m")));
	if (child == 0)
		become_worker(ends[1], listener);

	close(ends[1]);
	*channel = ends[0];
	return child;
}

/* The worker keeps nothing that needs saving. Returns its wait status. */
int
end_child(pid_t child)
{
	int			status = 0;

	kill(child, SIGKILL);
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return status;
}
