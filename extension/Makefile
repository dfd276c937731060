# Builds out of tree:
#   make -C BUILD -f CHECKOUT/extension/Makefile PG_CONFIG=... PYTHON=... all install
# PYTHON becomes the default of lantern.python, and must have Lantern's dependencies.

checkout := $(abspath $(dir $(firstword $(MAKEFILE_LIST)))..)
version := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(checkout)/lantern.control)
# PGXS has a PYTHON of its own, so ours is read before that is included.
worker_python := $(or $(PYTHON),python3)

# These files of sql/, in this order, define the extension. seed.sql is made from the YAML files.
SQL_PARTS = core narrate seed store store_edits store_triggers findings models model_dumps pool rows hybrid
parts := $(patsubst $(checkout)/sql/seed.sql,seed.sql,$(SQL_PARTS:%=$(checkout)/sql/%.sql))
guard := $(checkout)/worker/lantern/database/one_statement.sql
assemble := sed -E -e '/-- include one_statement.sql/{r $(guard)' -e 'd;}'
updates := $(checkout)/sql/updates
released := $(patsubst $(updates)/%.before.sql,%,$(wildcard $(updates)/*.before.sql))

VPATH = $(checkout)/extension
MODULE_big = lantern
MODULEDIR = extension
OBJS = $(patsubst %.c,%.o,$(notdir $(wildcard $(checkout)/extension/*.c)))
DATA_built = lantern.control lantern--$(version).sql $(released:%=lantern--%--$(version).sql)
EXTRA_CLEAN = lantern_build.h lookup_sql.h seed.sql

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS): $(wildcard $(checkout)/extension/*.h) lantern_build.h

catalog.o: lookup_sql.h

lookup_sql.h: $(checkout)/worker/lantern/database/lookup.sql
	sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $< > $@

lantern.control: $(checkout)/lantern.control
	cp $< $@

seed.sql: $(checkout)/scripts/seed.py $(wildcard $(checkout)/worker/lantern/poem/*.py $(checkout)/worker/lantern/poem/builtin/*)
	(cd $(checkout)/worker && PYTHONPATH=. '$(worker_python)' -B ../scripts/seed.py) > $@

lantern--$(version).sql: $(parts) $(guard) $(checkout)/sql/privileges.sql $(checkout)/extension/Makefile
	$(assemble) $(filter-out $(guard),$(filter %.sql,$^)) > $@

# An update runs the same definitions over the old ones, which keeps users' grants and views. Its
# own two files clear the way for them, and move the data afterwards.
lantern--%--$(version).sql: $(updates)/%.before.sql $(parts) $(guard) $(updates)/%.after.sql $(checkout)/extension/Makefile
	$(assemble) -e 's/^CREATE (FUNCTION|VIEW|TRIGGER) /CREATE OR REPLACE \1 /' \
		-e 's/^CREATE TABLE /&IF NOT EXISTS /' $(filter-out $(guard),$(filter %.sql,$^)) > $@

# Rewritten only when a value changes, so that nothing is compiled again without need.
lantern_build.h: FORCE
	@printf '#define LANTERN_VERSION "%s"\n#define LANTERN_PYTHON "%s"\n' \
		'$(version)' '$(worker_python)' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

.PHONY: FORCE
