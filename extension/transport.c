/*
 * transport.c
 *		This backend's socket to the worker, and the framing of messages.
 *
 * Every wait has a deadline and can be cancelled; both are errors.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/wait_event.h"

#include "lantern.h"

#define MAX_MESSAGE_BYTES ((size_t) MAX_MESSAGE_MB * 1024 * 1024)
#define POLL_INTERVAL_MS 5

static int	worker = -1;

/* Kept with the socket: making one for each wait would double the system calls. */
static WaitEventSet *wait_set = NULL;
static int	socket_event;

static long
time_left(TimestampTz deadline)
{
	long		left = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), deadline);

	check_for_interrupts_in_wait();
	if (left <= 0)
		ereport(ERROR,
				(errcode(ERRCODE_CONNECTION_FAILURE),
				 errmsg("the Lantern worker did not answer within %d ms", lantern_timeout),
				 errhint("Raise lantern.timeout, or look for the cause in the server log.")));
	return left;
}

void
pause_before(TimestampTz deadline)
{
	long		left = time_left(deadline);

	WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
			  Min(left, POLL_INTERVAL_MS), PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
}

static void
wait_for_socket(uint32 readiness, TimestampTz deadline)
{
	WaitEvent	event = {0};

	ModifyWaitEvent(wait_set, socket_event, readiness, NULL);
	WaitEventSetWait(wait_set, time_left(deadline), &event, 1, PG_WAIT_EXTENSION);
	if (event.events & WL_LATCH_SET)
		ResetLatch(MyLatch);
	check_for_interrupts_in_wait();
}

void
disconnect_from_worker(void)
{
	if (wait_set)
		FreeWaitEventSet(wait_set);
	if (worker >= 0)
	{
		close(worker);
		ReleaseExternalFD();
	}
	wait_set = NULL;
	worker = -1;
}

static bool
try_to_connect(void)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX,.sun_path = SOCKET_FILE};

	worker = socket(AF_UNIX, SOCK_STREAM, 0);
	if (worker >= 0)
		ReserveExternalFD();
	if (worker < 0 || !pg_set_noblock(worker) || fcntl(worker, F_SETFD, FD_CLOEXEC) < 0)
		ereport(ERROR,
				(errcode_for_socket_access(),
				 errmsg("could not create a socket for the Lantern worker: %m")));

	if (connect(worker, (struct sockaddr *) &address, sizeof(address)) == 0)
		return true;
	disconnect_from_worker();
	return false;
}

void
connect_to_worker(TimestampTz deadline)
{
	if (worker >= 0)
		return;
	while (!try_to_connect())
	{
		require_supervisor(deadline);
		pause_before(deadline);
	}

	wait_set = create_session_wait_set(3);
	AddWaitEventToSet(wait_set, WL_LATCH_SET, PGINVALID_SOCKET, MyLatch, NULL);
	AddWaitEventToSet(wait_set, WL_EXIT_ON_PM_DEATH, PGINVALID_SOCKET, NULL, NULL);
	socket_event = AddWaitEventToSet(wait_set, WL_SOCKET_READABLE, worker, NULL, NULL);
}

static bool
should_retry(void)
{
	return errno == EAGAIN || errno == EWOULDBLOCK || errno == EINTR;
}

void
check_message_size(double bytes)
{
	if (bytes > MAX_MESSAGE_BYTES)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("the text is larger than Lantern's limit of %d MB", MAX_MESSAGE_MB)));
}

static bool
send_pieces(struct iovec *pieces, int count, TimestampTz deadline)
{
	while (count > 0)
	{
		ssize_t		sent = writev(worker, pieces, count);

		if (sent < 0 && !should_retry())
			return false;
		for (sent = Max(sent, 0); count > 0 && sent >= pieces->iov_len; pieces++, count--)
			sent -= pieces->iov_len;
		if (count > 0)
		{
			pieces->iov_base = (char *) pieces->iov_base + sent;
			pieces->iov_len -= sent;
			wait_for_socket(WL_SOCKET_WRITEABLE, deadline);
		}
	}
	return true;
}

/* Returns false if the connection broke. */
bool
send_message(const Message *message, TimestampTz deadline)
{
	struct iovec pieces[1 + lengthof(message->parts)];
	StringInfo	header = makeStringInfo();

	pq_sendbyte(header, message->kind);
	pq_sendbyte(header, message->count);
	for (int i = 0; i < message->count; i++)
	{
		pieces[i + 1].iov_base = (char *) message->parts[i];
		pieces[i + 1].iov_len = strlen(message->parts[i]);
		check_message_size(pieces[i + 1].iov_len);
		pq_sendint32(header, pieces[i + 1].iov_len);
	}
	pieces[0].iov_base = header->data;
	pieces[0].iov_len = header->len;
	return send_pieces(pieces, message->count + 1, deadline);
}

/* Read until `bytes` more lie past the cursor. The worker never sends ahead of its turn. */
static bool
receive(StringInfo input, size_t bytes, TimestampTz deadline)
{
	while (input->len - input->cursor < bytes)
	{
		ssize_t		received;

		enlargeStringInfo(input, Max(bytes - (input->len - input->cursor), 4000));
		wait_for_socket(WL_SOCKET_READABLE, deadline);
		received = recv(worker, input->data + input->len, input->maxlen - input->len - 1, 0);
		if (received == 0 || (received < 0 && !should_retry()))
			return false;
		input->len += Max(received, 0);
	}
	return true;
}

/* Returns false if the connection broke. */
bool
receive_message(Message *message, TimestampTz deadline)
{
	StringInfo	input = makeStringInfo();
	size_t		lengths[lengthof(message->parts)];

	if (!receive(input, 2, deadline))
		return false;
	message->kind = pq_getmsgbyte(input);
	message->count = pq_getmsgbyte(input);
	if (message->count == 0 || message->count > lengthof(message->parts) ||
		!receive(input, 4 * message->count, deadline))
		return false;

	for (int i = 0; i < message->count; i++)
		check_message_size(lengths[i] = pq_getmsgint(input, 4));
	for (int i = 0; i < message->count; i++)
	{
		const char *part;

		if (!receive(input, lengths[i], deadline))
			return false;
		part = pq_getmsgbytes(input, lengths[i]);
		pg_verify_mbstr(PG_UTF8, part, lengths[i], false);
		message->parts[i] = pnstrdup(part, lengths[i]);
	}
	return true;
}
