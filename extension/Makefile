# Builds out of tree:
#   make -C BUILD -f CHECKOUT/extension/Makefile PG_CONFIG=... PYTHON=... all install
# PYTHON becomes the default of lantern.python, and must have Lantern's dependencies.

checkout := $(abspath $(dir $(firstword $(MAKEFILE_LIST)))..)
version := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(checkout)/lantern.control)
# PGXS has a PYTHON of its own, so ours is read before that is included.
worker_python := $(or $(PYTHON),python3)

# The extension script is these files of sql/, in this order, and then the built-in operators.
SQL_PARTS = core narrate store store_edits store_triggers findings models pool rows hybrid privileges

VPATH = $(checkout)/extension
MODULE_big = lantern
MODULEDIR = extension
OBJS = $(patsubst %.c,%.o,$(notdir $(wildcard $(checkout)/extension/*.c)))
DATA_built = lantern.control lantern--$(version).sql
EXTRA_CLEAN = lantern_build.h lookup_sql.h seed.sql

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS): $(wildcard $(checkout)/extension/*.h) lantern_build.h

catalog.o: lookup_sql.h

lookup_sql.h: $(checkout)/worker/lantern/catalog/lookup.sql
	sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $< > $@

lantern.control: $(checkout)/lantern.control
	cp $< $@

seed.sql: $(wildcard $(checkout)/worker/lantern/poem/*.py $(checkout)/worker/lantern/poem/builtin/*)
	(cd $(checkout)/worker && '$(worker_python)' -B -m lantern.poem.seed) > $@

lantern--$(version).sql: $(SQL_PARTS:%=$(checkout)/sql/%.sql) seed.sql $(checkout)/extension/Makefile
	cat $(filter %.sql,$^) > $@

# Rewritten only when a value changes, so that nothing is compiled again without need.
lantern_build.h: FORCE
	@printf '#define LANTERN_VERSION "%s"\n#define LANTERN_PYTHON "%s"\n' \
		'$(version)' '$(worker_python)' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

.PHONY: FORCE
