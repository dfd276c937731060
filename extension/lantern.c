/*
 * lantern.c
 *		Loading the library, and its settings.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/guc.h"

#include "lantern.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

static const struct config_enum_entry wordings[] = {
	{"auto", 0, false},
	{"rule", 1, false},
	{"neural", 2, false},
	{"classic", 3, false},
	{NULL, 0, false}
};

static const struct config_enum_entry devices[] = {
	{"auto", 0, false},
	{"cpu", 1, false},
	{"cuda", 2, false},
	{NULL, 0, false}
};

static int	wording = 0;
static int	device = 0;
static char *version = NULL;
int			lantern_width = 100;
int			lantern_timeout = 5000;
bool		lantern_annotate = false;
char	   *lantern_python = NULL;

const char *
lantern_wording(void)
{
	return wordings[wording].name;
}

const char *
lantern_device(void)
{
	return devices[device].name;
}

/* The wording of this name, in any case, or NULL. */
const char *
find_wording(const char *name)
{
	for (const struct config_enum_entry *entry = wordings; entry->name; entry++)
		if (pg_strcasecmp(entry->name, name) == 0)
			return entry->name;
	return NULL;
}

static void
define_settings(void)
{
	DefineCustomEnumVariable("lantern.wording",
							 "Sets the wording of EXPLAIN (NARRATE).",
							 NULL, &wording, 0, wordings,
							 PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("lantern.width",
							"Sets the width at which a narration is wrapped.",
							"0 turns wrapping off.", &lantern_width, 100, 0, 10000,
							PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("lantern.annotate",
							 "Narrates every EXPLAIN (FORMAT JSON).",
							 NULL, &lantern_annotate, false,
							 PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("lantern.timeout",
							"Sets the longest wait for the Lantern worker.",
							NULL, &lantern_timeout, 5000, 1, INT_MAX,
							PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomRealVariable("lantern.assume_rows",
							 "Plans as though every table had at least this many rows.",
							 "0 plans with the tables as they are.", &lantern_assume_rows, 0, 0, 1e12,
							 PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomStringVariable("lantern.python",
							   "Sets the Python interpreter that runs the Lantern worker.",
							   NULL, &lantern_python, LANTERN_PYTHON,
							   PGC_SIGHUP, GUC_SUPERUSER_ONLY, NULL, NULL, NULL);
	DefineCustomEnumVariable("lantern.device",
							 "Sets the device on which Lantern's models run.",
							 NULL, &device, 0, devices,
							 PGC_SIGHUP, 0, NULL, NULL, NULL);
	DefineCustomStringVariable("lantern.version",
							   "Shows the version of the Lantern library that is loaded.",
							   NULL, &version, LANTERN_VERSION,
							   PGC_INTERNAL, GUC_DISALLOW_IN_FILE, NULL, NULL, NULL);
	MarkGUCPrefixReserved("lantern");
}

void
_PG_init(void)
{
	define_settings();
	install_statement_hook();
	install_capture_hooks();
	install_truncate_hook();
	install_size_hooks();

	if (process_shared_preload_libraries_in_progress && !IsBinaryUpgrade)
		register_supervisor();
}
