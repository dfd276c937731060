/*
 * models.c
 *		Answers to the worker's questions about stored models.
 *
 * They are read as the caller, through views that hold only the models that the
 * caller may use. So the worker learns a model's hash, by which it finds the
 * copy that it has loaded, only after the caller's right has been checked.
 */
#include "postgres.h"

#include "lantern.h"

/* The argument is a kind of model. */
const char *
answer_models(const char *argument, int encoding)
{
	return to_worker_encoding(select_text("SELECT lantern.model_listing($1)", argument), encoding);
}

/* The argument is a hash and an offset. The answer is in hex, and empty past the end. */
const char *
answer_model_slice(const char *argument, int encoding)
{
	const char *slice = select_text("SELECT lantern.model_slice(split_part($1, ' ', 1),"
									" split_part($1, ' ', 2)::integer)", argument);

	return slice ? slice : "";
}

static void
ask_about_rows(void *argument)
{
	const char **text = argument;
	const char *answer = select_text("SELECT lantern.answer_rows($1::json)", *text);

	*text = answer ? to_worker_encoding(answer, encoding_of(&answer, 1)) : "";
}

/* After a failure, which costs the user a warning and a second opinion, the answer is empty. */
const char *
answer_rows(const char *question, int encoding)
{
	const char *text = question;

	return attempt(ask_about_rows, &text, "consult the row model") ? text : "";
}
