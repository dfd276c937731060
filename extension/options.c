/*
 * options.c
 *		Taking Lantern's options out of an EXPLAIN's list, and noting PostgreSQL's.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "parser/parse_node.h"
#include "utils/builtins.h"
#include "utils/varlena.h"

#include "lantern.h"

static bool
named(DefElem *option, const char *name)
{
	return strcmp(option->defname, name) == 0;
}

/* Where the value of one of NARRATE's companions goes; NULL for any other option. */
static bool *
companion(DefElem *option, NarrateOptions *options)
{
	if (named(option, "plan"))
		return &options->plan;
	if (named(option, "definitions"))
		return &options->definitions;
	if (named(option, "advice"))
		return &options->advice;
	if (named(option, "alternatives"))
		return &options->alternatives;
	if (named(option, "brief"))
		return &options->brief;
	return NULL;
}

static char *
spelling(DefElem *option)
{
	char	   *name = pstrdup(option->defname);

	for (char *letter = name; *letter; letter++)
		*letter = pg_ascii_toupper(*letter);
	return name;
}

static bool
read_switch(DefElem *option, ParseState *pstate, const char *choices)
{
	bool		value = true;

	if (option->arg != NULL && !parse_bool(defGetString(option), &value))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("unrecognized value for EXPLAIN option %s: \"%s\"",
						spelling(option), defGetString(option)),
				 errhint("Use %s.", choices),
				 parser_errposition(pstate, option->location)));
	return value;
}

static void
read_narrate(DefElem *option, ParseState *pstate, NarrateOptions *options)
{
	const char *wording = option->arg ? find_wording(defGetString(option)) : NULL;

	options->wording = wording ? wording : lantern_wording();
	options->narrate = wording ||
		read_switch(option, pstate, "on, off, auto, rule, neural or classic");
}

/* PostgreSQL will check these itself, and reject those that it does not know. */
static void
note_standard_options(NarrateOptions *options)
{
	bool		summary_given = false;
	ListCell   *cell;

	foreach(cell, options->passed_on)
	{
		DefElem    *option = lfirst_node(DefElem, cell);

		if (named(option, "analyze"))
			options->analyze = defGetBoolean(option);
		else if (named(option, "costs"))
			options->costs = defGetBoolean(option);
		else if (named(option, "timing"))
			options->timing = defGetBoolean(option);
		else if (named(option, "buffers"))
			options->buffers = defGetBoolean(option);
		else if (named(option, "verbose"))
			options->verbose = defGetBoolean(option);
		else if (named(option, "generic_plan"))
			options->generic = defGetBoolean(option);
		else if (named(option, "summary"))
		{
			options->summary = defGetBoolean(option);
			summary_given = true;
		}
		else if (named(option, "serialize"))
			options->serialize = option->arg == NULL ||
				(strcmp(defGetString(option), "none") != 0 && strcmp(defGetString(option), "off") != 0);
		else if (!named(option, "format"))
			options->measures_planning = true;
	}
	if (!summary_given)
		options->summary = options->analyze;
	options->measures_planning |= options->summary || options->buffers;
}

static void
require_text_or_json(DefElem *format, ParseState *pstate)
{
	const char *name = format ? defGetString(format) : "text";

	if (strcmp(name, "xml") == 0 || strcmp(name, "yaml") == 0)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("EXPLAIN option NARRATE does not support format \"%s\"", name),
				 errhint("Use FORMAT TEXT or FORMAT JSON."),
				 parser_errposition(pstate, format->location)));
}

/* PostgreSQL would refuse it too, but could not say what was meant. */
static void
refuse_misspelling(DefElem *option, ParseState *pstate)
{
	static const char *const ours[] = {"NARRATE", "DEFINITIONS", "ADVICE", "ALTERNATIVES", "BRIEF"};
	char	   *name = spelling(option);

	for (int i = 0; i < lengthof(ours); i++)
		if (varstr_levenshtein(name, strlen(name), ours[i], strlen(ours[i]), 1, 1, 1, true) == 1)
			ereport(ERROR,
					(errcode(ERRCODE_SYNTAX_ERROR),
					 errmsg("unrecognized EXPLAIN option \"%s\"", option->defname),
					 errhint("Perhaps you meant %s.", ours[i]),
					 parser_errposition(pstate, option->location)));
}

/* Returns false if this EXPLAIN is none of Lantern's business. */
bool
read_options(ExplainStmt *stmt, const char *query_string, NarrateOptions *options)
{
	ParseState	pstate = {.p_sourcetext = query_string};
	DefElem    *narrate = NULL;
	DefElem    *dependent = NULL;
	DefElem    *format = NULL;
	ListCell   *cell;

	*options = (NarrateOptions)
	{
		.wording = lantern_wording(),.advice = true,.costs = true,.timing = true
	};

	foreach(cell, stmt->options)
	{
		DefElem    *option = lfirst_node(DefElem, cell);
		bool	   *value = companion(option, options);

		if (named(option, "narrate"))
			read_narrate(narrate = option, &pstate, options);
		else if (value)
			*value = read_switch(dependent = option, &pstate, "on or off");
		else
		{
			refuse_misspelling(option, &pstate);
			options->passed_on = lappend(options->passed_on, option);
		}

		if (named(option, "format"))
			format = option;
	}

	options->json = format && strcmp(defGetString(format), "json") == 0;
	if (!narrate)
		options->narrate = options->annotate = lantern_annotate && options->json;

	if (dependent && !options->narrate)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("EXPLAIN option %s requires NARRATE", spelling(dependent)),
				 errhint("Write EXPLAIN (NARRATE, %s).", spelling(dependent)),
				 parser_errposition(&pstate, dependent->location)));
	if (!options->narrate)
		return narrate != NULL;

	require_text_or_json(format, &pstate);
	note_standard_options(options);

	/* The narrator always needs the times; take_times() removes them again. */
	if (options->analyze && !options->summary)
		options->passed_on = lappend(options->passed_on, makeDefElem("summary", NULL, -1));
	return true;
}

static const char *
json_bool(bool value)
{
	return value ? "true" : "false";
}

/* As the worker's `Options`. */
void
append_options(StringInfo out, const NarrateOptions *options)
{
	appendStringInfo(out,
					 "{\"wording\":\"%s\",\"definitions\":%s,\"advice\":%s,\"costs\":%s,"
					 "\"timing\":%s,\"buffers\":%s,\"verbose\":%s,\"annotate\":%s,\"brief\":%s}",
					 options->wording, json_bool(options->definitions),
					 json_bool(options->advice), json_bool(options->costs),
					 json_bool(options->timing), json_bool(options->buffers),
					 json_bool(options->verbose), json_bool(options->annotate),
					 json_bool(options->brief));
}
