/*
 * store.c
 *		This backend's copy of the database's changes to the POEM store, and of
 *		which kinds of model it has.
 *
 * The copy is dropped by a relcache invalidation of the view that it was read
 * from. That follows transactions: an editor sees its uncommitted edits, a
 * rollback undoes them, and standbys hear of them too.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "commands/extension.h"
#include "commands/trigger.h"
#include "common/cryptohash.h"
#include "common/sha2.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"

#include "lantern.h"

#define NO_CHANGES "[]"

static StoreContent store;
static Oid	store_view = InvalidOid;
static uint64 invalidations = 1;
static uint64 invalidations_at_read = 0;

/* While there is no view, any change of a relation may be CREATE EXTENSION. */
static void
relation_changed(Datum unused, Oid relation)
{
	if (!OidIsValid(relation) || !OidIsValid(store_view) || relation == store_view)
		invalidations++;
}

/* Anyone may be able to make a relation of this name; only the extension's own counts. */
Oid
extension_relation(const char *name)
{
	Oid			extension = get_extension_oid("lantern", true);
	Oid			relation;

	if (!OidIsValid(extension))
		return InvalidOid;
	relation = get_relname_relid(name, get_namespace_oid("lantern", true));
	return getExtensionOfObject(RelationRelationId, relation) == extension ? relation : InvalidOid;
}

static void
write_hash(const char *content, char *hex)
{
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);
	uint8		digest[PG_SHA256_DIGEST_LENGTH];

	if (pg_cryptohash_init(hash) < 0 ||
		pg_cryptohash_update(hash, (const uint8 *) content, strlen(content)) < 0 ||
		pg_cryptohash_final(hash, digest, sizeof(digest)) < 0)
		elog(ERROR, "could not hash the store: %s", pg_cryptohash_error(hash));
	pg_cryptohash_free(hash);
	hex[hex_encode((const char *) digest, sizeof(digest), hex)] = '\0';
}

static void
read_store(void)
{
	StoreContent fresh = {NULL, ""};
	const char *changes = NULL;
	const char *models = "{}";

	store_view = InvalidOid;
	store_view = extension_relation("poem_changes");
	if (OidIsValid(store_view))
	{
		changes = select_text("SELECT changes FROM lantern.poem_changes", NULL);
		models = select_text("SELECT kinds FROM lantern.model_kinds", NULL);
	}

	changes = changes ? to_worker_encoding(changes, encoding_of(&changes, 1)) : NO_CHANGES;
	if (strcmp(changes, NO_CHANGES) != 0)
		write_hash(changes, fresh.hash);
	fresh.json = MemoryContextStrdup(TopMemoryContext, changes);
	fresh.models = MemoryContextStrdup(TopMemoryContext, models);

	if (store.json)
	{
		pfree(store.json);
		pfree(store.models);
	}
	store = fresh;
}

const StoreContent *
current_store(void)
{
	static bool listening = false;

	if (!listening)
		CacheRegisterRelcacheCallback(relation_changed, (Datum) 0);
	listening = true;

	AcceptInvalidationMessages();
	if (invalidations_at_read != invalidations)
	{
		/* A change that arrives while we read makes the next call read again. */
		uint64		seen = invalidations;

		read_store();
		invalidations_at_read = seen;
	}
	return &store;
}

PG_FUNCTION_INFO_V1(lantern_store_changed);

Datum
lantern_store_changed(PG_FUNCTION_ARGS)
{
	Oid			view;

	if (!CALLED_AS_TRIGGER(fcinfo))
		ereport(ERROR,
				(errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				 errmsg("lantern.store_changed() must be called as a trigger")));

	view = extension_relation("poem_changes");
	if (OidIsValid(view))
		CacheInvalidateRelcacheByRelid(view);
	return PointerGetDatum(NULL);
}
