/*
 * conversation.c
 *		One request to the worker, the questions that it asks back, and its reply.
 *
 * worker/lantern/database/backend.py describes the messages. Every failure here
 * is an SQL error; EXPLAIN turns it into a warning.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "lantern.h"

#define MESSAGE_EXPLAIN		'X'
#define MESSAGE_CALL		'C'
#define MESSAGE_ANSWER		'A'
#define MESSAGE_QUESTION	'Q'
#define MESSAGE_RESULT		'R'
#define MESSAGE_ERROR		'E'

/* One for a stale socket, and no more than a request that kills the worker deserves. */
#define MAX_SENDS 3

/* Between two signs of life from a worker that has said it has long work to do. */
#define WORKING_PATIENCE_MS 60000

typedef struct Conversation
{
	Message		request;
	Message		reply;
	int			encoding;
	TimestampTz deadline;
} Conversation;

static Conversation *in_exchange = NULL;

static const char *
answer_store(const char *argument, int encoding)
{
	return current_store()->json;
}

static const char *
answer_warning(const char *argument, int encoding)
{
	ereport(WARNING, (errmsg_internal("%s", argument)));
	return "";
}

static const char *
answer_nothing(const char *argument, int encoding)
{
	return "";
}

/*
 * What the worker may ask for. It passes on what any role sent it, so an answer
 * must hold nothing that the caller could not use. Answers are in UTF-8.
 */
static const struct
{
	const char *name;
	const char *(*answer) (const char *argument, int encoding);
	int			patience;		/* if not 0, the wait starts again, for at least so long */
}			topics[] = {
	{"store", answer_store},
	{"catalog", answer_catalog},
	{"statement", answer_statement},
	{"replan", answer_replan},
	{"parameter types", answer_parameter_types},
	{"nested", answer_nested},
	{"models", answer_models},
	{"rows", answer_rows},
	{"model slice", answer_model_slice, 1},
	{"warning", answer_warning},
	{"working", answer_nothing, WORKING_PATIENCE_MS},
	{"columns", answer_columns, WORKING_PATIENCE_MS},
};

/* The milliseconds until the request in hand times out. */
int
request_time_left(void)
{
	return in_exchange ?
		TimestampDifferenceMilliseconds(GetCurrentTimestamp(), in_exchange->deadline) : lantern_timeout;
}

/* A large model or a long text takes as long as it takes, so long as the worker keeps up. */
static void
wait_again(Conversation *talk, int patience)
{
	TimestampTz deadline = TimestampTzPlusMilliseconds(GetCurrentTimestamp(),
													   Max(patience, lantern_timeout));

	talk->deadline = Max(talk->deadline, deadline);
}

static const char *
answer(Conversation *talk)
{
	const Message *question = &talk->reply;

	for (int i = 0; i < lengthof(topics); i++)
		if (question->count == 2 && strcmp(question->parts[0], topics[i].name) == 0)
		{
			const char *argument = from_worker_encoding(question->parts[1], talk->encoding);
			const char *content = topics[i].answer(argument, talk->encoding);

			if (topics[i].patience)
				wait_again(talk, topics[i].patience);
			return content;
		}
	ereport(ERROR,
			(errcode(ERRCODE_PROTOCOL_VIOLATION),
			 errmsg("the Lantern worker asked an unknown question")));
}

/* Returns false if the connection broke. */
static bool
exchange(Conversation *talk)
{
	Message		message = talk->request;

	connect_to_worker(talk->deadline);
	while (send_message(&message, talk->deadline) && receive_message(&talk->reply, talk->deadline))
	{
		if (talk->reply.kind != MESSAGE_QUESTION)
			return true;
		message.kind = MESSAGE_ANSWER;
		message.count = 1;
		message.parts[0] = answer(talk);
	}
	return false;
}

/* Requests change nothing in the worker, so it is safe to send one again. */
static void
exchange_with_retries(Conversation *talk)
{
	for (int sends = 1; !exchange(talk); sends++)
	{
		disconnect_from_worker();
		if (sends == MAX_SENDS)
			ereport(ERROR,
					(errcode(ERRCODE_CONNECTION_FAILURE),
					 errmsg("the Lantern worker stopped before it answered"),
					 errhint("The server log says how it ended.")));
	}
}

static void
raise_worker_error(const Conversation *talk)
{
	const char *const *parts = talk->reply.parts;
	const char *state = parts[0];
	int			code;

	if (talk->reply.kind != MESSAGE_ERROR || talk->reply.count < 5 || strlen(state) != 5)
		ereport(ERROR,
				(errcode(ERRCODE_PROTOCOL_VIOLATION),
				 errmsg("the Lantern worker sent an unknown reply")));

	code = MAKE_SQLSTATE(state[0], state[1], state[2], state[3], state[4]);

	/* This part can quote the user's data, so the log does not get it by default. */
	if (parts[4][0])
		elog(DEBUG1, "%s", from_worker_encoding(parts[4], talk->encoding));
	ereport(ERROR,
			(errcode(code),
			 errmsg_internal("%s", from_worker_encoding(parts[1], talk->encoding)),
			 parts[2][0] ? errdetail_internal("%s", from_worker_encoding(parts[2], talk->encoding)) : 0,
			 parts[2][0] && !concerns_the_operator(code) ? errdetail_log("Only the client is told more.") : 0,
			 parts[3][0] ? errhint("%s", from_worker_encoding(parts[3], talk->encoding)) : 0));
}

/* What only the backend may say. No caller's text can reach into this part. */
static char *
envelope(void)
{
	const StoreContent *store = current_store();
	bool		in_pgadmin = strncmp(application_name, "pgAdmin", strlen("pgAdmin")) == 0;

	return psprintf("{\"version\":\"" LANTERN_VERSION "\",\"store\":\"%s\",\"models\":%s,\"settings\":"
					"{\"wording\":\"%s\",\"width\":%d,\"timeout\":%d,\"device\":\"%s\",\"grid\":%s},"
					"\"replans\":true}",
					store->hash, store->models, lantern_wording(), lantern_width, lantern_timeout,
					lantern_device(), in_pgadmin ? "true" : "false");
}

/* The statement holds the plan or document that was sent. A cancel is logged as anywhere else. */
static void
keep_statement_from_log(void *unused)
{
	if (geterrcode() == ERRCODE_QUERY_CANCELED)
		return;
	errhidestmt(true);
	errhidecontext(true);
}

/* Answering a question can run a user's function, such as a domain's check. */
static void
require_free_socket(void)
{
	if (in_exchange)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot call the Lantern worker while it waits for this session")));
}

static char *
converse(char kind, const char *first, const char *second)
{
	Conversation talk = {{kind, 3, {envelope(), first, second}}};
	ErrorContextCallback discretion = {error_context_stack, keep_statement_from_log};

	require_free_socket();
	error_context_stack = &discretion;
	talk.deadline = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), lantern_timeout);
	talk.encoding = encoding_of(talk.request.parts, talk.request.count);
	for (int i = 0; i < talk.request.count; i++)
		talk.request.parts[i] = to_worker_encoding(talk.request.parts[i], talk.encoding);

	PG_TRY();
	{
		in_exchange = &talk;
		exchange_with_retries(&talk);
		in_exchange = NULL;
	}
	PG_CATCH();
	{
		in_exchange = NULL;
		/* Or the next request would read the late reply to this one. */
		disconnect_from_worker();
		PG_RE_THROW();
	}
	PG_END_TRY();

	if (talk.reply.kind != MESSAGE_RESULT || talk.reply.count != 1)
		raise_worker_error(&talk);
	error_context_stack = discretion.previous;
	return from_worker_encoding(talk.reply.parts[0], talk.encoding);
}

char *
request_narration(const char *request, const char *explained)
{
	return converse(MESSAGE_EXPLAIN, request, explained);
}

char *
call_service(const char *service, const char *request)
{
	return converse(MESSAGE_CALL, service, request);
}

PG_FUNCTION_INFO_V1(lantern_call_worker);

Datum
lantern_call_worker(PG_FUNCTION_ARGS)
{
	char	   *service = text_to_cstring(PG_GETARG_TEXT_PP(0));
	char	   *request = text_to_cstring(PG_GETARG_TEXT_PP(1));

	PG_RETURN_TEXT_P(cstring_to_text(call_service(service, request)));
}
