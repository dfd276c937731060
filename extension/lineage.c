/*
 * lineage.c
 *		Which node made each value, and what the query calls it.
 *
 * EXPLAIN prints a value as the expression that made it. That makes two
 * subqueries' count(*) look alike, gives a UNION's column the name of its first
 * branch, and spells a value that an outer join has nulled as its formula. Such
 * a value is printed by its name instead, and the facts say where it comes from.
 *
 * expansion.c walks the plan, and calls this file for each node and Var.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/pg_prng.h"
#include "nodes/makefuncs.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "lantern.h"

/* The alias of the values that the query gives no name. */
#define NO_ALIAS "*"

/* A column of a subquery or a WITH query, or a value that has no name. */
typedef struct Label
{
	Index		entry;			/* in the range table; 0 for a value with no name */
	AttrNumber	attribute;
	Source		source;
	const char *alias;			/* NULL if a node scans the entry, so that EXPLAIN has one */
	const char *name;
	Index		printed_as;		/* the entry that was added for it, if any */
} Label;

typedef struct RenamedVar
{
	Var		   *var;
	Var			original;
} RenamedVar;

typedef struct Part
{
	Plan	   *top;
	Index		entry;
} Part;

void
start_lineage(Lineage *lineage, PlannedStmt *plan)
{
	*lineage = (Lineage)
	{
		.plan = plan,.entries = list_length(plan->rtable)
	};
	snprintf(lineage->token, sizeof(lineage->token), "lantern_%08x_",
			 pg_prng_uint32(&pg_global_prng_state));
}

static RangeTblEntry *
named_by(Lineage *lineage, Index entry, AttrNumber attribute)
{
	RangeTblEntry *named = entry >= 1 && entry <= lineage->entries ?
		rt_fetch(entry, lineage->plan->rtable) : NULL;

	return named && attribute >= 1 && attribute <= list_length(named->eref->colnames) ? named : NULL;
}

/* EXPLAIN numbers the aliases of what it scans, but knows nothing of this one. */
static const char *
unique_alias(Lineage *lineage, Index entry)
{
	const char *alias = rt_fetch(entry, lineage->plan->rtable)->eref->aliasname;
	int			namesakes = 0;

	for (Index other = 1; other <= lineage->entries; other++)
	{
		RangeTblEntry *rival = rt_fetch(other, lineage->plan->rtable);

		if (other != entry && strcmp(rival->eref->aliasname, alias) == 0 &&
			(rival->rtekind != RTE_SUBQUERY || other < entry))
			namesakes++;
	}
	return namesakes ? psprintf("%s#%d", alias, namesakes + 1) : alias;
}

static Label *
label_of(Lineage *lineage, Index entry, AttrNumber attribute, Source source, bool is_scanned)
{
	Label	   *label;
	ListCell   *cell;

	if (lineage->by_entry == NULL)
		lineage->by_entry = palloc0((lineage->entries + 1) * sizeof(List *));
	foreach(cell, lineage->by_entry[entry])
	{
		label = lfirst(cell);
		if (entry ? label->attribute == attribute && is_scanned == (label->alias == NULL) :
			label->source.node == source.node && label->source.column == source.column)
			return label;
	}

	label = palloc0(sizeof(Label));
	label->entry = entry;
	label->attribute = attribute;
	label->source = source;
	label->alias = is_scanned ? NULL : entry ? unique_alias(lineage, entry) : NO_ALIAS;
	label->name = entry ?
		strVal(list_nth(rt_fetch(entry, lineage->plan->rtable)->eref->colnames, attribute - 1)) :
		psprintf("value%d", list_length(lineage->labels) + 1);
	lineage->by_entry[entry] = lappend(lineage->by_entry[entry], label);
	lineage->labels = lappend(lineage->labels, label);
	return label;
}

/*
 * Point the Var at a new range table entry that nothing scans. EXPLAIN prints no
 * alias for such an entry, so its column is a token that spell_labels() replaces.
 */
static void
print_as(Lineage *lineage, Var *var, Label *label)
{
	RenamedVar *renamed = palloc(sizeof(RenamedVar));

	if (label->printed_as == 0)
	{
		RangeTblEntry *entry = makeNode(RangeTblEntry);
		char	   *token = psprintf("%s%d", lineage->token, list_length(lineage->printed));

		entry->rtekind = RTE_VALUES;
		entry->eref = makeAlias(NO_ALIAS, list_make1(makeString(token)));
		if (lineage->printed == NIL)
			lineage->plan->rtable = list_copy(lineage->plan->rtable);
		lineage->plan->rtable = lappend(lineage->plan->rtable, entry);
		label->printed_as = list_length(lineage->plan->rtable);
		lineage->printed = lappend(lineage->printed, label);
	}
	renamed->var = var;
	renamed->original = *var;
	lineage->renamed = lappend(lineage->renamed, renamed);
	var->varno = label->printed_as;
	var->varattno = 1;
}

static void
note_part(Lineage *lineage, Plan *top, Index entry)
{
	Part	   *part = lineage->parts ? llast(lineage->parts) : NULL;

	if (top == NULL || (part && part->top == top && part->entry == entry))
		return;
	part = palloc(sizeof(Part));
	part->top = top;
	part->entry = entry;
	lineage->parts = lappend(lineage->parts, part);
}

/*
 * `var` refers to a column of the node `input`. Returns whether it is now
 * printed by name; `is_long` asks for that wherever the query has a name.
 */
bool
name_value(Lineage *lineage, Var *var, Plan *input, Source source, bool is_long)
{
	RangeTblEntry *named = named_by(lineage, var->varnosyn, var->varattnosyn);
	bool		is_subquery = named && named->rtekind == RTE_SUBQUERY;

	/* The planner has removed the Subquery Scan that stood between the two. */
	if (is_subquery && source.known_as != var->varnosyn)
		note_part(lineage, input, var->varnosyn);

	/* The deparser needs a record's expression to name its fields. */
	if (var->vartype == RECORDOID)
		return false;
	if (named && (is_long || (is_subquery && source.is_made)))
		print_as(lineage, var, label_of(lineage, var->varnosyn, var->varattnosyn, source, false));
	else if (source.is_made && source.is_padded)
		print_as(lineage, var, label_of(lineage, 0, 0, source, false));
	else
		return false;
	return true;
}

/* `var` is a column of what a node scans, a subquery or a WITH query. */
void
note_scanned_value(Lineage *lineage, Var *var, Plan *subquery, Source source)
{
	if (named_by(lineage, var->varno, var->varattno))
		label_of(lineage, var->varno, var->varattno, source, true);
	note_part(lineage, subquery, var->varno);
}

static bool
is_join(Plan *node)
{
	return IsA(node, NestLoop) || IsA(node, MergeJoin) || IsA(node, HashJoin);
}

/* May the node put NULLs in place of a row of this side, OUTER_VAR or INNER_VAR? */
bool
pads(Plan *node, int side)
{
	JoinType	type = is_join(node) ? ((Join *) node)->jointype : JOIN_INNER;

	return type == JOIN_FULL || type == (side == INNER_VAR ? JOIN_LEFT : JOIN_RIGHT);
}

/* Do its columns hold the values of several queries? A table's partitions are one. */
bool
combines_queries(PlannedStmt *plan, Plan *node)
{
	Bitmapset  *parents;
	int			parent = -1;

	if (!IsA(node, Append) && !IsA(node, MergeAppend))
		return IsA(node, SetOp) || IsA(node, RecursiveUnion);
	parents = IsA(node, Append) ? ((Append *) node)->apprelids : ((MergeAppend *) node)->apprelids;
	while ((parent = bms_next_member(parents, parent)) >= 0)
		if (rt_fetch(parent, plan->rtable)->rtekind == RTE_SUBQUERY)
			return true;
	return bms_is_empty(parents);
}

/* Puts each label's name in place of its token, in the JSON that starts at `start`. */
void
spell_labels(Lineage *lineage, StringInfo out, int start)
{
	StringInfoData name;
	char	   *rest;
	char	   *token;

	if (lineage->printed == NIL)
		return;
	rest = pstrdup(out->data + start);
	out->len = start;
	initStringInfo(&name);
	while ((token = strstr(rest, lineage->token)) != NULL)
	{
		Label	   *label;

		appendBinaryStringInfo(out, rest, token - rest);
		label = list_nth(lineage->printed, strtol(token + strlen(lineage->token), &rest, 10));
		resetStringInfo(&name);
		escape_json(&name, quote_qualified_identifier(label->alias, label->name));
		appendBinaryStringInfo(out, name.data + 1, name.len - 2);
	}
	appendStringInfoString(out, rest);
}

/* The plan's nodes may belong to the plan cache, so this must follow even an error. */
void
end_lineage(Lineage *lineage)
{
	ListCell   *cell;

	foreach(cell, lineage->renamed)
	{
		RenamedVar *renamed = lfirst(cell);

		*renamed->var = renamed->original;
	}
	lineage->renamed = NIL;
}

static void
open_object(StringInfo out)
{
	appendStringInfoString(out, out->data[out->len - 1] == '[' ? "{" : ",{");
}

static const char *
alias_of(FactPrinter *printer, Index entry)
{
	const char *scanned = list_nth(printer->es->rtable_names, entry - 1);

	return scanned ? scanned : unique_alias(printer->lineage, entry);
}

/* For the top node. Nodes are known by their facts' "id". */
void
append_lineage_facts(FactPrinter *printer)
{
	Lineage    *lineage = printer->lineage;
	ListCell   *cell;

	if (lineage->labels == NIL && lineage->parts == NIL)
		return;
	fact_key(printer, "origins");
	appendStringInfoChar(printer->out, '[');
	foreach(cell, lineage->labels)
	{
		Label	   *label = lfirst(cell);

		if (label->source.node == NULL)
			continue;
		open_object(printer->out);
		fact_text(printer, "alias",
				  quote_identifier(label->alias ? label->alias : alias_of(printer, label->entry)));
		fact_text(printer, "name", quote_identifier(label->name));
		appendStringInfo(printer->out, ",\"node\":%d,\"column\":%d}",
						 label->source.node->plan_node_id, label->source.column + 1);
	}
	appendStringInfoString(printer->out, "],\"parts\":[");
	foreach(cell, lineage->parts)
	{
		Part	   *part = lfirst(cell);

		open_object(printer->out);
		fact_text(printer, "alias", alias_of(printer, part->entry));
		appendStringInfo(printer->out, ",\"node\":%d}", part->top->plan_node_id);
	}
	appendStringInfoChar(printer->out, ']');
}
