/*
 * models.c
 *		Stored models: the worker's questions about them, and their end by TRUNCATE.
 *
 * They are listed as the caller, through a view that holds only the models that
 * the caller may use. So the worker learns a model's hash, by which it finds the
 * copy that it has loaded, only after the caller's right has been checked.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "lantern.h"

static object_access_hook_type next_access_hook;

/* The tables of the TRUNCATE in hand, as the elements of an array literal. */
static StringInfo truncated = NULL;

/* As select_text(), with the rights of the store's owner. Aborting restores the user. */
static char *
select_as_owner(const char *sql, const char *argument)
{
	HeapTuple	store = SearchSysCache1(RELOID, ObjectIdGetDatum(extension_relation("model_store")));
	Oid			caller;
	int			context;
	char	   *result;

	if (!HeapTupleIsValid(store))
		return NULL;
	GetUserIdAndSecContext(&caller, &context);
	SetUserIdAndSecContext(((Form_pg_class) GETSTRUCT(store))->relowner,
						   context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
	ReleaseSysCache(store);
	result = select_text(sql, argument);
	SetUserIdAndSecContext(caller, context);
	return result;
}

/* The argument is a kind of model. */
const char *
answer_models(const char *argument, int encoding)
{
	return to_worker_encoding(select_text("SELECT lantern.model_listing($1)", argument), encoding);
}

/*
 * The argument is a hash and an offset. The answer is in hex, and empty past the
 * end. It is the one answer that the caller could not read: no service returns it.
 */
const char *
answer_model_slice(const char *argument, int encoding)
{
	const char *slice = NULL;

	if (select_text("SELECT true FROM lantern.models WHERE hash = split_part($1, ' ', 1)", argument))
		slice = select_as_owner("SELECT lantern.model_slice(split_part($1, ' ', 1),"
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

/* A parallel pg_restore truncates each new table, perhaps after it has restored the model. */
static bool
may_have_had_rows(Oid object)
{
	Relation	table = try_relation_open(object, AccessShareLock);
	bool		is_new;

	if (table == NULL)
		return false;
	is_new = table->rd_rel->relkind == RELKIND_RELATION && table->rd_rel->reltuples < 0 &&
		RelationGetNumberOfBlocks(table) == 0;
	relation_close(table, AccessShareLock);
	return !is_new;
}

/* This sees partitions and the tables that CASCADE reaches as well. */
static void
access_hook(ObjectAccessType access, Oid catalog, Oid object, int part, void *argument)
{
	if (next_access_hook)
		next_access_hook(access, catalog, object, part, argument);
	if (access == OAT_TRUNCATE && truncated &&
		get_rel_persistence(object) != RELPERSISTENCE_TEMP && may_have_had_rows(object))
		appendStringInfo(truncated, "%s%u", truncated->len ? "," : "", object);
}

static void
drop_models_of(void *tables)
{
	select_as_owner("SELECT lantern.drop_models_of(string_to_array($1, ',')::oid[])", tables);
}

/* A model holds some of its table's values, and no event trigger hears of a TRUNCATE. */
void
truncate_with_models(void (*run) (void *), void *argument)
{
	StringInfo	outer = truncated;
	StringInfo	tables = makeStringInfo();

	/* Version 0.1.0 of the extension lacks this table, and drop_models_of() with it. */
	truncated = OidIsValid(extension_relation("model_pending")) ? tables : NULL;
	PG_TRY();
	{
		run(argument);
	}
	PG_FINALLY();
	{
		truncated = outer;
	}
	PG_END_TRY();

	if (tables->len > 0)
		attempt(drop_models_of, tables->data, "drop the models of the emptied tables");
}

void
install_truncate_hook(void)
{
	next_access_hook = object_access_hook;
	object_access_hook = access_hook;
}
