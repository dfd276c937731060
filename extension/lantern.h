/*
 * lantern.h
 *		What the files of the extension offer one another.
 */
#ifndef LANTERN_H
#define LANTERN_H

#include <sys/stat.h>

#include "executor/spi.h"
#include "lib/stringinfo.h"
#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"
#include "utils/plancache.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "lantern_build.h"

#define MAX_PLAN_NODES		50000
#define MAX_PLAN_DEPTH		1000
#define MAX_MESSAGE_MB		64

/* Relative to the data directory. Base backups leave this folder out. */
#define SOCKET_FILE			"pg_stat_tmp/lantern.sock"
#define LOCK_FILE			"pg_stat_tmp/lantern.lock"
#define FAILURE_FILE		"pg_stat_tmp/lantern.failure"

#define START_FAILURE_HINT \
	"Set lantern.python to a Python that has the package pg-lantern, then reload the configuration."

/* lantern.c: the settings */
extern const char *lantern_wording(void);
extern const char *lantern_device(void);
extern const char *find_wording(const char *name);
extern int	lantern_width;
extern int	lantern_timeout;
extern bool lantern_annotate;
extern char *lantern_python;

/* options.c */
typedef struct NarrateOptions
{
	const char *wording;
	bool		plan;
	bool		definitions;
	bool		advice;
	bool		alternatives;
	bool		brief;

	/* PostgreSQL's own, as the user gave them */
	bool		json;
	bool		analyze;
	bool		costs;
	bool		timing;
	bool		serialize;
	bool		buffers;
	bool		verbose;
	bool		summary;
	bool		generic;
	bool		measures_planning;	/* SUMMARY, BUFFERS, or one we do not know */

	bool		narrate;
	bool		annotate;		/* narrated only because of lantern.annotate */
	List	   *passed_on;		/* the option list for PostgreSQL */
} NarrateOptions;

extern bool read_options(ExplainStmt *stmt, const char *query_string,
						 NarrateOptions *options);
extern void append_options(StringInfo out, const NarrateOptions *options);

/* statement.c */
extern void install_statement_hook(void);

/* capture.c */
typedef struct CapturedPlan
{
	double		overhead;		/* our milliseconds within its Execution Time */
	List	   *settings;		/* to plan the alternatives with */
	char	   *alternatives;	/* JSON, or NULL */
} CapturedPlan;

/* A query as the planner received it, and how to plan it again. */
typedef struct PlannerInput
{
	Query	   *query;
	int			cursor_options;
	ParamListInfo params;
} PlannerInput;

typedef struct Capture
{
	const NarrateOptions *options;
	const char *query_string;
	const char *prepared;		/* the name in EXPLAIN EXECUTE */
	char	   *creates;		/* the relation of CREATE TABLE AS, quoted */
	bool		is_cursor;
	const char *source_text;	/* by address, tells our plans from nested ones */
	MemoryContext context;
	StringInfoData json;		/* the plans so far, separated by commas */
	List	   *plans;			/* of CapturedPlan */
	List	   *unprinted;		/* plans left out of EXPLAIN's own output */
	PlannerInput input;			/* of the plan in hand, for ALTERNATIVES */
	bool		failed;			/* and the user has been warned */

	/* For planning the statement again */
	int			location;		/* of EXPLAIN, in query_string */
	int			length;
	ParamListInfo params;
	bool		is_generic;		/* a prepared statement's plan ignores its params */
	QueryEnvironment *environment;

	Oid			user;
	bool		is_running;
	double		cpu_at_start;
	List	   *nested;			/* of NestedStatement */
} Capture;

extern Capture *current_capture;
extern void install_capture_hooks(void);
extern Capture *create_capture(ExplainStmt *stmt, const char *query_string,
							   const NarrateOptions *options);
extern char *with_unprinted_plans(Capture *capture, char *explained);

/* print.c */
extern void append_plan(StringInfo out, QueryDesc *query, bool analyze, bool timing,
						const char *creates);
extern void append_unrun(StringInfo out, PlannedStmt *plan, const char *text, Snapshot snapshot,
						 ParamListInfo params, QueryEnvironment *environment, bool generic);

/* walk.c */
typedef struct PlanPlace
{
	PlanState  *state;
	SubPlan    *subplan;		/* if it is the top node of one */
	struct PlanPlace *parent;
	int			depth;
} PlanPlace;

extern List *plan_places(QueryDesc *query);
extern List *place_ancestors(PlanPlace *place);
extern List *own_conditions(Plan *plan);
extern List *members_of(Plan *node);

/* lineage.c */

/* Where the value of a node's column comes from. */
typedef struct Source
{
	Plan	   *node;			/* that made or read it */
	int			column;			/* in that node's target list, from 0 */
	bool		is_made;		/* EXPLAIN would print a formula, or one branch's column */
	bool		is_padded;		/* an outer join may have put NULL in its place since */
	Index		known_as;		/* the range table entry by which it was last referred to */
} Source;

typedef struct Lineage
{
	PlannedStmt *plan;			/* a shallow copy, whose range table grows */
	int			entries;		/* that it had at first */
	char		token[20];
	List	   *labels;
	List	  **by_entry;
	List	   *printed;		/* the labels that have a token, by its number */
	List	   *renamed;
	List	   *parts;			/* the tops of subqueries in FROM */
} Lineage;

extern void start_lineage(Lineage *lineage, PlannedStmt *plan);
extern bool name_value(Lineage *lineage, Var *var, Plan *input, Source source, bool is_long);
extern void note_scanned_value(Lineage *lineage, Var *var, Plan *subquery, Source source);
extern bool pads(Plan *node, int side);
extern bool combines_queries(PlannedStmt *plan, Plan *node);
extern void spell_labels(Lineage *lineage, StringInfo out, int start);
extern void end_lineage(Lineage *lineage);

/* expansion.c */
extern void limit_expansion(Lineage *lineage, int before);

/* rights.c */
extern bool runs_others_text(PlannedStmt *plan);
extern bool reads_hidden_rows(PlannedStmt *plan);

/* facts.c, casts.c, order.c, parents.c, scopes.c, writes.c */
typedef struct FactPrinter
{
	StringInfo	out;
	ExplainState *es;			/* that has just printed the plan */
	QueryDesc  *query;
	Lineage    *lineage;
	bool		tells_totals;	/* of nodes that ran more than once */
	bool		tells_values;	/* that the executor worked out */
	Index	   *parents;		/* by range table index; 0 for none */
	char	  **parent_json;	/* by range table index, filled on demand */
} FactPrinter;

extern void append_facts(ExplainState *es, QueryDesc *query, Lineage *lineage, List *places,
						 const char *creates);
extern void append_lineage_facts(FactPrinter *printer);
extern const char *direction_of(Plan *node, AttrNumber column);
extern void append_not_null_fact(FactPrinter *printer, Plan *node, AttrNumber *columns, int count);
extern void fact_key(FactPrinter *printer, const char *key);
extern void fact_text(FactPrinter *printer, const char *key, const char *value);
extern void fact_list(FactPrinter *printer, const char *key, List *values);
extern void append_parent_fact(FactPrinter *printer, PlanPlace *place);
extern char *deparse_at(FactPrinter *printer, PlanPlace *place, Plan *plan, Node *expression);
extern void append_cast_fact(FactPrinter *printer, List *places);
extern void append_frame_fact(FactPrinter *printer, PlanPlace *place);
extern void append_predicate_fact(FactPrinter *printer, Oid index);
extern void append_write_facts(FactPrinter *printer, ModifyTable *write);
extern void append_lock_fact(FactPrinter *printer, LockRows *lock);

/* alternatives.c */
extern List *settings_to_try(QueryDesc *chosen);
extern char *plan_alternatives(QueryDesc *chosen, const PlannerInput *input, List *settings,
							   bool generic);

/* hypothetical.c */
typedef struct HypotheticalIndex
{
	const char *definition;
	IndexStmt  *statement;
	Oid			table;
	List	   *sized;			/* the tables that `bytes` has counted */
	double		bytes;
} HypotheticalIndex;

extern HypotheticalIndex *parse_hypothetical_index(const char *definition);
extern void set_hypothetical_indexes(List *wanted);
extern bool others_name_indexes(void);

/* assumed_size.c */
extern double lantern_assume_rows;
extern HeapTuple bare_statistics(double distinct_share);
extern void install_size_hooks(void);

/* replan.c */
extern const Capture *narrated_capture;
extern bool is_replanned(PlannerInfo *root);
extern const char *answer_statement(const char *argument, int encoding);
extern const char *answer_replan(const char *request, int encoding);
extern const char *answer_parameter_types(const char *statement, int encoding);

/* nested.c */
extern bool start_nested(QueryDesc *query, int eflags);
extern void time_nested(QueryDesc *query);
extern void end_nested(QueryDesc *query);
extern const char *answer_nested(const char *argument, int encoding);

/* times.c */
extern char *take_times(char *explained, Capture *capture);

/* guard.c */
extern bool concerns_the_operator(int sqlstate);
extern bool attempt(void (*action) (void *), void *argument, const char *what);
extern bool attempt_with_waits(void (*action) (void *), void *argument, const char *what);
extern ErrorData *attempt_and_undo(void (*action) (void *), void *argument);
extern void check_for_interrupts_in_wait(void);

/* query.c */
extern char *select_text(const char *sql, const char *argument);
extern char *select_with_plan(SPIPlanPtr *kept, const char *sql, const char *argument,
							  int lock_wait);

/* catalog.c */
extern const char *answer_catalog(const char *request, int encoding);

/* store.c */
typedef struct StoreContent
{
	char	   *json;			/* in UTF-8 */
	char		hash[65];		/* empty when nothing has been edited */
	char	   *models;			/* lantern.model_kinds, in ASCII */
} StoreContent;

extern const StoreContent *current_store(void);
extern Oid	extension_relation(const char *name);

/* models.c */
extern const char *answer_models(const char *argument, int encoding);
extern const char *answer_model_slice(const char *argument, int encoding);
extern const char *answer_rows(const char *question, int encoding);
extern void truncate_with_models(void (*run) (void *), void *argument);
extern void install_truncate_hook(void);

/* columns.c */
extern const char *answer_columns(const char *argument, int encoding);

/* encoding.c */
extern int	encoding_of(const char *const *texts, int count);
extern char *to_worker_encoding(const char *text, int encoding);
extern char *from_worker_encoding(const char *text, int encoding);

/* conversation.c */
extern char *request_narration(const char *request, const char *explained);
extern int	request_time_left(void);
extern char *call_service(const char *service, const char *request);

/* transport.c */
typedef struct Message
{
	char		kind;
	int			count;
	const char *parts[8];		/* text in UTF-8 */
} Message;

extern void check_message_size(double bytes);
extern void connect_to_worker(TimestampTz deadline);
extern void disconnect_from_worker(void);
extern bool send_message(const Message *message, TimestampTz deadline);
extern bool receive_message(Message *message, TimestampTz deadline);
extern void pause_before(TimestampTz deadline);

/* launch.c */
extern void register_supervisor(void);
extern void require_supervisor(TimestampTz deadline);
extern bool claim_supervision(struct stat *identity);

/* child.c */
extern pid_t start_child(int listener, int *channel);
extern int	end_child(pid_t child);

#endif							/* LANTERN_H */
