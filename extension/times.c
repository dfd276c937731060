/*
 * times.c
 *		The summary times in EXPLAIN's own output.
 *
 * EXPLAIN counts the time spent in our executor hooks as Execution Time. It is
 * taken back out here, so that every output agrees with a plain EXPLAIN's.
 */
#include "postgres.h"

#include "lantern.h"

/* How a time is printed: `label`, a number, `unit`. */
typedef struct TimeLine
{
	const char *label;
	const char *unit;
} TimeLine;

static const TimeLine planning_lines[] = {
	{"\nPlanning Time: ", " ms"},
	{",\n    \"Planning Time\": ", ""},
};
static const TimeLine execution_lines[] = {
	{"\nExecution Time: ", " ms"},
	{",\n    \"Execution Time\": ", ""},
};
static const char *const serialization_labels[] = {
	"\nSerialization: time=",
	",\n    \"Serialization\": {\n      \"Time\": ",
};

/*
 * A literal in a text plan can look like such a line, but the true one comes
 * after the plan's nodes; so `*end` moves backwards, from plan to plan.
 */
static char *
find_last(char *text, int *end, const char *label)
{
	int			length = strlen(label);

	for (int start = *end - length; start >= 0; start--)
		if (text[start] == label[0] && memcmp(text + start, label, length) == 0)
		{
			*end = start;
			return text + start;
		}
	return NULL;
}

/* Lower the last such time before `*end` by `overhead`, in place, and give it as JSON. */
static char *
take_time(char *text, int *end, const TimeLine *line, double overhead, bool keep)
{
	char	   *start = find_last(text, end, line->label);
	char	   *rest;
	char	   *number;
	char	   *replacement;
	double		time;

	if (start == NULL)
		return "null";
	time = strtod(start + strlen(line->label), &rest) - overhead;
	number = psprintf("%.3f", Max(time, 0));
	if (strncmp(rest, line->unit, strlen(line->unit)) != 0)
		return "null";
	rest += strlen(line->unit);

	replacement = keep ? psprintf("%s%s%s", line->label, number, line->unit) : "";
	if (strlen(replacement) > rest - start)
		return "null";
	memmove(start + strlen(replacement), rest, strlen(rest) + 1);
	memcpy(start, replacement, strlen(replacement));
	return number;
}

/* Under SERIALIZE, its line is the last thing before the execution time at `end`. */
static char *
serialization_time(char *text, int end, const NarrateOptions *options)
{
	const char *label = serialization_labels[options->json];
	char	   *start = options->serialize && options->timing ? find_last(text, &end, label) : NULL;

	return start ? psprintf("%.3f", strtod(start + strlen(label), NULL)) : "null";
}

/*
 * Corrects `explained` in place, dropping the times if the user turned SUMMARY
 * off, and returns a JSON array for each plan: the times of planning, execution
 * and serialization.
 */
char *
take_times(char *explained, Capture *capture)
{
	const NarrateOptions *options = capture->options;
	int			end = strlen(explained);
	char	   *pairs = "";

	if (!options->analyze && !options->summary)
		return pairs;

	for (int i = list_length(capture->plans) - 1; i >= 0; i--)
	{
		CapturedPlan *plan = list_nth(capture->plans, i);
		char	   *execution = !options->analyze ? "null" :
			take_time(explained, &end, &execution_lines[options->json], plan->overhead,
					  options->summary);
		char	   *serialization = serialization_time(explained, end, options);
		char	   *planning =
			take_time(explained, &end, &planning_lines[options->json], 0, options->summary);

		pairs = psprintf("[%s,%s,%s]%s%s", planning, execution, serialization,
						 pairs[0] ? "," : "", pairs);
	}
	return pairs;
}
